/// Describes and checks a theory's lattice, and counts its links and loops.
#include "lockstep/gauge/theory.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gauge/boundary/boundary_condition.hpp"
#include "gauge/lattice/box.hpp"
#include "gauge/lattice/counts.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {
namespace {

/// The weighted number of spatial plaquettes on a line of sites along time.
double spatial_plaquettes_on_line(const Theory& theory) {
  return spatial_planes(theory.geometry) *
         boundary_of(theory.geometry).spatial_weight_sum(theory.size[kTime]);
}

}  // namespace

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
                     boundary_of(theory.geometry).description());
}

void require_valid_lattice(const Theory& theory) {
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
  boundary_of(geometry).require_extent(theory.size[kTime]);
}

bool same_lattice(const Theory& left, const Theory& right) {
  return left.group == right.group && left.size == right.size && left.geometry == right.geometry;
}

double slice_sites(const Theory& theory) {
  return double{1} * theory.size[0] * theory.size[1] * theory.size[2];
}

int starting_slices(const Theory& theory, int steps) {
  return boundary_of(theory.geometry).starting_slices(theory.size[kTime], steps);
}

double plaquette_count(const Theory& theory) {
  const int temporal = temporal_planes(theory.geometry) * starting_slices(theory, 1);
  return slice_sites(theory) * (spatial_plaquettes_on_line(theory) + temporal);
}

// Each plane has rectangles of two orientations, which are one and two steps long in time.
double rectangle_count(const Theory& theory) {
  const int temporal =
      temporal_planes(theory.geometry) * (starting_slices(theory, 1) + starting_slices(theory, 2));
  return slice_sites(theory) * (2 * spatial_plaquettes_on_line(theory) + temporal);
}

}  // namespace lockstep::gauge
