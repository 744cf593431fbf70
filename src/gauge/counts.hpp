/// How many of each thing a theory's lattice has.
#pragma once

#include "lockstep/gauge/theory.hpp"

namespace lockstep::gauge {

/// Throws an `InputError` unless the size suits the geometry.
void require_sound(const Theory& theory);

/// Whether all but the actions are equal.
bool same_lattice(const Theory& left, const Theory& right);

/// The sites of a time slice.
double slice_sites(const Theory& theory);

/// The slices on which a loop may start that is `steps` long in time.
int starting_slices(const Theory& theory, int steps);

/// Of those that exist, each with its weight in the action.
double plaquette_count(const Theory& theory);
double rectangle_count(const Theory& theory);

/// Planes through a site that don't hold time.
inline int spatial_planes(const Geometry& geometry) {
  return (geometry.dimensions - 1) * (geometry.dimensions - 2) / 2;
}
inline int temporal_planes(const Geometry& geometry) { return geometry.dimensions - 1; }

}  // namespace lockstep::gauge
