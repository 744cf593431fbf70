/// The GPU's schedule for a pass over all pairs. It is bound by instruction issue, so its shape
/// serves to spend few instructions on moving data.
///
/// A warp does a strip. Each group of eight lanes holds all 32 atoms of the row in registers, four
/// to a lane, and meets eight atoms of the column. These go round the group: their values come from
/// shared memory, and their sums follow by shuffles. So each load and shuffle serves four pairs.
#pragma once

#include "lockstep/exec/cuda.cuh"
#include "md/tiles.hpp"

namespace lockstep::md {

using exec::kWholeWarp;
inline constexpr int kGroupLanes = 8;
inline constexpr int kLaneAtoms = kBlockAtoms / kGroupLanes;

/// A column's atoms in shared memory, in rows of 16 bytes an atom, which no two lanes contend for.
template <class Words>
class SharedColumn {
 public:
  __device__ __forceinline__ void set(int atom, const Words& words) {
    LOCKSTEP_UNROLL
    for (int k = 0; k < kWords; ++k) {
      chunks_[k / kChunkWords][atom].words[k % kChunkWords] = words[k];
    }
  }

  [[nodiscard]] __device__ __forceinline__ Words get(int atom) const {
    Words words;
    LOCKSTEP_UNROLL
    for (int k = 0; k < kWords; ++k) {
      words[k] = chunks_[k / kChunkWords][atom].words[k % kChunkWords];
    }
    return words;
  }

 private:
  static constexpr int kWords = std::tuple_size_v<Words>;
  static constexpr int kChunkWords = 16 / sizeof(typename Words::value_type);
  struct alignas(16) Chunk {
    std::array<typename Words::value_type, kChunkWords> words;
  };

  std::array<std::array<Chunk, kBlockAtoms>, (kWords + kChunkWords - 1) / kChunkWords> chunks_;
};

/// What one warp keeps in shared memory.
template <class Pass>
struct WarpSpace {
  SharedColumn<typename Pass::Words> column;
  /// A tile's close pairs, each as 32 times its atom in the row plus that in the column.
  std::array<std::uint16_t, Pass::kHasExceptions ? 1 : kBlockAtoms * kBlockAtoms> close;
};

template <class Pass>
class WarpStrip {
 public:
  using Real = typename Pass::Real;
  using Words = typename Pass::Words;
  using Sums = typename Pass::Sums;

  __device__ __forceinline__ WarpStrip(const Strips<Pass>& strips, WarpSpace<Pass>& shared, int own)
      : grid_(strips.grid),
        pass_(strips.pass),
        shared_(shared),
        lane_(static_cast<int>(threadIdx.x)),
        strip_(grid_.strip(own)),
        origin_(pass_.positions[grid_.origin(strip_.row)]) {}

  __device__ __forceinline__ void run() {
    const int tiles = grid_.row_tiles(strip_.row);
    if (strip_.first_tile >= tiles) {
      return;
    }
    const Words own = load(strip_.row);
    Words other = load(grid_.column(strip_.row, strip_.first_tile));
    hold_row(own);
    for (int tile = strip_.first_tile;;) {
      add_tile(grid_.column(strip_.row, tile), other);
      tile += grid_.strips_per_row;
      if (tile >= tiles) {
        break;
      }
      other = load(grid_.column(strip_.row, tile));
    }
    commit_row();
  }

 private:
  static constexpr int kSums = std::tuple_size_v<Sums>;

  [[nodiscard]] __device__ __forceinline__ Words load(int block) const {
    return pass_.load(grid_.source(block * kBlockAtoms + lane_), origin_);
  }

  /// Which of the row's atoms a lane holds in a slot. Slot 0 is the lane's own.
  [[nodiscard]] __device__ __forceinline__ int row_atom(int slot) const {
    return lane_ ^ slot * kGroupLanes;
  }
  /// Which of the column's atoms it meets in a turn.
  [[nodiscard]] __device__ __forceinline__ int column_atom(int turn) const {
    return (lane_ & ~(kGroupLanes - 1)) | ((lane_ + turn) & (kGroupLanes - 1));
  }

