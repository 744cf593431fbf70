/// Launches the histories of a run's ensembles.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "exec/share.hpp"
#include "inflation/kernels.hpp"
#include "inflation/route.hpp"
#include "inflation/tally.hpp"

namespace lockstep::inflation {

/// Every route's chunks divide it.
inline constexpr std::uint64_t kCommonChunk = 4096;

/// Walks every route's histories, and adds their chunks to the tally.
class Walker {
 public:
  Walker(const comm::Context& context, const detail::Process& process,
         const std::vector<Route>& routes, std::uint64_t histories)
      : device_(&context.device()),
        process_(&process),
        routes_(&routes),
        per_record_(detail::sum_count(process.components)),
        tally_(context, records_in(routes) * per_record_, records_of(routes.back()) * per_record_),
        batch_(batch_for(exec::pieces<std::uint64_t>(histories, context.ranks().size()))),
        partials_(*device_, batch_ / kCommonChunk * partials_per_chunk()) {}

  [[nodiscard]] const Tally& tally() const { return tally_; }
  [[nodiscard]] std::uint64_t batch() const { return batch_; }

  void operator()(detail::Batch batch) const {
    std::int64_t first_sum = 0;
    for (const Route& route : *routes_) {
      process_->walk(*device_, route.walk(batch, partials_.data()));
      launch(*device_, AddPartials{tally_.copies(first_sum), partials_.data(),
                                   exec::pieces(batch.count, route.chunk_size()), records_of(route),
                                   per_record_});
      first_sum += records_of(route) * per_record_;
    }
  }

 private:
  static std::int64_t records_of(const Route& route) { return std::ssize(route.centres()); }

  static std::int64_t records_in(const std::vector<Route>& routes) {
    std::int64_t records = 0;
    for (const Route& route : routes) {
      records += records_of(route);
    }
    return records;
  }

  [[nodiscard]] std::uint64_t partials_per_chunk() const {
    std::uint64_t most = 1;
    for (const Route& route : *routes_) {
      most = std::max(most, kCommonChunk / route.chunk_size() * records_of(route));
    }
    return most * (std::uint64_t(per_record_) + 1);
  }

  /// Many waves of a GPU's blocks, within 256 MB; on the CPU, a few chunks for each thread.
  [[nodiscard]] std::uint64_t batch_for(std::uint64_t own_histories) const {
    constexpr std::uint64_t kMaxPartials = (std::uint64_t{256} << 20) / sizeof(double);
    const std::uint64_t wanted =
        device_->backend() == exec::Backend::cuda ? 8192 : 4 * std::uint64_t(device_->threads());
    const std::uint64_t chunks = std::min(
        {wanted, kMaxPartials / partials_per_chunk(), exec::pieces(own_histories, kCommonChunk)});
    return std::max<std::uint64_t>(chunks, 1) * kCommonChunk;
  }

  exec::Device* device_;
  const detail::Process* process_;
  const std::vector<Route>* routes_;
  int per_record_;
  Tally tally_;
  std::uint64_t batch_;
  exec::Buffer<double> partials_;
};

}  // namespace lockstep::inflation
