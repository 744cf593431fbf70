#include "inflation/tally.hpp"

#include "inflation/kernels.hpp"

namespace lockstep::inflation {
namespace {

/// Enough to keep the device busy, within 128 MB.
std::int64_t copies_for(const exec::Device& device, std::int64_t size, std::int64_t threads) {
  constexpr std::int64_t kGpuThreads = 1 << 18;
  constexpr std::int64_t kMaxCopies = 4096;
  constexpr std::int64_t kMaxSums = (std::int64_t{128} << 20) / sizeof(reduce::WideSum);
  const std::int64_t wanted = device.backend() == exec::Backend::cuda ? kGpuThreads / threads : 1;
  const std::int64_t fitting = kMaxSums / std::max<std::int64_t>(size, 1);
  return std::clamp<std::int64_t>(std::min(wanted, fitting), 1, kMaxCopies);
}

}  // namespace

Tally::Tally(const comm::Context& context, std::int64_t size, std::int64_t threads)
    : context_(&context),
      size_(size),
      copies_(copies_for(context.device(), size, threads)),
      sums_(context.device(), size * copies_),
      folded_(context.device(), size) {}

void Tally::drain_into(Totals& totals) const {
  launch(context_->device(), FoldCopies{copies(), folded_.data()});
  Totals own = folded_.download();
  reduce::WideSum::merge_ranks(context_->ranks(), own);
  for (std::size_t i = 0; i < own.size(); ++i) {
    totals[i].merge(own[i]);
  }
}

}  // namespace lockstep::inflation
