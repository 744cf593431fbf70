/// Describes and checks a theory's lattice, and counts its links and loops.
#include "lockstep/gauge/theory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "gauge/boundary/background.hpp"
#include "gauge/boundary/boundary_condition.hpp"
#include "gauge/boundary/twist.hpp"
#include "gauge/lattice/box.hpp"
#include "gauge/lattice/counts.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {
namespace {

TimeSlices slices_of(const Theory& theory) {
  return boundary_of(theory.geometry).time_slices(theory.size[kTime]);
}

/// The number of slices on which a loop can start that is `steps` long in time.
int starting_slices(const Theory& theory, int steps) {
  return slices_of(theory).has_ends() ? std::max(0, slice_count(theory) - steps)
                                      : theory.size[kTime];
}

std::string describe_background(const Theory& theory) {
  const Geometry& geometry = theory.geometry;
  if (depends_on_eta(theory.group, geometry)) {
    return (geometry.eta ? fmt::format(", eta {}", *geometry.eta) : "") +
           (geometry.nu != 0 ? fmt::format(", nu {}", geometry.nu) : "");
  }
  if (slices_of(theory).fixed_ends() == 0) {
    return "";
  }
  const bool is_given = geometry.background.kind == Background::Kind::given;
  return ", background " + (is_given ? to_string(geometry.background) : "zero");
}

}  // namespace

double Theory::degrees_of_freedom() const {
  const int free_slices = size[kTime] - (slices_of(*this).first == End::fixed ? 1 : 0);
  const double links =
      slice_sites(*this) * (temporal_planes(geometry) * free_slices + starting_slices(*this, 1));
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
  const Twist& twist = theory.geometry.twist;
  return fmt::format("{}{}{}{}{}", text, theory.size[kTime],
                     boundary_of(theory.geometry).description(), describe_background(theory),
                     twist != Twist() ? ", twist " + to_string(twist) : "");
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
  if (slices_of(theory).has_ends() && theory.size[kTime] < 2) {
    throw InputError(fmt::format("the boundary {} needs at least two time slices",
                                 to_string(geometry.boundary)));
  }
  if (!slices_of(theory).has_ends() && theory.cg != Theory().cg) {
    throw InputError("--cg has no effect on a lattice that is periodic in time");
  }
  if (!std::ranges::all_of(theory.cg, [](double cg) { return cg > 0; })) {
    throw InputError("cG must be positive at both ends");
  }
  require_valid_background(theory.group, geometry);
  require_valid_twist(theory);
}

bool same_lattice(const Theory& left, const Theory& right) {
  // Angles that were recovered from a file's links differ by their rounding.
  constexpr double kAngleTolerance = 1e-9;
  const auto are_close = [](const auto& these, const auto& those) {
    return std::ranges::equal(
        these, those, [](double a, double b) { return std::abs(a - b) <= kAngleTolerance; });
  };
  const auto shape = [](const Theory& theory) {
    return std::tuple(theory.group, theory.size, theory.geometry.dimensions,
                      slices_of(theory).first, slices_of(theory).last,
                      reduced(theory.geometry.twist, theory.group));
  };
  return shape(left) == shape(right) &&
         std::ranges::equal(end_angles(left.group, left.geometry),
                            end_angles(right.group, right.geometry), are_close);
}

double slice_sites(const Theory& theory) {
  return double{1} * theory.size[0] * theory.size[1] * theory.size[2];
}

int slice_count(const Theory& theory) {
  return boundary_of(theory.geometry).slices(theory.size[kTime]);
}

// Two half slices make up for the slice from which no time link leaves.
double plaquette_count(const Theory& theory) {
  const int planes = spatial_planes(theory.geometry) + temporal_planes(theory.geometry);
  return slice_sites(theory) * planes * starting_slices(theory, 1);
}

double fixed_plaquette_count(const Theory& theory) {
  return slice_sites(theory) * spatial_planes(theory.geometry) * TimeSlices::kEndWeight *
         slices_of(theory).fixed_ends();
}

// Each plane has rectangles of two orientations, which are one and two steps long in time.
ActionWeights action_weights(const Theory& theory) {
  const TimeSlices slices = slices_of(theory);
  double spatial = slice_count(theory);
  double plaquettes = starting_slices(theory, 1);
  double rectangles = starting_slices(theory, 1) + starting_slices(theory, 2);
  for (const auto& [end, cg] :
       {std::pair{slices.first, theory.cg[0]}, {slices.last, theory.cg[1]}}) {
    if (end == End::open) {
      spatial += TimeSlices::kEndWeight * cg - 1;
    } else if (end == End::fixed) {
      spatial -= 1;
      plaquettes += cg - 1;
      rectangles += slices.is_orbifold ? 0.5 : TimeSlices::kEndRectangleWeight * cg - 1;
    }
  }
  spatial *= spatial_planes(theory.geometry);
  const int temporal = temporal_planes(theory.geometry);
  return {slice_sites(theory) * (spatial + temporal * plaquettes),
          slice_sites(theory) * (2 * spatial + temporal * rectangles)};
}

}  // namespace lockstep::gauge
