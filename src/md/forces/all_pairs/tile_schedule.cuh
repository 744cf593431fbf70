/// The GPU's schedule for a pass over all pairs. The kernel is bound by instruction issue, so its
/// shape serves to spend few instructions on moving data.
///
/// One warp sums one strip. Each group of eight lanes holds all 32 atoms of the row in registers,
/// four to a lane, and meets eight atoms of the column. The column atoms rotate through the group:
/// their inputs come from shared memory, and their sums follow by shuffles. Each load and shuffle
/// therefore serves four pairs.
#pragma once

#include <array>
#include <cstdint>
#include <tuple>

#include "lockstep/exec/cuda.cuh"
#include "md/forces/all_pairs/tiles.hpp"
#include "md/kernels/launch.cuh"

namespace lockstep::md {

using exec::kWholeWarp;
inline constexpr int kGroupLanes = 8;
inline constexpr int kLaneAtoms = kBlockAtoms / kGroupLanes;

/// A column's atoms in shared memory. The layout has 16 bytes for each atom in a line, which avoids
/// bank conflicts.
template <class AtomData>
class SharedColumn {
 public:
  __device__ __forceinline__ void set(int atom, const AtomData& values) {
    LOCKSTEP_UNROLL
    for (int k = 0; k < kValues; ++k) {
      chunks_[k / kChunkValues][atom].values[k % kChunkValues] = values[k];
    }
  }

  [[nodiscard]] __device__ __forceinline__ AtomData get(int atom) const {
    AtomData values;
    LOCKSTEP_UNROLL
    for (int k = 0; k < kValues; ++k) {
      values[k] = chunks_[k / kChunkValues][atom].values[k % kChunkValues];
    }
    return values;
  }

 private:
  static constexpr int kValues = std::tuple_size_v<AtomData>;
  static constexpr int kChunkValues = 16 / sizeof(typename AtomData::value_type);
  struct alignas(16) Chunk {
    std::array<typename AtomData::value_type, kChunkValues> values;
  };

  std::array<std::array<Chunk, kBlockAtoms>, (kValues + kChunkValues - 1) / kChunkValues> chunks_;
};

/// The shared memory of one warp.
template <class Pass>
struct WarpStorage {
  SharedColumn<typename Pass::AtomData> column;
  /// A tile's close pairs, each stored as 32 times its row atom plus its column atom.
  std::array<std::uint16_t, Pass::kHasExceptions ? 1 : kBlockAtoms * kBlockAtoms> close;
};

/// One warp's work on one strip.
template <class Pass>
class WarpStrip {
 public:
  using Real = typename Pass::Real;
  using AtomData = typename Pass::AtomData;
  using Sums = typename Pass::Sums;

  __device__ __forceinline__ WarpStrip(const TiledPass<Pass>& tiled, WarpStorage<Pass>& shared,
                                       int own)
      : grid_(tiled.grid),
        pass_(tiled.pass),
        shared_(shared),
        lane_(static_cast<int>(threadIdx.x)),
        strip_(grid_.strip(own)),
        origin_(pass_.positions[grid_.origin(strip_.row)]) {}

  __device__ __forceinline__ void run() {
    const int tiles = grid_.row_tiles(strip_.row);
    if (strip_.first_tile >= tiles) {
      return;
    }
    const AtomData own = load(strip_.row);
    AtomData column_data = load(grid_.column(strip_.row, strip_.first_tile));
    hold_row(own);
    for (int tile = strip_.first_tile;;) {
      add_tile(grid_.column(strip_.row, tile), column_data);
      tile += grid_.strips_per_row;
      if (tile >= tiles) {
        break;
      }
      column_data = load(grid_.column(strip_.row, tile));
    }
    commit_row();
  }

 private:
  static constexpr int kSums = std::tuple_size_v<Sums>;

  [[nodiscard]] __device__ __forceinline__ AtomData load(int block) const {
    return pass_.load(grid_.source(block * kBlockAtoms + lane_), origin_);
  }

  /// Returns the row atom that this lane holds in a slot. Slot 0 holds the lane's own atom.
  [[nodiscard]] __device__ __forceinline__ int row_atom(int slot) const {
    return lane_ ^ slot * kGroupLanes;
  }
  /// Returns the column atom that this lane meets in a turn.
  [[nodiscard]] __device__ __forceinline__ int column_atom(int turn) const {
    return (lane_ & ~(kGroupLanes - 1)) | ((lane_ + turn) & (kGroupLanes - 1));
  }

