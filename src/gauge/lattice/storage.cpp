/// Estimates the memory of engines and measurements before anything is allocated.
#include "gauge/lattice/storage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "comm/direct/direct_halo.hpp"
#include "gauge/group/groups.hpp"
#include "gauge/lattice/host_links.hpp"
#include "gauge/lattice/link_batch.hpp"
#include "io/parallel/two_phase.hpp"
#include "lockstep/reduce/sums.hpp"

namespace lockstep::gauge {

comm::MemoryNeed memory_for(const Storage& storage, Group group, Precision precision,
                            const comm::Decomposition& lattice) {
  constexpr double kAccumulatorBytes = (reduce::kReplicas + 4) * sizeof(reduce::ExactSum::Limbs);
  return with_group(group, precision, [&]<class G>() {
    constexpr double kLinkBytes = sizeof(typename G::Stored) * kDirections;
    constexpr double kAlgebraBytes = sizeof(typename G::Algebra) * kDirections;
    const double places = lattice.places(storage.reach.depth);
    const double polyakov_lines = lattice.places(0) / lattice.extent()[kTime];
    comm::MemoryNeed need = comm::DirectHalo::memory(lattice, storage.reach,
                                                     halo_formats<G>(storage), storage.link_fields);
    need.device +=
        places * (storage.link_fields * kLinkBytes + storage.algebra_fields * kAlgebraBytes) +
        polyakov_lines * sizeof(typename G::Double) + storage.accumulators * kAccumulatorBytes +
        lattice.places(0) * storage.other_bytes;
    need.host += lattice.places(0) * static_cast<double>(full_site_bytes(group));
    return need;
  });
}

void require_memory_to_measure(const comm::Context& context, Group group,
                               const comm::Decomposition& lattice, int host_copies) {
  const auto site_bytes = static_cast<double>(full_site_bytes(group));
  const double field = lattice.places(kRectangleReach.depth) * site_bytes;
  comm::MemoryNeed need = with_group(group, [&]<class G>() {
    return comm::Halo::memory(lattice, kRectangleReach,
                              comm::Field<Matrix<double, G::kColours>, comm::kAxes>::kFormat);
  });
  const double link_bytes = site_bytes / kDirections;
  const double sites = lattice.places(0);
  const double polyakov_lines = sites / lattice.extent()[kTime] * link_bytes;
  const double batch =
      std::min<double>(kBatchLinks, sites * kDirections) * (link_bytes + sizeof(std::int64_t));
  // A rank holds the piece of the file that it reads, and its part of another rank's piece.
  const double piece = std::min(static_cast<double>(io::Pieces().max_bytes),
                                sites * context.ranks().size() * site_bytes);
  need.device += field + polyakov_lines + batch;
  need.host += 2 * piece + batch + host_copies * sites * site_bytes;
  context.require_memory(need, fmt::format("the {} lattice", comm::to_string(lattice.global())));
}

}  // namespace lockstep::gauge
