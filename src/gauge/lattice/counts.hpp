/// Checks a theory's lattice, and counts its sites and loops.
#pragma once

#include "lockstep/gauge/theory.hpp"

namespace lockstep::gauge {

/// Throws an `InputError` unless the size suits the geometry.
void require_valid_lattice(const Theory& theory);

/// Whether two theories have the same group, size and geometry. Their actions may differ.
bool same_lattice(const Theory& left, const Theory& right);

/// The number of sites in a time slice.
double slice_sites(const Theory& theory);

/// The number of slices on which a loop can start that is `steps` long in time.
int starting_slices(const Theory& theory, int steps);

/// The numbers of plaquettes and of rectangles that exist, each counted with its weight in the
/// action.
double plaquette_count(const Theory& theory);
double rectangle_count(const Theory& theory);

/// The numbers of planes through a site without and with the time direction.
inline int spatial_planes(const Geometry& geometry) {
  return (geometry.dimensions - 1) * (geometry.dimensions - 2) / 2;
}
inline int temporal_planes(const Geometry& geometry) { return geometry.dimensions - 1; }

}  // namespace lockstep::gauge
