/// The cell list of a periodic system, and the search for a region's neighbours in it.
///
/// Every evaluation wraps the atoms into the brick of the box's heights, and sorts them into
/// columns along z, and each column into thin cells. Nothing is kept between evaluations, so no
/// pair can be missed. The order within a cell is left to chance, and no result depends on it.
///
/// Positions are rounded to a fixed unit, and so are the box's vectors. A pair's separation is then
/// exact in floating point, from whichever origin and periodic image it is measured.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "md/kernels/periodic_box.hpp"

namespace lockstep::md {

/// A fixed-point number that is as wide as `Real`. It is unsigned, so that its sums wrap round.
template <class Real>
using Fixed = std::make_unsigned_t<math::BitsOf<Real>>;

template <class Real>
using FixedVector = std::array<Fixed<Real>, 3>;

template <std::unsigned_integral Word>
LOCKSTEP_HD std::make_signed_t<Word> as_signed(Word word) {
  return static_cast<std::make_signed_t<Word>>(word);
}

/// Returns the number whose last bit is `unit`. Adding it rounds a small value to whole units, and
/// leaves their count in the low bits.
template <class Real>
Real rounder_for(double unit) {
  return static_cast<Real>(1.5 * unit / std::numeric_limits<Real>::epsilon());
}

/// An atom in its slot of the sorted order.
template <class Real>
struct alignas(16) SortedAtom {
  FixedVector<Real> position;
  /// The atom's index, or the complement of that if the atom has no Lennard-Jones term.
  int tag;

  [[nodiscard]] LOCKSTEP_HD int atom() const { return tag < 0 ? ~tag : tag; }
};

/// Consecutive slots of one column.
struct SlotRun {
  int first;
  int count;
  int column;
};

/// The direct sum takes the atoms of a column in clusters, and the mesh takes them in groups.
inline constexpr int kClusterAtoms = 16;
inline constexpr int kGroupAtoms = 64;

/// The lengths of the lists that a sort has filled.
struct CellTotals {
  std::uint32_t slots;
  std::uint32_t clusters;
  std::uint32_t groups;
};

/// A kernel's view of a `CellList`.
template <class Real>
struct CellGrid {
  const PeriodicBox* box;
  std::array<int, 3> cells;
  double unit;  ///< The unit of fixed-point positions, in nm, which is a power of two.
  double inverse_unit;
  float reach;  ///< The cut-off, with a margin for the rounding of the search.
  /// Atoms that are within this many units of an origin along each axis have exact separations
  /// from all their neighbours.
  math::BitsOf<Real> exact_span;
  int* starts;  ///< For each column, the first slot of each cell, and the end of the last cell.
  SortedAtom<Real>* sorted;
  SlotRun* clusters;  ///< The clusters in this rank's columns.
  SlotRun* groups;    ///< The groups in all columns.
  CellTotals* totals;

  [[nodiscard]] LOCKSTEP_HD int columns() const { return cells[0] * cells[1]; }

  [[nodiscard]] LOCKSTEP_HD int* starts_of(int column) const {
    return starts + std::int64_t{column} * (cells[2] + 1);
  }

  [[nodiscard]] LOCKSTEP_HD Fixed<Real> to_fixed(double x) const {
    return static_cast<Fixed<Real>>(std::llrint(x * inverse_unit));
  }

  /// Returns the position of `to` as seen from `from`, in nm.
  [[nodiscard]] LOCKSTEP_HD Values<Real, 3> separation(const FixedVector<Real>& from,
                                                       const FixedVector<Real>& to) const {
    const auto along = [&](int c) {
      return static_cast<Real>(as_signed(to[c] - from[c])) * static_cast<Real>(unit);
    };
    return {along(0), along(1), along(2)};
  }

  [[nodiscard]] LOCKSTEP_HD bool is_within_span(const FixedVector<Real>& origin,
                                                const FixedVector<Real>& position) const {
    const auto along = [&](int c) { return std::abs(as_signed(position[c] - origin[c])); };
    return std::max(std::max(along(0), along(1)), along(2)) <= exact_span;
  }
};

/// Consecutive slots whose atoms may be neighbours, in one periodic image.
template <class Real>
struct SlotRange {
  int begin;
  int end;
  /// The image's atoms, seen from the region's origin, are the slots' atoms seen from this one.
  FixedVector<Real> origin;
  /// Whether the range begins with the region's own atoms, which pair only with earlier slots.
  bool is_own;
};

/// The half of a region's surroundings that the region pairs with. Of two atoms, the one that comes
/// first by its column's y, then its column's x, its image along c and its slot takes their pair.
///
/// The surroundings are one layer for each image along c, and a layer has a range for each column.
template <class Real>
class HalfShell {
 public:
  /// The region is the atoms of `run` that lie between `low` and `high`, as seen from `origin`.
  LOCKSTEP_HD HalfShell(const CellGrid<Real>& grid, const SlotRun& run,
                        const FixedVector<Real>& origin, const Values<Real, 3>& low,
                        const Values<Real, 3>& high)
      : grid_(&grid), run_(run), origin_(origin) {
    const Values<Real, 3> corner = grid.separation({}, origin);
    LOCKSTEP_UNROLL
    for (int c = 0; c < 3; ++c) {
      low_[c] = static_cast<float>(corner[c] + low[c]);
      high_[c] = static_cast<float>(corner[c] + high[c]);
      density_[c] = static_cast<float>(grid.cells[c] * grid.box->reciprocal[c][c]);
    }
  }

