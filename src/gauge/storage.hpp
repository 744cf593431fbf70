/// The fields and halos that each kind of `GaugeField` holds, and the memory that they take.
#pragma once

#include <algorithm>

#include "gauge/colouring.hpp"
#include "gauge/flow_summary.hpp"
#include "lockstep/comm/halo.hpp"
#include "lockstep/gauge/flow.hpp"

namespace lockstep::gauge {

/// Loops lie in a plane, so no corner of a halo is read, and on an edge only that plane's links.
inline bool loops_read(const Coords& side, int mu) {
  const auto outside = comm::kAxes - std::ranges::count(side, 0);
  return outside == 1 || (outside == 2 && side[mu] != 0);
}

/// Nor does a plaquette at an owned site hold a link that leads further out.
inline bool clovers_read(const Coords& side, int mu) {
  return loops_read(side, mu) && side[mu] <= 0;
}

/// And one that holds an owned link lies below the box along one axis at most.
inline bool plaquettes_read(const Coords& side, int mu) {
  return clovers_read(side, mu) && std::ranges::count(side, -1) <= 1;
}

/// A link's neighbours along its own direction.
inline bool lines_read(const Coords& side, int mu) {
  return side[mu] != 0 && std::ranges::count(side, 0) == comm::kAxes - 1;
}

inline constexpr comm::Reach kPlaquetteReach{.depth = 1, .reads = plaquettes_read};
inline constexpr comm::Reach kCloverReach{.depth = 1, .reads = clovers_read};
inline constexpr comm::Reach kRectangleReach{.depth = 2, .reads = loops_read};
/// Of the Symanzik force, which is laid out as the links are.
inline constexpr comm::Reach kZeuthenReach{.depth = kRectangleReach.depth, .reads = lines_read};

struct Storage {
  comm::Reach reach;
  int link_fields = 1;
  int algebra_fields = 0;
  double accumulators = 0;  ///< Where they may be many.
};

/// The links at a trajectory's start, and two fields that the drifts alternate between.
inline Storage dynamics_storage(const Theory& theory) {
  return {theory.c0 == kWilson ? kPlaquetteReach : kRectangleReach, 3, 1};
}

inline constexpr Storage kHeatbathStorage{
    {.depth = 1, .reads = plaquettes_read, .parts = kLinkColours, .part_of = colour_of_link}};

inline constexpr int kFlowStages = 3;

/// An adaptive step keeps the links at its start, and each stage's exponent.
inline Storage flow_storage(const Theory& theory, const FlowSettings& settings) {
  const bool is_adaptive = settings.tolerance > 0;
  return {settings.kernel == FlowKernel::wilson ? kCloverReach : kRectangleReach,
          is_adaptive ? 3 : 2,
          (is_adaptive ? kFlowStages : 1) + (settings.kernel == FlowKernel::zeuthen ? 1 : 0),
          double{kSliceValues} * theory.size[kTime]};
}

/// The links, and four fields of lines.
inline Storage loop_storage(double sizes) {
  return {{.depth = 1, .reads = loops_read}, 5, 1, sizes};
}

/// What each rank needs, with the links' copy on the host.
comm::MemoryNeed memory_for(const Storage& storage, Group group, Precision precision,
                            const comm::Decomposition& lattice);

}  // namespace lockstep::gauge
