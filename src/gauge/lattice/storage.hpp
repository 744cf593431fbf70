/// The fields and halos that an engine holds, and the memory that they take.
///
/// Each `..._read` function says whether kernels read the links of direction `mu` on one face, edge
/// or corner of the halo, as `comm::Reach` asks.
#pragma once

#include <algorithm>

#include "comm/direct/route_plan.hpp"
#include "gauge/group/matrix.hpp"
#include "gauge/lattice/box.hpp"
#include "lockstep/comm/halo.hpp"
#include "lockstep/gauge/theory.hpp"

namespace lockstep::gauge {

/// Planar loops read no corner of a halo, and on an edge only the links of that edge's plane.
inline bool loops_read(const Coords& side, int mu) {
  const auto outside = comm::kAxes - std::ranges::count(side, 0);
  return outside == 1 || (outside == 2 && side[mu] != 0);
}

/// The clover leaves at an owned site also hold no link that leads further out of the box.
inline bool clovers_read(const Coords& side, int mu) {
  return loops_read(side, mu) && side[mu] <= 0;
}

/// A plaquette that holds an owned link also lies below the box along one axis at most.
inline bool plaquettes_read(const Coords& side, int mu) {
  return clovers_read(side, mu) && std::ranges::count(side, -1) <= 1;
}

/// A difference along a link's own direction reads only its neighbours on that line.
inline bool lines_read(const Coords& side, int mu) {
  return side[mu] != 0 && std::ranges::count(side, 0) == comm::kAxes - 1;
}

inline constexpr comm::Reach kPlaquetteReach{.depth = 1, .reads = plaquettes_read};
inline constexpr comm::Reach kCloverReach{.depth = 1, .reads = clovers_read};
inline constexpr comm::Reach kRectangleReach{.depth = 2, .reads = loops_read};
/// The halo of the Symanzik force in the Zeuthen flow. That field has the layout of the links.
inline constexpr comm::Reach kZeuthenReach{.depth = kRectangleReach.depth, .reads = lines_read};

/// What an engine allocates.
struct Storage {
  comm::Reach reach;
  int link_fields = 1;
  int algebra_fields = 0;
  double accumulators = 0;  ///< The number of exact sums, if there can be many.
  double other_bytes = 0;   ///< What else the device holds, for each site that a rank owns.
};

/// What HMC and the heatbath allocate.
Storage dynamics_storage(const Theory& theory);
Storage heatbath_storage(const Theory& theory);

/// Where the links change by drifts, other nodes get the momenta instead of the links. The
/// largest groups send links, since their arithmetic outweighs their messages.
template <class G>
comm::HaloFormats halo_formats(const Storage& storage) {
  comm::HaloFormats formats{comm::Field<typename G::Stored, kDirections>::kFormat};
  if (storage.algebra_fields > 0 && G::kColours < kMinWarpColours) {
    formats.update = comm::Field<typename G::Algebra>::kFormat;
  }
  return formats;
}

/// The memory that each rank needs, including a copy of the links on the host.
comm::MemoryNeed memory_for(const Storage& storage, Group group, Precision precision,
                            const comm::Decomposition& lattice);

/// What every engine is constructed from.
struct LatticeSetup {
  const comm::Context* context;
  Theory theory;
  comm::Decomposition lattice;
  Storage storage;
  int frozen_every = 0;  ///< As in `Box`.
};

/// Throws an `InputError` unless there is memory to measure a configuration, beside `host_copies`
/// of it that are yet to be made.
void require_memory_to_measure(const comm::Context& context, Group group,
                               const comm::Decomposition& lattice, int host_copies);

}  // namespace lockstep::gauge