  /// Loads the row into registers, and finds the row's bounding box.
  __device__ __forceinline__ void hold_row(const AtomData& own) {
    shared_.column.set(lane_, own);
    __syncwarp();
    LOCKSTEP_UNROLL
    for (int slot = 0; slot < kLaneAtoms; ++slot) {
      row_[slot] = shared_.column.get(row_atom(slot));
    }
    LOCKSTEP_UNROLL
    for (int c = 0; c < 3; ++c) {
      Real low = fmin(fmin(row_[0][c], row_[1][c]), fmin(row_[2][c], row_[3][c]));
      Real high = fmax(fmax(row_[0][c], row_[1][c]), fmax(row_[2][c], row_[3][c]));
      LOCKSTEP_UNROLL
      for (int distance = 1; distance < kGroupLanes; distance *= 2) {
        low = fmin(low, __shfl_xor_sync(kWholeWarp, low, distance));
        high = fmax(high, __shfl_xor_sync(kWholeWarp, high, distance));
      }
      box_.low[c] = low;
      box_.high[c] = high;
    }
  }

  __device__ __forceinline__ void add_tile(int column, const AtomData& column_data) {
    const Real gap = box_.squared_gap(column_data);
    if (Pass::kHasCutoff && __all_sync(kWholeWarp, gap > pass_.thresholds.skip_squared) != 0) {
      return;
    }
    __syncwarp();
    shared_.column.set(lane_, column_data);
    __syncwarp();
    const TileMask* mask = Pass::kHasExceptions ? grid_.mask(strip_.row, column) : nullptr;
    Sums sums{};
    const bool is_plain =
        Pass::kHasFarTiles && mask == nullptr && grid_.is_full(strip_.row, column);
    if (is_plain && (Pass::kHasExceptions || is_far(gap))) {
      LOCKSTEP_UNROLL
      for (int turn = 0; turn < kGroupLanes; ++turn) {
        add_far(shared_.column.get(column_atom(turn)), sums);
        rotate_sums(sums);
      }
    } else {
      add_near(column, mask, is_plain, sums);
    }
    pass_.commit(column * kBlockAtoms + lane_, sums);
  }

  [[nodiscard]] __device__ __forceinline__ bool is_far(Real squared) const {
    return __all_sync(kWholeWarp, squared >= pass_.thresholds.far_squared) != 0;
  }

  /// Returns the smallest squared distance between a column atom and this lane's row atoms.
  [[nodiscard]] __device__ __forceinline__ Real nearest(const AtomData& column_data) const {
    Values<Real, kLaneAtoms> squares{};
    LOCKSTEP_UNROLL
    for (int slot = 0; slot < kLaneAtoms; ++slot) {
      squares[slot] = dot(separation(row_[slot], column_data), separation(row_[slot], column_data));
    }
    return fmin(fmin(squares[0], squares[1]), fmin(squares[2], squares[3]));
  }

  __device__ __forceinline__ void add_far(const AtomData& column_data, Sums& sums) {
    LOCKSTEP_UNROLL
    for (int slot = 0; slot < kLaneAtoms; ++slot) {
      pass_.template add<true>(row_[slot], column_data, {}, row_sums_[slot], sums);
    }
  }

  /// Adds a tile that may hold padding, exceptions or close pairs. Even in such a tile, many turns
  /// have only far pairs.
  __device__ __forceinline__ void add_near(int column, const TileMask* mask, bool is_plain,
                                           Sums& sums) {
    // Each of the three masks has a bit for each slot and each column atom of the group.
    std::uint32_t partners = 0;
    std::uint32_t excepted = 0;
    std::uint32_t close = 0;
    const int group = lane_ & ~(kGroupLanes - 1);
    LOCKSTEP_UNROLL
    for (int slot = 0; slot < kLaneAtoms; ++slot) {
      const auto pack = [&](std::uint32_t bits) {
        return (bits >> group & 0xffU) << slot * kGroupLanes;
      };
      partners |= pack(grid_.partners(strip_.row, column, row_atom(slot)));
      excepted |= mask != nullptr ? pack((*mask)[row_atom(slot)]) : 0;
    }
    LOCKSTEP_NO_UNROLL
    for (int turn = 0; turn < kGroupLanes; ++turn) {
      const AtomData column_data = shared_.column.get(column_atom(turn));
      if (!Pass::kHasExceptions && is_plain && is_far(nearest(column_data))) {
        add_far(column_data, sums);
      } else {
        LOCKSTEP_UNROLL
        for (int slot = 0; slot < kLaneAtoms; ++slot) {
          const std::uint32_t bit = 1U << slot * kGroupLanes
                                       << ((lane_ + turn) & (kGroupLanes - 1));
          const PairFlags pair{(partners & bit) != 0, (excepted & bit) != 0};
          close |= pass_.template add<false>(row_[slot], column_data, pair, row_sums_[slot], sums)
                       ? bit
                       : 0;
        }
      }
      rotate_sums(sums);
    }
    if (!Pass::kHasExceptions && __all_sync(kWholeWarp, close == 0) == 0) {
      add_close(column, close);
    }
  }

