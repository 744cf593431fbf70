/// The sizes and planes of the Wilson loops that are measured on a lattice.
#pragma once

#include <array>
#include <vector>

#include "lockstep/gauge/loops.hpp"

namespace lockstep::gauge {

/// Lines of one shape between two static quarks, such as the diagonals of the spatial planes. Each
/// is a staircase of steps that is repeated.
struct LineFamily {
  std::array<int, 3> unit;  ///< The separation after one staircase, with its largest entry first.
  int repeats;
  /// The staircase of each orientation. A step is its direction plus one, negated if backwards.
  std::vector<std::vector<int>> staircases;
};

/// The first and the last time slice that a loop may touch.
struct SliceRange {
  int first;
  int last;
};

class LoopShapes {
 public:
  /// Throws an `InputError` if the lattice has no such loops.
  LoopShapes(const Theory& theory, const LoopSettings& settings);

  /// The settings, with the default sizes filled in.
  [[nodiscard]] const LoopSettings& settings() const { return settings_; }
  [[nodiscard]] int r_max() const { return r_max_; }
  [[nodiscard]] int t_max() const { return t_max_; }
  [[nodiscard]] int count() const { return r_max_ * t_max_; }

  /// Whether loops have side R along mu and side T along nu.
  [[nodiscard]] bool has_plane(int mu, int nu) const;
  /// The number of R x T loops that the lattice holds in the chosen planes.
  [[nodiscard]] double loops(int r, int t) const;
  /// The slices that those loops lie in, and those of the potential's loops, which keep a margin.
  [[nodiscard]] SliceRange slices() const { return slices_within(0); }
  [[nodiscard]] SliceRange potential_slices() const;
  /// The number of sites at which a loop can start that is `steps` long in time.
  [[nodiscard]] double starts(SliceRange range, int steps) const;

  /// The potential's lines. There are none if it isn't measured.
  [[nodiscard]] const std::vector<LineFamily>& families() const { return families_; }
  /// The separations of one family after another.
  [[nodiscard]] std::vector<std::array<int, 3>> separations() const;
  [[nodiscard]] int potential_t_max() const { return potential_t_max_; }
  [[nodiscard]] int potential_count() const {
    return static_cast<int>(separations().size()) * potential_t_max_;
  }

  /// The multilevel method's slices in a slab, and its number of distances. Both are 0 without it.
  [[nodiscard]] int slab() const { return static_cast<int>(settings_.slab.value_or(0)); }
  [[nodiscard]] int correlator_count() const { return slab() > 0 ? spatial_r_max_ : 0; }

  /// The numbers of a configuration's record: its loops, the potential's, and the correlator.
  [[nodiscard]] int width() const { return count() + potential_count() + correlator_count(); }

 private:
  [[nodiscard]] SliceRange slices_within(int margin) const;
  void plan_potential(int shortest);
  void plan_multilevel();

  Theory theory_;
  LoopSettings settings_;
  int r_max_ = 0;
  int t_max_ = 0;
  int spatial_r_max_ = 0;
  int potential_t_max_ = 0;
  std::vector<LineFamily> families_;
};

}  // namespace lockstep::gauge
