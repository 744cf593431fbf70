/// Sums superaccumulators over host threads, replicas and ranks.

#include "lockstep/reduce/sums.hpp"

#include <algorithm>
#include <atomic>

#include "lockstep/exec/launch.hpp"
#include "reduce/sum_replicas.hpp"

namespace lockstep::reduce {

std::vector<double> totals(const comm::Communicator& ranks, std::span<const ExactSum> parts) {
  std::vector<std::uint64_t> words;
  for (const ExactSum& part : parts) {
    std::ranges::copy(part.limbs(), std::back_inserter(words));
  }
  ranks.sum(words);
  std::vector<double> values;
  for (auto first = words.begin(); first != words.end(); first += kLimbs) {
    ExactSum::Limbs limbs{};
    std::copy_n(first, kLimbs, limbs.begin());
    values.push_back(ExactSum(limbs).value());
  }
  return values;
}

void detail::share_rows(const exec::Device& device, const Sums& sums, const Slots& slots,
                        const exec::Region& region, const AddRows& add) {
  const std::int64_t rows = exec::row_count(region);
  const bool apart = slots.kept == Slices::apart;
  const std::int64_t run = apart ? std::int64_t{region.extent[1]} * region.extent[2] : rows;
  exec::parallel_for(device, rows, [&](std::int64_t begin, std::int64_t end) {
    for (; begin < end; begin += run - begin % run) {
      std::vector<ExactSum> parts(slots.terms);
      add(begin, std::min(end, begin + run - begin % run), parts);
      const int slice = apart ? region.time(static_cast<int>(begin / run)) : 0;
      sums.merge(slots.first + slots.terms * slice, parts);
    }
  });
}

Sums::Sums(const comm::Context& context, int count)
    : context_(&context),
      count_(count),
      limbs_(context.device(), static_cast<std::size_t>(count) * kReplicas * kLimbs),
      folded_(context.device(), static_cast<std::size_t>(count) * 2 * kLimbs),
      totals_(context.device(), folded_.size(), exec::Memory::pinned) {}

void Sums::merge(int slot, std::span<const ExactSum> parts) const {
  for (const ExactSum& part : parts) {
    std::int64_t* total = limbs(slot++);
    for (const std::int64_t limb : part.limbs()) {
      std::atomic_ref(*total++).fetch_add(limb, std::memory_order_relaxed);
    }
  }
}

std::vector<double> Sums::take() {
  std::vector<double> values(count_);
  take(values);
  return values;
}

void Sums::take(std::span<double> values) {
  begin_take(static_cast<int>(values.size()));
  finish_take(values);
}

void Sums::begin_take(int count) {
  // A lone rank's kernel writes straight to pinned memory, which saves the call of a copy.
  const SumReplicas kernel{std::int64_t{count} * kLimbs, limbs_.data(),
                           context_->ranks().size() == 1 ? totals_.data() : folded_.data()};
  exec::with_launcher(context_->device(),
                      [&](auto launcher) { launcher.for_each(kernel.count, kernel); });
}

void Sums::finish_take(std::span<double> values) {
  if (context_->ranks().size() == 1) {
    context_->device().synchronize(exec::Stream::compute);
  } else {
    context_->transport().sum(folded_.data(), {totals_.data(), values.size() * 2 * kLimbs});
  }

  const std::uint64_t* total = totals_.data();
  for (double& value : values) {
    ExactSum::Limbs limbs{};
    for (int i = 0; i < kLimbs; ++i) {
      limbs[i] += static_cast<std::int64_t>(*total++);
      const auto carry = static_cast<std::int64_t>(*total++);
      if (i + 1 < kValueLimbs) {
        limbs[i + 1] += carry;
      } else {  // The top limb and the counts of non-finite terms keep their carries.
        limbs[i] += carry * (kDigitMask + 1);
      }
    }
    value = ExactSum(limbs).value();
  }
}

}  // namespace lockstep::reduce
