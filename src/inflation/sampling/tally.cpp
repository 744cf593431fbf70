/// The number of a tally's copies, and their merging.
#include "inflation/sampling/tally.hpp"

#include <cmath>
#include <limits>

#include "lockstep/exec/launch.hpp"

namespace lockstep::inflation {
namespace {

/// Returns enough copies to keep the device busy, within 128 MB.
std::int64_t copies_for(const exec::Device& device, std::int64_t size,
                        std::int64_t threads_per_copy) {
  constexpr std::int64_t kGpuThreads = 1 << 18;
  constexpr std::int64_t kMaxCopies = 4096;
  constexpr std::int64_t kMaxSums = (std::int64_t{128} << 20) / sizeof(reduce::WideSum);
  const std::int64_t wanted =
      device.backend() == exec::Backend::cuda ? kGpuThreads / threads_per_copy : 1;
  const std::int64_t fitting = kMaxSums / std::max<std::int64_t>(size, 1);
  return std::clamp<std::int64_t>(std::min(wanted, fitting), 1, kMaxCopies);
}

}  // namespace

double error_of_mean(double sum, double squares, double n) {
  return n > 1 ? std::sqrt(std::max(0.0, squares - sum * sum / n) / (n * (n - 1)))
               : std::numeric_limits<double>::quiet_NaN();
}

Tally::Tally(const comm::Context& context, std::int64_t size, std::int64_t threads_per_copy)
    : context_(&context),
      size_(size),
      copies_(copies_for(context.device(), size, threads_per_copy)),
      sums_(context.device(), size * copies_),
      merged_(context.device(), size) {}

void Tally::drain_into(Totals& totals) const {
  const MergeCopies merge{copies(), merged_.data()};
  exec::with_launcher(context_->device(),
                      [&](auto launcher) { launcher.for_each(merge.count(), merge); });
  Totals own = merged_.download();
  reduce::WideSum::merge_ranks(context_->ranks(), own);
  for (std::size_t i = 0; i < own.size(); ++i) {
    totals[i].merge(own[i]);
  }
}

}  // namespace lockstep::inflation
