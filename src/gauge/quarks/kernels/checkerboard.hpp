/// Where the sites of one parity lie in a quark field, and on the faces of a rank's box.
///
/// A cell is a pair of sites along x, of which one is even and one odd. A field of one parity has a
/// place for each cell. A box with an odd extent along x so has a hole at the end of every other
/// row, where fields hold zero.
#pragma once

#include "gauge/lattice/box.hpp"

namespace lockstep::gauge {

/// The parity of x + y + z + t, in global coordinates.
enum Parity : std::uint8_t { kEven, kOdd };

inline constexpr std::array kParities{kEven, kOdd};

inline Parity opposite(Parity parity) { return parity == kEven ? kOdd : kEven; }

inline constexpr int kFaces = 2 * kDirections;

/// The number of the face from which a site's hop along mu, to the side +1 or -1, reads.
LOCKSTEP_HD int face_number(int mu, int side) { return 2 * mu + (side > 0 ? 0 : 1); }

/// No coordinate, or an index at which a CPU vector's lane stores nothing.
inline constexpr Site kNowhere = -1;

/// A site, or a hole.
struct QuarkSite {
  Coords x;  ///< Its coordinates in the box.
  Site index;
};

struct Checkerboard {
  explicit Checkerboard(const Box& box)
      : extent(box.extent),
        cells{(extent[0] + 1) / 2, extent[1], extent[2], extent[kTime]},
        stride{1, cells[0], cells[0] * cells[1], cells[0] * cells[1] * cells[2]},
        origin_parity((box.origin[0] + box.origin[1] + box.origin[2] + box.origin[kTime]) % 2),
        first_slice(-box.origin[kTime]),
        last_slice(box.global[kTime] - 1 - box.origin[kTime]),
        has_ends(box.slices.has_ends()) {
    for (int mu = 0; mu < kDirections; ++mu) {
      const bool has_faces = box.halo[mu] > 0;
      split_axes |= has_faces ? 1 << mu : 0;
      faces_at[face_number(mu, +1)] = has_faces ? extent[mu] - 1 : kNowhere;
      faces_at[face_number(mu, -1)] = has_faces ? 0 : kNowhere;
    }
  }

  Coords extent;
  Coords cells;  ///< The extents in cells.
  Coords stride;
  int origin_parity;
  int first_slice;  ///< The lattice's first and last time slices, in the box's coordinates.
  int last_slice;
  bool has_ends;       ///< Whether quark fields vanish on those two.
  int split_axes = 0;  ///< Bit mu is set if the neighbours along mu lie on other ranks.
  std::array<int, kFaces> faces_at{};  ///< The coordinate of the sites that read each face.

  [[nodiscard]] exec::Region region() const { return {.extent = cells}; }

  [[nodiscard]] LOCKSTEP_HD QuarkSite site(const Coords& cell, Parity parity) const {
    const int x = 2 * cell[0] + ((cell[1] + cell[2] + cell[kTime] + origin_parity + parity) & 1);
    return {{x, cell[1], cell[2], cell[kTime]},
            cell[0] + cell[1] * stride[1] + cell[2] * stride[2] + cell[kTime] * stride[kTime]};
  }

  [[nodiscard]] LOCKSTEP_HD bool is_hole(const QuarkSite& s) const { return s.x[0] >= extent[0]; }

  /// Whether every quark field is zero here.
  [[nodiscard]] LOCKSTEP_HD bool is_empty(const QuarkSite& s) const {
    return is_hole(s) || (has_ends && (s.x[kTime] == first_slice || s.x[kTime] == last_slice));
  }

  [[nodiscard]] LOCKSTEP_HD bool is_split(int mu) const { return (split_axes >> mu & 1) != 0; }

  /// Whether a step along mu, to the side +1 or -1, leads to another rank.
  [[nodiscard]] LOCKSTEP_HD bool is_on_face(const QuarkSite& s, int mu, int side) const {
    return s.x[mu] == faces_at[face_number(mu, side)];
  }

  /// The index of that neighbour, in the field of the other parity, with the box taken as periodic.
  [[nodiscard]] LOCKSTEP_HD Site neighbour(const QuarkSite& s, int mu, int side) const {
    const int next = s.x[mu] + side;
    const bool is_inside = static_cast<unsigned>(next) < static_cast<unsigned>(extent[mu]);
    const int there = next - (is_inside ? 0 : side * extent[mu]);
    return s.index + (mu == 0 ? (there >> 1) - (s.x[0] >> 1) : (there - s.x[mu]) * stride[mu]);
  }

  /// The places on a face across mu, in one time slice.
  [[nodiscard]] LOCKSTEP_HD int face_places(int mu) const {
    if (mu == 0) {
      return (extent[1] + 1) / 2 * extent[2];
    }
    return mu == kTime ? stride[kTime] : cells[0] * cells[3 - mu];
  }

  /// A site's place on a face across mu, which is also that of its neighbour beyond the face.
  /// `slice` counts the time slices that the face has.
  [[nodiscard]] LOCKSTEP_HD Site face_index(const QuarkSite& s, int mu, int slice) const {
    if (mu == kTime) {
      return s.index - s.x[kTime] * stride[kTime];
    }
    const int within = mu == 0 ? (s.x[1] >> 1) + ((extent[1] + 1) >> 1) * s.x[2]
                               : (s.x[0] >> 1) + cells[0] * s.x[3 - mu];
    return within + slice * face_places(mu);
  }
};

/// A kernel's formulas take their site through this, which on the CPU has a counterpart with
/// several sites. Each function evaluates `f(site)`: as an index, an address, a condition or a real
/// number.
template <class T>
struct OneSite {
  using Real = T;
  static constexpr int kLanes = 1;

  QuarkSite site;

  template <class F>
  [[nodiscard]] LOCKSTEP_HD Site index(const F& f) const {
    return f(site);
  }
  template <class F>
  [[nodiscard]] LOCKSTEP_HD const T* address(const F& f) const {
    return f(site);
  }
  template <class F>
  [[nodiscard]] LOCKSTEP_HD bool holds(const F& f) const {
    return f(site);
  }
  template <class F>
  [[nodiscard]] LOCKSTEP_HD T real(const F& f) const {
    return f(site);
  }
};

}  // namespace lockstep::gauge