  /// Adds the close pairs, which need a logarithm. These few pairs crowd in some lanes, so a prefix
  /// sum first deals them out evenly over the warp.
  __device__ __forceinline__ void add_close(int column, std::uint32_t close) {
    int end = __popc(close);
    LOCKSTEP_UNROLL
    for (int distance = 1; distance < kBlockAtoms; distance *= 2) {
      const int before = __shfl_up_sync(kWholeWarp, end, distance);
      end += lane_ >= distance ? before : 0;
    }
    const int count = __shfl_sync(kWholeWarp, end, kBlockAtoms - 1);
    for (; close != 0; close &= close - 1) {
      const int bit = __ffs(close) - 1;
      shared_.close[--end] =
          static_cast<std::uint16_t>(row_atom(bit / kGroupLanes) * kBlockAtoms +
                                     (lane_ & ~(kGroupLanes - 1)) + bit % kGroupLanes);
    }
    __syncwarp();
    for (int i = lane_; i < count; i += kBlockAtoms) {
      const int pair = shared_.close[i];
      pass_.add_close(strip_.row * kBlockAtoms + pair / kBlockAtoms,
                      column * kBlockAtoms + pair % kBlockAtoms);
    }
    __syncwarp();
  }

  /// Passes the column sums to the next lane. After a whole round, each column atom's sums are back
  /// in that atom's own lane.
  __device__ __forceinline__ void rotate_sums(Sums& sums) const {
    LOCKSTEP_UNROLL
    for (int k = 0; k < kSums; ++k) {
      sums[k] = __shfl_sync(kWholeWarp, sums[k], column_atom(1));
    }
  }

  __device__ __forceinline__ void commit_row() const {
    Sums sums = row_sums_[0];
    LOCKSTEP_UNROLL
    for (int slot = 1; slot < kLaneAtoms; ++slot) {
      LOCKSTEP_UNROLL
      for (int k = 0; k < kSums; ++k) {
        sums[k] += __shfl_xor_sync(kWholeWarp, row_sums_[slot][k], slot * kGroupLanes);
      }
    }
    pass_.commit(strip_.row * kBlockAtoms + lane_, sums);
  }

  const TileGrid& grid_;
  const Pass& pass_;
  WarpStorage<Pass>& shared_;
  int lane_;
  TileGrid::Strip strip_;
  Vec3 origin_;
  BoundingBox<Real> box_{};
  std::array<AtomData, kLaneAtoms> row_{};
  std::array<Sums, kLaneAtoms> row_sums_{};
};

/// The warps of a block. Neighbouring strips are about equally slow, so a block loads the four
/// schedulers of a multiprocessor evenly.
inline constexpr int kStripWarps = 4;
/// The blocks that must fit on a multiprocessor at once, which limits a thread's registers.
template <class Pass>
inline constexpr int kMinStripBlocks = sizeof(typename Pass::Real) == sizeof(float) ? 4 : 3;

template <class Pass>
__global__ __launch_bounds__(kBlockAtoms* kStripWarps, kMinStripBlocks<Pass>) void run_strips(
    const __grid_constant__ TiledPass<Pass> tiled) {
  __shared__ std::array<WarpStorage<Pass>, kStripWarps> storage;
  const auto own = static_cast<int>(blockIdx.x * kStripWarps + threadIdx.y);
  wait_for_earlier_kernels();
  if (own < tiled.grid.own_strips()) {
    WarpStrip<Pass>(tiled, storage[threadIdx.y], own).run();
  }
}

template <class Pass>
void launch_pass(exec::Cuda launcher, const TiledPass<Pass>& tiled) {
  launch_dependent(launcher, run_strips<Pass>, exec::ceil_div(tiled.grid.own_strips(), kStripWarps),
                   dim3(kBlockAtoms, kStripWarps), tiled);
}

}  // namespace lockstep::md
