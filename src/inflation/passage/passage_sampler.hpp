/// Launches the runs of a first passage.
#pragma once

#include <algorithm>
#include <cstdint>

#include "exec/share.hpp"
#include "inflation/passage/plan.hpp"
#include "inflation/sampling/tally.hpp"
#include "lockstep/exec/launch.hpp"

namespace lockstep::inflation {

/// Advances a batch of runs segment by segment, and adds their outcomes to the tally.
class PassageSampler {
 public:
  PassageSampler(const comm::Context& context, const detail::Process& process,
                 const PassagePlan& plan, std::uint64_t key, std::uint64_t runs)
      : device_(&context.device()),
        process_(&process),
        bins_(plan.bins()),
        max_steps_(plan.max_steps()),
        batch_size_(batch_size_for(exec::ceil_div<std::uint64_t>(runs, context.ranks().size()))),
        tally_(context, bins_.sums(), kBinSums),
        outcomes_(*device_, batch_size_),
        states_(*device_, batch_size_ * process_->components),
        survivors_(*device_, 2 * batch_size_),
        survivor_count_(*device_, 1),
        batch_{.stream = {key, "inflation.passage"},
               .scheme = plan.scheme(),
               .importance = plan.importance(),
               .states = states_.data(),
               .outcomes = outcomes_.data()} {
    process.advance_passages(batch_);
  }

  [[nodiscard]] const Tally& tally() const { return tally_; }
  [[nodiscard]] std::uint64_t batch_size() const { return batch_size_; }

  void operator()(detail::SampleRange range) const {
    // A segment is an eighth as long as all earlier ones together, so long tails need few launches.
    constexpr std::uint64_t kMinSegmentSteps = 32;
    constexpr std::uint32_t kZero = 0;
    detail::PassageBatch batch = batch_;
    batch.range = range;
    detail::Segment& segment = batch.segment;
    segment = {.count = range.count, .next_count = survivor_count_.data()};
    for (std::uint64_t list = 0; segment.count > 0 && segment.end_step < max_steps_;
         list = 1 - list) {
      segment.first_step = segment.end_step;
      segment.end_step = std::min(
          max_steps_, segment.first_step + std::max(kMinSegmentSteps, segment.first_step / 8));
      segment.runs = segment.next_runs;
      segment.next_runs = survivors_.data() + list * batch_size_;
      exec::upload(*device_, survivor_count_.span(), &kZero);
      process_->advance_passages(batch);
      segment.count = survivor_count_.download()[0];
    }
    const AddToHistogram add{.sums = tally_.copies(),
                             .outcomes = outcomes_.data(),
                             .runs = range.count,
                             .lower = bins_.lower,
                             .width = bins_.width(),
                             .bins = bins_.count};
    exec::with_launcher(*device_, [&](auto launcher) { launcher.for_each(add.count(), add); });
  }

 private:
  [[nodiscard]] std::uint64_t batch_size_for(std::uint64_t own_runs) const {
    constexpr std::uint64_t kGpuRuns = 1 << 22;
    constexpr std::uint64_t kRunsPerThread = 1024;
    return std::min(own_runs, device_->backend() == exec::Backend::cuda
                                  ? kGpuRuns
                                  : kRunsPerThread * device_->threads());
  }

  exec::Device* device_;
  const detail::Process* process_;
  Bins bins_;
  std::uint64_t max_steps_;
  std::uint64_t batch_size_;
  Tally tally_;
  exec::Buffer<detail::PassageOutcome> outcomes_;
  exec::Buffer<double> states_;
  exec::Buffer<std::uint32_t> survivors_;  ///< Two lists of runs, which segments write in turn.
  exec::Buffer<std::uint32_t> survivor_count_;
  detail::PassageBatch batch_;
};

}  // namespace lockstep::inflation
