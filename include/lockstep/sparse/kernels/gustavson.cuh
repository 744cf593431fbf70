/// The numeric pass of Gustavson's method on the GPU, and the walk along A's columns that it shares
/// with the symbolic pass.
#pragma once

#include "lockstep/sparse/kernels/gustavson.hpp"
#include "lockstep/sparse/kernels/row_bitmap.hpp"
#include "lockstep/sparse/kernels/warp.cuh"

namespace lockstep::sparse::detail {

/// The least power of two that is at least a positive number.
__device__ __forceinline__ Offset power_of_two_from(Offset least) {
  return 1U << (32 - __clz(least - 1));
}

/// The part of a column whose rows lie from `low` to `high`. The two binary searches run in step,
/// so that they share their waits.
__device__ __forceinline__ Segment rows_between(const Offset* rows, Segment column, Offset low,
                                                Offset high) {
  Segment found{column.begin, column.begin};
  for (Offset left = column.end - column.begin; left > 0; left /= 2) {
    const Offset half = (left + 1) / 2;
    found.begin += rows[found.begin + half - 1] < low ? half : 0;
    found.end += rows[found.end + half - 1] <= high ? half : 0;
  }
  return found;
}

/// The loads that a warp has in flight while it walks along A's columns.
inline constexpr int kWalkLoads = 4;

/// Each of the loads takes up to 32 consecutive entries of one lane's segment.
struct WalkStep {
  std::array<Offset, kWalkLoads> entries;  ///< This lane's, or `kNotFound`.
  std::array<int, kWalkLoads> owners;      ///< The lanes whose segments they are.

  [[nodiscard]] __device__ __forceinline__ std::array<Offset, kWalkLoads> rows(
      const OperandPatterns& patterns) const {
    std::array<Offset, kWalkLoads> found;
    LOCKSTEP_UNROLL
    for (int i = 0; i < kWalkLoads; ++i) {
      found[i] = entries[i] != kNotFound ? __ldg(patterns.a_rows + entries[i]) : kNotFound;
    }
    return found;
  }
};

/// The warp walks along its lanes' segments in the lanes' order, while `visit(step)` returns true.
template <class Visit>
__device__ __forceinline__ void walk(Segment own, const Visit& visit) {
  unsigned rest = __ballot_sync(kWholeWarp, own.begin < own.end);
  Segment current{0, 0};
  int owner = 0;
  for (bool goes_on = true; goes_on && (rest != 0 || current.begin < current.end);) {
    WalkStep step;
    LOCKSTEP_UNROLL
    for (int i = 0; i < kWalkLoads; ++i) {
      if (current.begin >= current.end && rest != 0) {
        owner = __ffs(rest) - 1;
        rest &= rest - 1;
        current = {from_lane(own.begin, owner), from_lane(own.end, owner)};
      }
      const Offset entry = current.begin + own_lane();
      step.entries[i] = entry < current.end ? entry : kNotFound;
      step.owners[i] = owner;
      current.begin += kLanes;
    }
    goes_on = visit(step);
  }
}

/// A tile of C in shared memory.
template <class Value>
struct SharedTile {
  std::array<Value, kTileEntries> values;
  std::array<Offset, kTileEntries> rows;  ///< Or the cells of their bitmap, if it can be exact.
  std::array<std::uint8_t, kTileEntries> absent;
};

/// Finds rows in a tile: by a bitmap if the tile is dense enough for each row to have a bit, and
/// otherwise by a binary search without branches.
class TileIndex {
 public:
  __device__ __forceinline__ TileIndex(const Offset* rows, Offset size, Offset* shared)
      : bitmap_(rows, size, shared, kTileEntries),
        shared_(shared),
        first_half_(power_of_two_from(size) / 2) {
    const Offset used = bitmap_.is_exact() ? bitmap_.cells() : power_of_two_from(size);
    for (Offset p = own_lane(); p < used; p += kLanes) {
      shared[p] = bitmap_.is_exact() ? 0 : rows[min_offset(p, size - 1)];
    }
    __syncwarp();
    for (Offset p = own_lane(); bitmap_.is_exact() && p < size; p += kLanes) {
      bitmap_.insert(p);
    }
  }