  __device__ __forceinline__ void hold_row(const Words& own) {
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

  __device__ __forceinline__ void add_tile(int column, const Words& other) {
    const Real gap = box_.squared_gap(other);
    if (Pass::kHasCutoff && __all_sync(kWholeWarp, gap > pass_.reach.none) != 0) {
      return;
    }
    __syncwarp();
    shared_.column.set(lane_, other);
    __syncwarp();
    const TileMask* mask = Pass::kHasExceptions ? grid_.mask(strip_.row, column) : nullptr;
    Sums sums{};
    const bool is_plain =
        Pass::kHasFarTiles && mask == nullptr && grid_.is_full(strip_.row, column);
    if (is_plain && (Pass::kHasExceptions || is_far(gap))) {
      LOCKSTEP_UNROLL
      for (int turn = 0; turn < kGroupLanes; ++turn) {
        add_far(shared_.column.get(column_atom(turn)), sums);
        pass_on(sums);
      }
    } else {
      add_near(column, mask, is_plain, sums);
    }
    pass_.commit(column * kBlockAtoms + lane_, sums);
  }

  [[nodiscard]] __device__ __forceinline__ bool is_far(Real squared) const {
    return __all_sync(kWholeWarp, squared >= pass_.reach.far) != 0;
  }

  /// The least squared distance from the lane's atoms of the row.
  [[nodiscard]] __device__ __forceinline__ Real nearest(const Words& other) const {
    Values<Real, kLaneAtoms> squares{};
    LOCKSTEP_UNROLL
    for (int slot = 0; slot < kLaneAtoms; ++slot) {
      squares[slot] = dot(separation(row_[slot], other), separation(row_[slot], other));
    }
    return fmin(fmin(squares[0], squares[1]), fmin(squares[2], squares[3]));
  }

  __device__ __forceinline__ void add_far(const Words& other, Sums& sums) {
    LOCKSTEP_UNROLL
    for (int slot = 0; slot < kLaneAtoms; ++slot) {
      pass_.template add<true>(row_[slot], other, {}, row_sums_[slot], sums);
    }
  }

  /// Where blocks are near, many turns still have only far pairs.
  __device__ __forceinline__ void add_near(int column, const TileMask* mask, bool is_plain,
                                           Sums& sums) {
    std::uint32_t partners = 0;  // Each of these has a bit for each slot and atom of the group.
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
      const Words other = shared_.column.get(column_atom(turn));
      if (!Pass::kHasExceptions && is_plain && is_far(nearest(other))) {
        add_far(other, sums);
      } else {
        LOCKSTEP_UNROLL
        for (int slot = 0; slot < kLaneAtoms; ++slot) {
          const std::uint32_t bit = 1U << slot * kGroupLanes
                                       << ((lane_ + turn) & (kGroupLanes - 1));
          const Pairing pair{(partners & bit) != 0, (excepted & bit) != 0};
          close |=
              pass_.template add<false>(row_[slot], other, pair, row_sums_[slot], sums) ? bit : 0;
        }
      }
      pass_on(sums);
    }
    if (!Pass::kHasExceptions && __all_sync(kWholeWarp, close == 0) == 0) {
      add_close(column, close);
    }
  }

  /// The few pairs that need a logarithm crowd in some lanes, so they are dealt out afresh.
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

  /// After a whole round, each column atom's sums are in its own lane.
  __device__ __forceinline__ void pass_on(Sums& sums) const {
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
  WarpSpace<Pass>& shared_;
  int lane_;
  TileGrid::Strip strip_;
  Vec origin_;
  Box<Real> box_{};
  std::array<Words, kLaneAtoms> row_{};
  std::array<Sums, kLaneAtoms> row_sums_{};
};

}  // namespace lockstep::md
