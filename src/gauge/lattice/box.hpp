/// A rank's part of the lattice, called its box, and which links exist there.
///
/// Fields hold zero matrices for the links that don't exist, so every loop through such a link
/// vanishes without a test.
#pragma once

#include "gauge/boundary/boundary_condition.hpp"
#include "lockstep/comm/layout.hpp"
#include "lockstep/gauge/configuration.hpp"

namespace lockstep::gauge {

using comm::Axis;
using comm::Coords;
using comm::kTime;
using comm::Layout;
using comm::Site;

/// The number of links that a field stores at each site, in any number of dimensions.
inline constexpr int kDirections = comm::kAxes;
inline constexpr int kSpatialDirections = kDirections - 1;

/// The spatial direction after `mu`, cyclically.
LOCKSTEP_HD int next_in_space(int mu) { return mu + 1 < kSpatialDirections ? mu + 1 : 0; }

/// The launch shape of kernels that only stream through memory, with a thread for each link.
inline constexpr exec::Shape kStreaming{.lanes = kDirections, .tile_sites = 64, .row_sites = 32};

inline bool has_axis(const Geometry& geometry, int mu) {
  return mu == kTime || mu < geometry.dimensions - 1;
}

/// A box's layout in memory, with the lattice's dimensions and boundary. Its functions take
/// coordinates that are local to the box.
struct Box : Layout {
  Box(const Layout& layout, const Geometry& geometry)
      : Layout(layout),
        axes(1 << kTime | ((1 << (geometry.dimensions - 1)) - 1)),
        slices(boundary_of(geometry).time_slices(layout.global[kTime])) {}

  int axes;  ///< Bit mu is set if the lattice has direction mu.
  TimeSlices slices;

  /// Whether every link exists and every loop has full weight.
  [[nodiscard]] bool is_regular() const {
    return axes == (1 << kDirections) - 1 && !slices.has_ends() &&
           slices.with_time_links == global[kTime];
  }

  [[nodiscard]] LOCKSTEP_HD bool has_axis(int mu) const { return (axes >> mu & 1) != 0; }

  /// Whether the lattice stops at time slice `t`.
  [[nodiscard]] LOCKSTEP_HD bool is_end_slice(int t) const {
    return origin[kTime] + t == slices.first_end || origin[kTime] + t == slices.last_end;
  }

  [[nodiscard]] LOCKSTEP_HD bool has_link(const Coords& x, int mu) const {
    return has_axis(mu) && (mu != kTime || origin[kTime] + x[kTime] < slices.with_time_links);
  }

  /// Whether a link exists, at any site of the box or its halo.
  [[nodiscard]] LOCKSTEP_HD bool has_stored_link(Site site, int mu) const {
    if (mu != kTime || slices.with_time_links == global[kTime]) {
      return has_axis(mu);
    }
    const int on_ring = site / stride[kTime];
    const int t = on_ring < extent[kTime] + halo[kTime] ? on_ring : on_ring - last[kTime] - 1;
    const int period = global[kTime];
    return has_axis(mu) &&
           ((origin[kTime] + t) % period + period) % period < slices.with_time_links;
  }

  /// The weight in the action of a spatial loop in time slice `t`.
  [[nodiscard]] LOCKSTEP_HD double spatial_weight(int t) const {
    return is_end_slice(t) ? TimeSlices::kEndWeight : 1;
  }

  /// A link's global number, which is the same for every decomposition.
  [[nodiscard]] LOCKSTEP_HD std::uint64_t link_index(const Coords& x, int mu) const {
    return global_index(x) * kDirections + mu;
  }
};

}  // namespace lockstep::gauge