  /// Replaces each row by its offset in the tile, or by `kNotFound`.
  __device__ __forceinline__ void find(std::array<Offset, kWalkLoads>& rows) const {
    if (bitmap_.is_exact()) {
      LOCKSTEP_UNROLL
      for (Offset& row : rows) {
        const auto guess = bitmap_.guess(row);
        row = guess.possible ? guess.offset : kNotFound;
      }
      return;
    }
    std::array<Offset, kWalkLoads> offsets{};
    for (Offset half = first_half_; half > 0; half /= 2) {
      LOCKSTEP_UNROLL
      for (int i = 0; i < kWalkLoads; ++i) {
        offsets[i] += shared_[offsets[i] + half - 1] < rows[i] ? half : 0;
      }
    }
    LOCKSTEP_UNROLL
    for (int i = 0; i < kWalkLoads; ++i) {
      rows[i] = shared_[offsets[i]] == rows[i] ? offsets[i] : kNotFound;
    }
  }

 private:
  RowBitmap<Offset> bitmap_;
  const Offset* shared_;
  Offset first_half_;
};

/// Adds to a tile the terms of the lanes' segments of A, each times its lane's value of B.
template <class S>
__device__ __forceinline__ void add_terms(const NumericPass& pass, const TileIndex& index,
                                          Segment segment, typename S::Value b,
                                          SharedTile<typename S::Value>& tile) {
  using Value = typename S::Value;
  const auto a = Column<Offset, Value>::in(pass.a, 0, 0);
  walk(segment, [&](const WalkStep& step) {
    std::array<Offset, kWalkLoads> offsets = step.rows(pass.patterns);
    std::array<Value, kWalkLoads> values;
    LOCKSTEP_UNROLL
    for (int i = 0; i < kWalkLoads; ++i) {
      values[i] = step.entries[i] != kNotFound ? a.value(step.entries[i]) : a.iso;
    }
    index.find(offsets);
    LOCKSTEP_UNROLL
    for (int i = 0; i < kWalkLoads; ++i) {
      const Value term = S::multiply(values[i], from_lane(b, step.owners[i]));
      if (const Offset p = offsets[i]; p != kNotFound) {
        tile.values[p] = S::add(tile.values[p], term);
        if (pass.absent != nullptr) {
          tile.absent[p] = 0;
        }
      }
      __syncwarp();
    }
    return true;
  });
}

inline constexpr Offset kTileWarps = 4;

/// A warp computes each tile, and takes A's columns one after another. No two of a column's rows
/// are equal, so the sums need no atomics and have one order. The kernel is bound by shared memory,
/// and for a column of many tiles by the searches for each tile's part of A.
template <class S>
__global__ __launch_bounds__(kTileWarps* kLanes) void multiply_tiles(
    const __grid_constant__ NumericPass pass) {
  using Value = typename S::Value;
  __shared__ std::array<SharedTile<Value>, kTileWarps> tiles;

  const Offset number = blockIdx.x * kTileWarps + threadIdx.x / kLanes;
  if (number >= pass.tile_count) {
    return;
  }
  SharedTile<Value>& tile = tiles[threadIdx.x / kLanes];
  const ColumnTile extent = pass.tiles[number];
  const Offset size = extent.c.end - extent.c.begin;
  const Offset* rows = pass.c_rows + extent.c.begin;
  const TileIndex index(rows, size, tile.rows.data());
  for (Offset p = own_lane(); p < size; p += kLanes) {
    tile.values[p] = S::identity();
    tile.absent[p] = 1;
  }
  __syncwarp();

  const auto b = Column<Offset, Value>::in(pass.b, 0, 0);
  const Offset b_length = extent.b.end - extent.b.begin;
  for (Offset first = 0; first < b_length; first += kLanes) {
    Segment segment{0, 0};
    Value factor = b.iso;
    if (first + own_lane() < b_length) {
      const Offset entry = nth_entry<S>(extent.b, first + own_lane());
      segment = pass.patterns.a_column(entry);
      factor = b.value(entry);
    }
    // A column's tiles are at least half full, so a smaller one is a whole column.
    if (size >= kTileEntries / 2 || segment.end - segment.begin > kTileEntries / 2) {
      segment = rows_between(pass.patterns.a_rows, segment, rows[0], rows[size - 1]);
    }
    add_terms<S>(pass, index, segment, factor, tile);
  }

  for (Offset p = own_lane(); p < size; p += kLanes) {
    static_cast<Value*>(pass.values)[extent.c.begin + p] = tile.values[p];
    if (pass.absent != nullptr) {
      pass.absent[extent.c.begin + p] = tile.absent[p];
    }
  }
}

template <class S>
void numeric_pass_on_gpu(exec::Device& device, const NumericPass& pass) {
  multiply_tiles<S><<<(pass.tile_count - 1) / kTileWarps + 1, kTileWarps * kLanes, 0,
                      exec::Cuda{&device}.queue(exec::Stream::compute)>>>(pass);
  exec::check_launch();
}

}  // namespace lockstep::sparse::detail
