/// A rank's part of the lattice, and which links exist there.
///
/// Fields hold zero matrices for the links that don't, so every loop through one vanishes by
/// itself.
#pragma once

#include "lockstep/comm/layout.hpp"
#include "lockstep/gauge/configuration.hpp"

namespace lockstep::gauge {

using comm::Axis;
using comm::Coords;
using comm::kTime;
using comm::Layout;
using comm::Site;

/// Links at each site.
inline constexpr int kDirections = comm::kAxes;
inline constexpr int kSpatialDirections = kDirections - 1;

LOCKSTEP_HD int next_in_space(int mu) { return mu + 1 < kSpatialDirections ? mu + 1 : 0; }

/// For kernels that only stream through memory.
inline constexpr exec::Shape kStreaming{.lanes = kDirections, .tile_sites = 64, .row_sites = 32};

inline bool has_axis(const Geometry& geometry, int mu) {
  return mu == kTime || mu < geometry.dimensions - 1;
}

struct Box : Layout {
  Box(const Layout& layout, const Geometry& geometry)
      : Layout(layout),
        axes(1 << kTime | ((1 << (geometry.dimensions - 1)) - 1)),
        is_open(geometry.boundary == Boundary::open) {}

  int axes;  ///< A bit for each direction.
  bool is_open;

  [[nodiscard]] bool is_regular() const { return axes == (1 << kDirections) - 1 && !is_open; }

  [[nodiscard]] LOCKSTEP_HD bool has_axis(int mu) const { return (axes >> mu & 1) != 0; }

  /// Whether the box's time slice `t` is the first or last of an open lattice.
  [[nodiscard]] LOCKSTEP_HD bool is_end(int t) const {
    return is_open && (origin[kTime] + t == 0 || origin[kTime] + t == global[kTime] - 1);
  }

  [[nodiscard]] LOCKSTEP_HD bool has_link(const Coords& x, int mu) const {
    return has_axis(mu) &&
           (mu != kTime || !is_open || origin[kTime] + x[kTime] < global[kTime] - 1);
  }

  /// Of a spatial loop, in the action.
  [[nodiscard]] LOCKSTEP_HD double spatial_weight(const Coords& x) const {
    return is_end(x[kTime]) ? 0.5 : 1;
  }

  /// The same for every decomposition.
  [[nodiscard]] LOCKSTEP_HD std::uint64_t link_index(const Coords& x, int mu) const {
    return global_index(x) * kDirections + mu;
  }
};

}  // namespace lockstep::gauge
