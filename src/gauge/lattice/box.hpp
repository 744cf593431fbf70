/// A rank's part of the lattice, called its box, and which links exist there.
///
/// Fields hold zero matrices for the links that don't exist, so every loop through such a link
/// vanishes without a test.
#pragma once

#include "gauge/boundary/boundary_condition.hpp"
#include "lockstep/comm/layout.hpp"
#include "lockstep/exec/complex.hpp"
#include "lockstep/gauge/theory.hpp"

namespace lockstep::gauge {

using comm::Axis;
using comm::Coords;
using comm::kTime;
using comm::Layout;
using comm::Site;

/// The number of links that a field stores at each site, in any number of dimensions.
inline constexpr int kDirections = comm::kAxes;
inline constexpr int kSpatialDirections = kDirections - 1;
inline constexpr int kAllAxes = (1 << kDirections) - 1;

/// The spatial direction after `mu`, cyclically.
LOCKSTEP_HD int next_in_space(int mu) { return mu + 1 < kSpatialDirections ? mu + 1 : 0; }

/// x[direction]. Selecting, not indexing, keeps `x` in registers.
LOCKSTEP_HD int coordinate(const Coords& x, int direction) {
  const int low = direction == 0 ? x[0] : x[1];
  const int high = direction == 2 ? x[2] : x[3];
  return direction < 2 ? low : high;
}

/// The launch shape of kernels that only stream through memory, with a thread for each link.
inline constexpr exec::Shape kStreaming{.lanes = kDirections, .tile_sites = 64, .row_sites = 32};

inline bool has_axis(const Geometry& geometry, int mu) {
  return mu == kTime || mu < geometry.dimensions - 1;
}

/// The factors of the loops through a link in one half plane, beside c0 and c1.
struct LoopFactors {
  double plaquette = 1;
  double lengthwise = 1;  ///< Of the rectangles whose long side runs along the link.
  double crosswise = 1;   ///< Of the other rectangle.
  /// Whether the plaquette P touches an orbifold's end, and so adds c1 (1 - Re tr P^2 / N) / 2.
  bool is_folded = false;
};

/// A box's layout in memory, with the lattice's dimensions, boundary and twist. Its functions take
/// coordinates that are local to the box.
struct Box : Layout {
  /// A box that only says which links exist and which are fixed.
  Box(const Layout& layout, const Geometry& geometry)
      : Layout(layout),
        axes(1 << kTime | ((1 << (geometry.dimensions - 1)) - 1)),
        slices(boundary_of(geometry).time_slices(layout.global[kTime])) {}
  /// A box that also has the twist and the weights of a theory's action.
  Box(const Layout& layout, const Theory& theory);

  int axes;  ///< Bit mu is set if the lattice has direction mu.
  TimeSlices slices;
  std::array<double, 2> cg{1, 1};
  /// If this is not 0, the spatial links are also fixed on each slice that is a multiple of it.
  int frozen_every = 0;
  int twisted_axes = 0;                     ///< Bit mu is set if a twisted plane has direction mu.
  std::array<Coords, kDirections> twist{};  ///< The tensor n[mu][nu], from 0 to N - 1.
  std::array<math::Complex<double>, kMaxColours> centre{};  ///< exp(2 pi i k / N) for each k.

  /// Whether every link exists and is free, and every loop has the factor 1.
  [[nodiscard]] bool is_regular() const {
    return axes == kAllAxes && !slices.has_ends() && twisted_axes == 0 && frozen_every == 0;
  }

  /// Whether the plaquettes through a link are like those of a regular box.
  [[nodiscard]] LOCKSTEP_HD bool has_regular_plaquettes(const Coords& x, int mu) const {
    const Coords at = global_site(x);
    bool is_on_seam = false;
    bool is_near_seam = false;
    LOCKSTEP_UNROLL
    for (int nu = 0; nu < kDirections; ++nu) {
      is_on_seam |= nu == mu && at[nu] == 0;
      is_near_seam |= twist[mu][nu] != 0 && at[nu] <= 1;
    }
    return axes == kAllAxes && !(is_on_seam && is_near_seam) &&
           (!slices.has_ends() || (at[kTime] > 1 && at[kTime] + 1 < global[kTime]));
  }

  /// A site after the field's own, which stands for all beyond the stored slices if the last end is
  /// fixed. It holds that end's spatial links, and a zero time link.
  [[nodiscard]] LOCKSTEP_HD Site outside() const { return places; }
  /// The layout of a field that has that site too.
  [[nodiscard]] Layout with_outside() const {
    Layout layout = *this;  // NOLINT(cppcoreguidelines-slicing): only the layout is wanted.
    layout.places += comm::kSitesPerGroup;
    return layout;
  }

  [[nodiscard]] LOCKSTEP_HD bool has_axis(int mu) const { return (axes >> mu & 1) != 0; }

