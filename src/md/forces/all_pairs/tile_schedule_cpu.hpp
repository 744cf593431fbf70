/// The CPU's schedule for a pass over all pairs. One thread sums one strip. The 32 atoms of a
/// tile's row fill the vector lanes, and meet one atom of the column at a time.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>

#include "md/forces/all_pairs/tiles.hpp"
#include "md/kernels/launch_cpu.hpp"

namespace lockstep::md {

/// One array of values for each atom of a block, stored as a structure of arrays.
template <class Array>
struct BlockArrays {
  static constexpr std::size_t kSize = std::tuple_size_v<Array>;
  std::array<std::array<typename Array::value_type, kBlockAtoms>, kSize> values;

  [[nodiscard]] Array get(int lane) const {
    Array array;
    LOCKSTEP_UNROLL
    for (std::size_t k = 0; k < kSize; ++k) {
      array[k] = values[k][lane];
    }
    return array;
  }

  void set(int lane, const Array& array) {
    LOCKSTEP_UNROLL
    for (std::size_t k = 0; k < kSize; ++k) {
      values[k][lane] = array[k];
    }
  }

  /// Returns the sums over the lanes, added pairwise in a fixed order.
  Array sum_lanes() {
    LOCKSTEP_UNROLL
    for (auto& row : values) {
      LOCKSTEP_UNROLL
      for (int half = kBlockAtoms / 2; half > 0; half /= 2) {
        for (int lane = 0; lane < half; ++lane) {
          row[lane] += row[lane + half];
        }
      }
    }
    return get(0);
  }
};

/// One thread's work on one strip.
template <class Pass>
class HostStrip {
 public:
  HostStrip(const TiledPass<Pass>& tiled, int own)
      : grid_(tiled.grid),
        pass_(tiled.pass),
        strip_(grid_.strip(own)),
        origin_(pass_.positions[grid_.origin(strip_.row)]) {
    for (int i = 0; i < kBlockAtoms; ++i) {
      row_.set(i, load(strip_.row, i));
    }
    for (int c = 0; c < 3; ++c) {
      box_.low[c] = std::ranges::min(row_.values[c]);
      box_.high[c] = std::ranges::max(row_.values[c]);
    }
  }

  void run() {
    for (int tile = strip_.first_tile; tile < grid_.row_tiles(strip_.row);
         tile += grid_.strips_per_row) {
      add_tile(grid_.column(strip_.row, tile));
    }
    for (int i = 0; i < kBlockAtoms; ++i) {
      pass_.commit(strip_.row * kBlockAtoms + i, row_sums_.get(i));
    }
  }

 private:
  using Real = typename Pass::Real;
  using AtomData = typename Pass::AtomData;
  using Sums = typename Pass::Sums;
  /// A flag is as wide as a value, so that flags and values share one vector loop.
  using Flags =
      std::array<std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>, kBlockAtoms>;

  [[nodiscard]] AtomData load(int block, int i) const {
    return pass_.load(grid_.source(block * kBlockAtoms + i), origin_);
  }

  void add_tile(int column) {
    const TileMask* mask = Pass::kHasExceptions ? grid_.mask(strip_.row, column) : nullptr;
    const bool is_plain =
        Pass::kHasFarTiles && mask == nullptr && grid_.is_full(strip_.row, column);
    for (int i = 0; i < kBlockAtoms; ++i) {
      partners_[i] = grid_.partners(strip_.row, column, i);
      excepted_[i] = mask != nullptr ? (*mask)[i] : 0;
    }
    for (int j = 0; j < kBlockAtoms && column * kBlockAtoms + j < grid_.atoms; ++j) {
      const AtomData column_data = load(column, j);
      const Real gap = box_.squared_gap(column_data);
      if (Pass::kHasCutoff && gap > pass_.thresholds.skip_squared) {
        continue;
      }
      if (is_plain && gap >= pass_.thresholds.far_squared) {
        add_atom<true>(column, j, column_data);
      } else {
        add_atom<false>(column, j, column_data);
      }
    }
  }

  template <bool kFar>
  void add_atom(int column, int j, const AtomData& column_data) {
    BlockArrays<Sums> parts;
    Flags close;
    const typename Flags::value_type bit = std::uint32_t{1} << j;
    LOCKSTEP_NO_UNROLL
    for (int i = 0; i < kBlockAtoms; ++i) {
      const PairFlags pair =
          kFar ? PairFlags{} : PairFlags{(partners_[i] & bit) != 0, (excepted_[i] & bit) != 0};
      Sums on_row = row_sums_.get(i);
      Sums on_column{};
      close[i] =
          pass_.template add<kFar>(row_.get(i), column_data, pair, on_row, on_column) ? 1 : 0;
      row_sums_.set(i, on_row);
      parts.set(i, on_column);
    }
    pass_.commit(column * kBlockAtoms + j, parts.sum_lanes());
    for (int i = 0; !kFar && i < kBlockAtoms; ++i) {
      if (close[i] != 0) {
        pass_.add_close(strip_.row * kBlockAtoms + i, column * kBlockAtoms + j);
      }
    }
  }

  TileGrid grid_;
  Pass pass_;
  TileGrid::Strip strip_;
  Vec3 origin_;
  BoundingBox<Real> box_{};
  BlockArrays<AtomData> row_{};
  BlockArrays<Sums> row_sums_{};
  Flags partners_{};
  Flags excepted_{};
};

template <class Pass>
void launch_pass(exec::OpenMp launcher, const TiledPass<Pass>& tiled) {
  constexpr int kStripsPerGrain = 16;
  run_on_threads(launcher, tiled.grid.own_strips(), kStripsPerGrain,
                 [&](int own) { HostStrip(tiled, own).run(); });
}

}  // namespace lockstep::md
