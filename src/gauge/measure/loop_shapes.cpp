/// Chooses and checks the sizes of Wilson loops, and counts the loops.
#include "gauge/measure/loop_shapes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "gauge/lattice/box.hpp"
#include "gauge/lattice/counts.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {
namespace {

constexpr int kMaxDefaultSide = 8;

/// Fills in or checks the longest side of the loops, which runs along axes of at least this extent.
int loop_side(std::optional<std::uint64_t>& asked, int extent, char name) {
  const std::uint64_t side = asked.value_or(std::clamp(extent / 2, 1, kMaxDefaultSide));
  if (side < 1 || std::cmp_greater(side, std::max(1, extent - 1))) {
    throw InputError(fmt::format(
        "loops with {} = {} don't fit: that side runs along an extent of {}, and must be shorter",
        name, side, extent));
  }
  asked = side;
  return static_cast<int>(side);
}

/// The staircases of all rotations and reflections of a separation, but for their reverses.
std::vector<std::vector<int>> staircases_of(std::array<int, 3> unit, int dimensions) {
  std::vector<std::vector<int>> staircases;
  const std::span axes = std::span(unit).first(dimensions);
  for (bool remains = true; remains; remains = std::ranges::prev_permutation(axes).found) {
    std::vector<int> steps;
    for (int mu = 0; mu < dimensions; ++mu) {
      if (unit[mu] == 1) {
        steps.push_back(mu + 1);
      }
    }
    const int singles = static_cast<int>(steps.size());
    // Two steps along one axis go on either side of the other, which stays nearest the straight
    // line.
    const auto doubled = std::ranges::find(axes, 2);
    const bool has_double = doubled != axes.end();
    for (int signs = 0; signs < 1 << (singles - (has_double ? 0 : 1)); ++signs) {
      std::vector<int>& staircase = staircases.emplace_back(steps);
      for (int i = 0; i < singles; ++i) {
        staircase[i] *= (signs >> i & 1) != 0 ? -1 : 1;
      }
      if (has_double) {
        const int step = static_cast<int>(doubled - axes.begin()) + 1;
        staircase = {step, staircase.front(), step};
      }
    }
  }
  return staircases;
}

}  // namespace

LoopShapes::LoopShapes(const Theory& theory, const LoopSettings& settings)
    : theory_(theory), settings_(settings) {
  require_valid_lattice(theory);
  if (theory.geometry.dimensions == 2 && (settings.planes == LoopPlanes::spatial ||
                                          (settings.stout_in_space && settings.stout_steps > 0))) {
    throw InputError("two dimensions have no spatial plane, to measure or to smear in");
  }
  int along_r = exec::kMaxExtent;
  int along_t = exec::kMaxExtent;
  for (int mu = 0; mu < kDirections; ++mu) {
    for (int nu = 0; nu < kDirections; ++nu) {
      if (has_plane(mu, nu)) {
        along_r = std::min(along_r, theory.size[mu]);
        along_t = std::min(along_t, theory.size[nu]);
      }
    }
  }
  r_max_ = loop_side(settings_.r_max, along_r, 'R');
  t_max_ = loop_side(settings_.t_max, along_t, 'T');
  const int shortest =
      std::ranges::min(std::span(theory.size).first(temporal_planes(theory.geometry)));
  spatial_r_max_ = std::min(r_max_, std::max(1, shortest / 2));
  plan_potential(shortest);
  plan_multilevel();
}

