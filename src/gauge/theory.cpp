#include "lockstep/gauge/theory.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gauge/box.hpp"
#include "gauge/counts.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {

double Theory::degrees_of_freedom() const {
  const double links =
      slice_sites(*this) * (temporal_planes(geometry) * size[kTime] + starting_slices(*this, 1));
  return links * std::max(1, colours(group) * colours(group) - 1);
}

Theory theory_of(const Configuration& configuration) {
  return {.group = configuration.group,
          .size = configuration.lattice.global(),
          .geometry = configuration.geometry};
}

std::string describe_lattice(const Theory& theory) {
  std::string text = to_string(theory.group) + " on ";
  for (int mu = 0; mu < kTime; ++mu) {
    text += has_axis(theory.geometry, mu) ? fmt::format("{}x", theory.size[mu]) : "";
  }
  return fmt::format("{}{}{}", text, theory.size[kTime],
                     theory.geometry.boundary == Boundary::open ? ", open in time" : "");
}

void require_sound(const Theory& theory) {
  const Geometry& geometry = theory.geometry;
  if (geometry.dimensions < 2 || geometry.dimensions > kDirections) {
    throw InputError(
        fmt::format("a lattice has 2, 3 or 4 dimensions, not {}", geometry.dimensions));
  }
  for (int mu = 0; mu < kTime; ++mu) {
    if (!has_axis(geometry, mu) && theory.size[mu] != 1) {
      throw InputError(fmt::format("in {} dimensions, the extent along {} must be 1, and is {}",
                                   geometry.dimensions, "xyz"[mu], theory.size[mu]));
    }
  }
  if (geometry.boundary == Boundary::open && theory.size[kTime] < 2) {
    throw InputError("an open boundary needs at least two time slices");
  }
}

bool same_lattice(const Theory& left, const Theory& right) {
  return left.group == right.group && left.size == right.size && left.geometry == right.geometry;
}

double slice_sites(const Theory& theory) {
  return double{1} * theory.size[0] * theory.size[1] * theory.size[2];
}

int starting_slices(const Theory& theory, int steps) {
  return std::max(0, theory.size[kTime] - (theory.geometry.boundary == Boundary::open ? steps : 0));
}

// The two end slices' spatial loops make up one slice's.
double plaquette_count(const Theory& theory) {
  return slice_sites(theory) * starting_slices(theory, 1) *
         (spatial_planes(theory.geometry) + temporal_planes(theory.geometry));
}

double rectangle_count(const Theory& theory) {
  const int too_tall = starting_slices(theory, 1) - starting_slices(theory, 2);
  return 2 * plaquette_count(theory) -
         slice_sites(theory) * too_tall * temporal_planes(theory.geometry);
}

}  // namespace lockstep::gauge
