/// Launches the trunks and the branches of a power spectrum.
#pragma once

#include <algorithm>
#include <cstdint>

#include "exec/share.hpp"
#include "inflation/spectrum/band_sums.hpp"
#include "lockstep/exec/launch.hpp"
#include "lockstep/inflation/kernels/process.hpp"

namespace lockstep::inflation {

class BranchSampler {
 public:
  /// `batch` lacks only the range of trunks and the buffers.
  BranchSampler(const comm::Context& context, const detail::Process& process,
                const detail::BranchBatch& batch, std::uint64_t trunks)
      : device_(&context.device()),
        process_(&process),
        batch_(batch),
        batch_size_(batch_size_for(exec::ceil_div<std::uint64_t>(trunks, context.ranks().size()))),
        tally_(context, batch.bands * kBandSums, batch.bands),
        point_steps_(*device_, batch_size_ * batch.bands),
        points_(*device_, point_steps_.size() * process.components),
        efolds_(*device_, point_steps_.size() * detail::kBranches) {
    batch_.point_steps = point_steps_.data();
    batch_.points = points_.data();
    batch_.efolds = efolds_.data();
    process.advance_branches(batch_);
  }

  [[nodiscard]] const Tally& tally() const { return tally_; }
  [[nodiscard]] std::uint64_t batch_size() const { return batch_size_; }

  void operator()(detail::SampleRange range) const {
    detail::BranchBatch batch = batch_;
    batch.range = range;
    for (const bool follows_branches : {false, true}) {
      batch.follows_branches = follows_branches;
      process_->advance_branches(batch);
    }
    const AddToBands add{.sums = tally_.copies(),
                         .point_steps = point_steps_.data(),
                         .efolds = efolds_.data(),
                         .trunks = range.count,
                         .bands = batch.bands};
    exec::with_launcher(*device_, [&](auto launcher) { launcher.for_each(add.count(), add); });
  }

 private:
  [[nodiscard]] std::uint64_t batch_size_for(std::uint64_t own_trunks) const {
    constexpr std::uint64_t kGpuPoints = 1 << 21;
    constexpr std::uint64_t kTrunksPerThread = 16;
    return std::min(own_trunks, device_->backend() == exec::Backend::cuda
                                    ? kGpuPoints / batch_.bands
                                    : kTrunksPerThread * device_->threads());
  }

  exec::Device* device_;
  const detail::Process* process_;
  detail::BranchBatch batch_;
  std::uint64_t batch_size_;
  Tally tally_;
  exec::Buffer<std::int64_t> point_steps_;
  exec::Buffer<double> points_;
  exec::Buffer<double> efolds_;
};

}  // namespace lockstep::inflation