  /// Whether the lattice stops at time slice `t`.
  [[nodiscard]] LOCKSTEP_HD bool is_end_slice(int t) const {
    return origin[kTime] + t == slices.first_end || origin[kTime] + t == slices.last_end;
  }

  [[nodiscard]] LOCKSTEP_HD bool has_link(const Coords& x, int mu) const {
    return has_axis(mu) && (mu != kTime || origin[kTime] + x[kTime] < slices.with_time_links);
  }

  /// Whether a link belongs to a fixed end, or to a frozen slice.
  [[nodiscard]] LOCKSTEP_HD bool is_fixed(const Coords& x, int mu) const {
    const int t = origin[kTime] + x[kTime];
    return mu != kTime &&
           ((t == 0 && slices.first == End::fixed) || (frozen_every > 0 && t % frozen_every == 0));
  }

  /// A point in the time slice of any site of the box or its halo, for the two functions above.
  [[nodiscard]] LOCKSTEP_HD Coords slice_of(Site site) const {
    if (!slices.has_ends()) {
      return {};
    }
    const int on_ring = site / stride[kTime];
    const int t = on_ring < extent[kTime] + halo[kTime] ? on_ring : on_ring - last[kTime] - 1;
    const int period = global[kTime];
    return {0, 0, 0, ((origin[kTime] + t) % period + period) % period - origin[kTime]};
  }

  /// The weight in the action of a spatial loop in time slice `t`.
  [[nodiscard]] LOCKSTEP_HD double spatial_weight(int t) const {
    if (!is_end_slice(t)) {
      return 1;
    }
    const bool is_first = origin[kTime] + t == 0;
    const bool is_open = (is_first ? slices.first : slices.last) == End::open;
    return is_open ? TimeSlices::kEndWeight * (is_first ? cg[0] : cg[1]) : 0;
  }

  /// The factors of the loops through link (t, mu), on one side of it along nu.
  [[nodiscard]] LOCKSTEP_HD LoopFactors loop_factors(int t, int mu, int nu, int side) const {
    if (!slices.has_ends()) {
      return {};
    }
    if (mu != kTime && nu != kTime) {
      const double weight = spatial_weight(t);
      return {weight, weight, weight};
    }
    const int layer = origin[kTime] + t - (nu == kTime && side < 0 ? 1 : 0);
    const bool meets_first = layer == 0 && slices.first == End::fixed;
    if (!meets_first && (layer + 1 != slices.last_end || slices.last != End::fixed)) {
      return {};
    }
    const double weight = meets_first ? cg[0] : cg[1];
    const double on_end = slices.is_orbifold ? 1 : TimeSlices::kEndRectangleWeight * weight;
    return {weight, nu == kTime ? on_end : 1, nu == kTime ? 1 : on_end, slices.is_orbifold};
  }

  /// Says which steps along an axis cross its seam, which lies between the global coordinates 0 and
  /// 1, where a twisted plaquette is. Bit `Axis::kReach` + i is for the step from x + i to x + i
  /// + 1.
  [[nodiscard]] LOCKSTEP_HD unsigned seam_steps(const Coords& x, int direction) const {
    const int period = global[direction];
    const int here = origin[direction] + coordinate(x, direction);
    unsigned steps = 0;
    LOCKSTEP_UNROLL
    for (int i = -Axis::kReach; i < Axis::kReach; ++i) {
      const int at = here + i;
      const bool crosses = at == 0 || at == period || at == -period || period == 1;
      steps |= static_cast<unsigned>(crosses) << (Axis::kReach + i);
    }
    return steps;
  }

  /// A number that two sites of a slice share only if the twist lies alike around them.
  [[nodiscard]] LOCKSTEP_HD int seam_key(const Coords& x) const {
    int key = 0;
    for (int mu = 0; twisted_axes != 0 && mu < kSpatialDirections; ++mu) {
      key = key << 2 * Axis::kReach |
            ((twisted_axes >> mu & 1) != 0 ? static_cast<int>(seam_steps(x, mu)) : 0);
    }
    return key;
  }

  /// The signed number of times that a line of any length from x crosses that seam.
  [[nodiscard]] LOCKSTEP_HD int seam_crossings(const Coords& x, int direction, int length) const {
    const int period = global[direction];
    const int here = origin[direction] + coordinate(x, direction);
    const auto seams_below = [&](int at) { return at > 0 ? (at - 1) / period + 1 : at / period; };
    return seams_below(here + length) - seams_below(here);
  }

  /// A link's global number, which is the same for every decomposition.
  [[nodiscard]] LOCKSTEP_HD std::uint64_t link_index(const Coords& x, int mu) const {
    return global_index(x) * kDirections + mu;
  }
};

}  // namespace lockstep::gauge
