/// Checks a theory's lattice, and counts its sites and loops.
#pragma once

#include "lockstep/gauge/theory.hpp"

namespace lockstep::gauge {

/// Throws an `InputError` unless the group, the size and the geometry suit each other.
void require_valid_lattice(const Theory& theory);

/// Whether two theories have the same group, size and geometry. Their actions may differ, and so
/// may their kinds of SF.
bool same_lattice(const Theory& left, const Theory& right);

/// The number of sites in a time slice.
double slice_sites(const Theory& theory);

/// The number of time slices, with a fixed last end as one of them.
int slice_count(const Theory& theory);

/// The number of plaquettes, of which those within an end slice count half.
double plaquette_count(const Theory& theory);
/// The part of that number which lies in fixed ends. Those plaquettes count as 1 in any mean.
double fixed_plaquette_count(const Theory& theory);

/// The sums of the factors of the loops in the action. A folded plaquette is half a rectangle.
struct ActionWeights {
  double plaquettes;
  double rectangles;
};
ActionWeights action_weights(const Theory& theory);

/// The numbers of planes through a site without and with the time direction.
inline int spatial_planes(const Geometry& geometry) {
  return (geometry.dimensions - 1) * (geometry.dimensions - 2) / 2;
}
inline int temporal_planes(const Geometry& geometry) { return geometry.dimensions - 1; }

}  // namespace lockstep::gauge
