/// The sizes and planes of the Wilson loops that are measured on a lattice.
#pragma once

#include "lockstep/gauge/loops.hpp"

namespace lockstep::gauge {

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

 private:
  Theory theory_;
  LoopSettings settings_;
  int r_max_ = 0;
  int t_max_ = 0;
};

}  // namespace lockstep::gauge