  [[nodiscard]] LOCKSTEP_HD int first_layer() const { return image_at(low_[2] - grid_->reach); }
  [[nodiscard]] LOCKSTEP_HD int last_layer() const { return image_at(high_[2] + grid_->reach); }

  /// Counts a layer's ranges, of which some are empty.
  [[nodiscard]] LOCKSTEP_HD int ranges(int layer) const {
    const int last_row = cell_at(1, high_[1] - lean(2, 1, layer) + grid_->reach);
    return (last_row + 1 - first_row(layer)) * row_length();
  }

  [[nodiscard]] LOCKSTEP_HD SlotRange<Real> range(int layer, int index) const {
    const auto [nx, ny, nz] = grid_->cells;
    const float reach = grid_->reach;
    // The columns are numbered on through the images, and the region is moved in place of them.
    const int y = first_row(layer) + index / row_length();
    const int along_b = floor_divide(y, ny);
    const Values<float, 3> shift{lean(2, 0, layer) + lean(1, 0, along_b), lean(2, 1, layer),
                                 lean(2, 2, layer)};
    const int x = cell_at(0, low_[0] - shift[0] - reach) + index % row_length();
    const int along_a = floor_divide(x, nx);
    const int after = y != run_.column / nx ? 1 : x - run_.column % nx;
    const float gap_x = gap(0, x, shift[0]);
    const float gap_y = gap(1, y, shift[1]);
    const float rest = reach * reach - gap_x * gap_x - gap_y * gap_y;
    if (after < 0 || (after == 0 && layer < 0) || rest <= 0) {
      return {};
    }
    const int first = cell_at(2, low_[2] - shift[2] - std::sqrt(rest));
    const int end = cell_at(2, high_[2] - shift[2] + std::sqrt(rest)) + 1;
    const int* starts = grid_->starts_of((y - along_b * ny) * nx + x - along_a * nx);
    const bool is_own = after == 0 && layer == 0;
    return {is_own ? run_.first : starts[std::clamp(first, 0, nz)], starts[std::clamp(end, 0, nz)],
            shifted_origin({along_a, along_b, layer}), is_own};
  }

 private:
  static LOCKSTEP_HD int floor_divide(int value, int by) {
    return (value >= 0 ? value : value - by + 1) / by;
  }

  [[nodiscard]] LOCKSTEP_HD int cell_at(int axis, float x) const {
    return static_cast<int>(std::floor(x * density_[axis]));
  }

  [[nodiscard]] LOCKSTEP_HD int image_at(float z) const {
    return static_cast<int>(std::floor(z * static_cast<float>(grid_->box->reciprocal[2][2])));
  }

  /// Returns one component of a multiple of one of the box's vectors.
  [[nodiscard]] LOCKSTEP_HD float lean(int vector, int axis, int times) const {
    return static_cast<float>(times) * static_cast<float>(grid_->box->vectors[vector][axis]);
  }

  [[nodiscard]] LOCKSTEP_HD int first_row(int layer) const {
    return std::max(cell_at(1, low_[1] - lean(2, 1, layer) - grid_->reach),
                    run_.column / grid_->cells[0]);
  }

  [[nodiscard]] LOCKSTEP_HD int row_length() const {
    return cell_at(0, high_[0] - low_[0] + 2 * grid_->reach) + 2;
  }

  /// Returns the distance along an axis between a column and the shifted region.
  [[nodiscard]] LOCKSTEP_HD float gap(int axis, int cell, float shift) const {
    const float width = math::fast::reciprocal(density_[axis]);
    const float start = static_cast<float>(cell) * width + shift;
    const float apart = std::max(start - high_[axis], low_[axis] - start - width);
    return std::max(apart, 0.F);
  }

  [[nodiscard]] LOCKSTEP_HD FixedVector<Real> shifted_origin(
      const std::array<int, 3>& image) const {
    FixedVector<Real> origin = origin_;
    LOCKSTEP_UNROLL
    for (int vector = 0; vector < 3; ++vector) {
      LOCKSTEP_UNROLL
      for (int c = 0; c <= vector; ++c) {
        origin[c] -= static_cast<Fixed<Real>>(image[vector]) *
                     grid_->to_fixed(grid_->box->vectors[vector][c]);
      }
    }
    return origin;
  }

  const CellGrid<Real>* grid_;
  SlotRun run_;
  FixedVector<Real> origin_;
  Values<float, 3> low_{};
  Values<float, 3> high_{};
  Values<float, 3> density_{};  ///< The cells per nm along each axis.
};

/// Calls `visit(range)` for each range of a half shell, on one thread.
template <class Real, class Visit>
LOCKSTEP_HD void each_range(const HalfShell<Real>& shell, const Visit& visit) {
  for (int layer = shell.first_layer(); layer <= shell.last_layer(); ++layer) {
    for (int index = 0, ranges = shell.ranges(layer); index < ranges; ++index) {
      visit(shell.range(layer, index));
    }
  }
}

}  // namespace lockstep::md
