/// Launches the histories of a run's ensembles.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "exec/share.hpp"
#include "inflation/ensemble/reference_path.hpp"
#include "inflation/sampling/tally.hpp"
#include "lockstep/exec/launch.hpp"

namespace lockstep::inflation {

/// The chunk size of every ensemble divides this one.
inline constexpr std::uint64_t kCommonChunk = 4096;

/// Integrates the histories of every ensemble, and adds their chunks' sums to the tally.
class HistorySampler {
 public:
  HistorySampler(const comm::Context& context, const detail::Process& process,
                 const std::vector<ReferencePath>& paths, std::uint64_t histories)
      : device_(&context.device()),
        process_(&process),
        paths_(&paths),
        per_record_(detail::sum_count(process.components)),
        tally_(context, records_in(paths) * per_record_, records_of(paths.back()) * per_record_),
        batch_size_(
            batch_size_for(exec::ceil_div<std::uint64_t>(histories, context.ranks().size()))),
        partials_(*device_, batch_size_ / kCommonChunk * partials_per_chunk()) {
    for (const ReferencePath& path : paths) {
      process.integrate_histories(path.batch({}, nullptr));
    }
  }

  [[nodiscard]] const Tally& tally() const { return tally_; }
  [[nodiscard]] std::uint64_t batch_size() const { return batch_size_; }

  void operator()(detail::SampleRange range) const {
    std::int64_t first_sum = 0;
    for (const ReferencePath& path : *paths_) {
      process_->integrate_histories(path.batch(range, partials_.data()));
      const AddChunkSums add{.sums = tally_.copies(first_sum),
                             .partials = partials_.data(),
                             .chunks = exec::ceil_div(range.count, path.chunk_size()),
                             .records = records_of(path),
                             .per_record = per_record_};
      exec::with_launcher(*device_, [&](auto launcher) { launcher.for_each(add.count(), add); });
      first_sum += records_of(path) * per_record_;
    }
  }

 private:
  static std::int64_t records_of(const ReferencePath& path) {
    return std::ssize(path.record_values());
  }

  static std::int64_t records_in(const std::vector<ReferencePath>& paths) {
    std::int64_t records = 0;
    for (const ReferencePath& path : paths) {
      records += records_of(path);
    }
    return records;
  }

  [[nodiscard]] std::uint64_t partials_per_chunk() const {
    std::uint64_t records = 1;
    for (const ReferencePath& path : *paths_) {
      records = std::max(records, kCommonChunk / path.chunk_size() * records_of(path));
    }
    return records * (std::uint64_t(per_record_) + 1);
  }

  /// A batch is many waves of a GPU's blocks, or a few chunks for each CPU thread. Its chunks' sums
  /// take at most 256 MB.
  [[nodiscard]] std::uint64_t batch_size_for(std::uint64_t own_histories) const {
    constexpr std::uint64_t kMaxPartials = (std::uint64_t{256} << 20) / sizeof(double);
    constexpr std::uint64_t kGpuChunks = 8192;
    const std::uint64_t wanted = device_->backend() == exec::Backend::cuda
                                     ? kGpuChunks
                                     : 4 * std::uint64_t(device_->threads());
    const std::uint64_t chunks = std::min(
        {wanted, kMaxPartials / partials_per_chunk(), exec::ceil_div(own_histories, kCommonChunk)});
    return std::max<std::uint64_t>(chunks, 1) * kCommonChunk;
  }

  exec::Device* device_;
  const detail::Process* process_;
  const std::vector<ReferencePath>* paths_;
  int per_record_;
  Tally tally_;
  std::uint64_t batch_size_;
  exec::Buffer<double> partials_;
};

}  // namespace lockstep::inflation