void LoopShapes::plan_potential(int shortest) {
  const SliceRange range = potential_slices();
  const int t_max = std::min({t_max_, theory_.size[kTime] - 1, range.last - range.first});
  if (settings_.planes == LoopPlanes::spatial || t_max < 2) {
    if (settings_.potential && settings_.potential.is_given()) {
      throw InputError("the static potential needs temporal loops that are two or more steps long");
    }
    settings_.potential.storage() = false;
  }
  if (!settings_.potential) {
    return;
  }
  potential_t_max_ = t_max;
  const int dimensions = temporal_planes(theory_.geometry);
  if (dimensions == 1 && settings_.potential_steps.value_or(0) > 0) {
    throw InputError("two dimensions have no spatial plane to smear the potential's lines in");
  }
  // Lattices are made some 3 r0 wide, and a smearing radius sqrt(6 rho steps) of about r0 is best.
  constexpr int kFewestSteps = 4;
  constexpr int kMostSteps = 100;
  const bool needs_smearing =
      dimensions > 1 && (!settings_.stout_in_space || settings_.stout_steps == 0);
  const int side = std::min(shortest, kMostSteps);
  settings_.potential_steps = settings_.potential_steps.value_or(
      needs_smearing ? std::clamp(side * side / 5, kFewestSteps, kMostSteps) : 0);
  for (const std::array<int, 3>& unit : {std::array{1, 0, 0}, {1, 1, 0}, {1, 1, 1}, {2, 1, 0}}) {
    const double length = std::hypot(unit[0], unit[1], unit[2]);
    const int repeats = std::min(spatial_r_max_ / unit[0], static_cast<int>(r_max_ / length));
    if (repeats > 0 && std::ranges::count(unit, 0) >= kSpatialDirections - dimensions) {
      families_.push_back({unit, repeats, staircases_of(unit, dimensions)});
    }
  }
}

void LoopShapes::plan_multilevel() {
  const int extent = theory_.size[kTime];
  if (settings_.multilevel == 0) {
    settings_.slab.reset();
    return;
  }
  if (!boundary_of(theory_.geometry).has_polyakov_loop()) {
    throw InputError(
        fmt::format("the multilevel method is for Polyakov loops, and the boundary {} has none",
                    to_string(theory_.geometry.boundary)));
  }
  const std::uint64_t slab = settings_.slab.value_or(extent % 4 == 0 && extent >= 8 ? 4 : 2);
  if (slab == 0 || extent % slab != 0) {
    throw InputError(
        fmt::format("slabs of {} time slices don't fill the lattice's {}", slab, extent));
  }
  settings_.slab = slab;
}

SliceRange LoopShapes::slices_within(int margin) const {
  if (boundary_of(theory_.geometry).has_polyakov_loop()) {
    return {0, 2 * theory_.size[kTime]};
  }
  return {margin, std::min(theory_.size[kTime] - 1, slice_count(theory_) - 1 - margin)};
}

SliceRange LoopShapes::potential_slices() const {
  return slices_within(boundary_of(theory_.geometry).default_margin(theory_.size[kTime]));
}

double LoopShapes::starts(SliceRange range, int steps) const {
  return slice_sites(theory_) *
         std::clamp(range.last - range.first + 1 - steps, 0, theory_.size[kTime]);
}

std::vector<std::array<int, 3>> LoopShapes::separations() const {
  std::vector<std::array<int, 3>> all;
  for (const auto& [unit, repeats, staircases] : families_) {
    for (int n = 1; n <= repeats; ++n) {
      all.push_back({n * unit[0], n * unit[1], n * unit[2]});
    }
  }
  return all;
}

bool LoopShapes::has_plane(int mu, int nu) const {
  const bool is_chosen =
      settings_.planes == LoopPlanes::all ||
      (mu != kTime && (nu == kTime) == (settings_.planes == LoopPlanes::temporal));
  return mu != nu && is_chosen && has_axis(theory_.geometry, mu) && has_axis(theory_.geometry, nu);
}

double LoopShapes::loops(int r, int t) const {
  double count = 0;
  for (int mu = 0; mu < kDirections; ++mu) {
    for (int nu = 0; nu < kDirections; ++nu) {
      const int in_time = (mu == kTime ? r : 0) + (nu == kTime ? t : 0);
      count += has_plane(mu, nu) ? starts(slices(), in_time) : 0;
    }
  }
  return count;
}

}  // namespace lockstep::gauge
