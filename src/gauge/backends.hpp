/// What each back end instantiates.
#pragma once

#include <algorithm>
#include <memory>

#include "lockstep/comm/halo.hpp"
#include "lockstep/gauge/dynamics.hpp"

namespace lockstep::gauge {

/// Loops lie in a plane, so no corner of a halo is read, and on an edge only that plane's links.
inline bool rectangles_read(const comm::Coords& side, int mu) {
  const auto outside = comm::kAxes - std::ranges::count(side, 0);
  return outside == 1 || (outside == 2 && side[mu] != 0);
}

/// Nor does a plaquette of an owned link hold a link that leads further out.
inline bool plaquettes_read(const comm::Coords& side, int mu) {
  return rectangles_read(side, mu) && side[mu] <= 0 && std::ranges::count(side, -1) <= 1;
}

inline constexpr comm::Reach kPlaquetteReach{.depth = 1, .reads = plaquettes_read};
inline constexpr comm::Reach kRectangleReach{.depth = 2, .reads = rectangles_read};

inline comm::Reach reach_of(const Theory& theory) {
  return theory.c0 == kWilson ? kPlaquetteReach : kRectangleReach;
}

/// The links at a trajectory's start, and two fields that the drifts alternate between.
inline constexpr int kLinkFields = 3;

std::unique_ptr<Dynamics> make_dynamics_cpu(const comm::Context& context, const Theory& theory,
                                            Precision precision,
                                            const comm::Decomposition& lattice);
std::unique_ptr<Dynamics> make_dynamics_cuda(const comm::Context& context, const Theory& theory,
                                             Precision precision,
                                             const comm::Decomposition& lattice);

/// All but the deviation from unitarity.
Observables measure_cpu(const comm::Context& context, const Configuration& configuration);
Observables measure_cuda(const comm::Context& context, const Configuration& configuration);

/// Throws an `InputError` on all ranks unless each holds as many numbers as its block has.
void require_whole(const comm::Context& context, const Configuration& configuration);

/// Throws an `InputError` unless there is room to measure a configuration, beside `host_copies` of
/// it that are yet to be made.
void require_room_to_measure(const comm::Context& context, Group group,
                             const comm::Decomposition& lattice, int host_copies);

}  // namespace lockstep::gauge
