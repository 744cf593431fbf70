/// The GPU kernel that looks up the rows of shorter columns in the bitmap of a longer one, which a
/// thread block keeps in shared memory.
#pragma once

#include "lockstep/sparse/kernels/row_bitmap.hpp"
#include "lockstep/sparse/kernels/warp.cuh"

namespace lockstep::sparse::detail {

/// A group's longer column with its bitmap. If `Copied`, the column is in shared memory too, with a
/// value for every entry even if it is iso-valued.
template <class S, class Row, bool Copied>
struct LookupTarget {
  using Value = typename S::Value;

  ColumnPair<S, Row> columns;
  RowBitmap<Row> bitmap;

  /// Whether the longer column has the row. If so, `term` is its product with `value`.
  __device__ __forceinline__ bool find_term(Row row, Value value, Value& term) const {
    auto guess = bitmap.guess(row);
    if (!bitmap.confirm(row, guess)) {
      return false;
    }
    term = columns.term(
        value, Copied ? columns.longer.values[guess.offset] : columns.longer.value(guess.offset));
    return true;
  }
};

/// The block's warps take the group's dot products in turn. Each lane loads the extents of one dot
/// product and stores its result.
template <class S, class Row, bool Copied>
__device__ __forceinline__ void look_up_entries(const BucketedDots& dots, Offset begin, Offset end,
                                                LookupTarget<S, Row, Copied> target,
                                                Stage<S>& stage) {
  using Shorter = Column<Row, typename S::Value>;
  const OperandView operand = target.columns.a_is_longer ? dots.b : dots.a;
  const int lane = static_cast<int>(threadIdx.x % kLanes);
  for (Offset first = begin + threadIdx.x / kLanes; first < end; first += blockDim.x) {
    const Offset n = first + lane * (blockDim.x / kLanes);
    const DotExtents extents = n < end ? dots.extents[dots.order[n]] : DotExtents{};
    const Offset start = target.columns.a_is_longer ? extents.b_start : extents.a_start;
    const Offset length = extents.shorter();
    const bool is_sequential = suits_one_thread(length, target.columns.longer.length);
    target.columns.shorter = Shorter::in(operand, start, is_sequential ? length : 0);
    Accumulator<S> own = look_up_sequentially(target.columns, target.bitmap);
    for (unsigned rest = __ballot_sync(kWholeWarp, !is_sequential); rest != 0;) {
      const int owner = 31 - __clz(rest);
      rest ^= 1U << owner;
      const Accumulator<S> sum = stream_past(
          target, Shorter::in(operand, from_lane(start, owner), from_lane(length, owner)), stage);
      if (lane == owner) {
        own = sum;
      }
    }
    if (n < end) {
      own.store(dots, dots.order[n]);
    }
  }
}

inline constexpr int kMaxLookupThreads = 1024;

/// The shared memory of a block's stages, which come before its bitmap.
template <class S>
LOCKSTEP_HD Offset stage_bytes(Offset threads) {
  return kNeedsOrder<S> ? threads / kLanes * sizeof(Stage<S>) : 0;
}

/// One thread block computes each group. The kernel is bound by streaming the shorter columns from
/// memory, or by the integer pipe where there are no values: a row then costs one step, at about 25
/// instructions for a warp.
template <class S, class Row>
__global__ __launch_bounds__(kMaxLookupThreads,
                             !kReadsValues<S> && sizeof(Row) == 4
                                 ? 2
                                 : 1) void look_up(const __grid_constant__ BucketedDots dots,
                                                   Offset first_group, Offset shared_bytes) {
  using Value = typename S::Value;
  // NOLINTNEXTLINE(*-avoid-c-arrays,*-non-const-global-variables): CUDA has no other form.
  extern __shared__ __align__(16) std::uint64_t all_shared[];
  Stage<S>& stage = reinterpret_cast<Stage<S>*>(all_shared)[threadIdx.x / kLanes];
  std::uint64_t* shared = all_shared + stage_bytes<S>(blockDim.x) / 8;

  const Offset begin = dots.groups[first_group + blockIdx.x];
  const Offset end = dots.groups[first_group + blockIdx.x + 1];
  ColumnPair<S, Row> columns(dots, dots.extents[dots.order[begin]]);
  const auto longer = columns.longer;

  // The longer column is copied to shared memory if that leaves at least a quarter for the bitmap.
  const std::uint64_t row_words = (std::uint64_t{longer.length} * sizeof(Row) + 7) / 8;
  const std::uint64_t value_words =
      kReadsValues<S> ? (std::uint64_t{longer.length} * sizeof(Value) + 7) / 8 : 0;
  const Offset capacity = (shared_bytes - stage_bytes<S>(blockDim.x)) / 8;
  const bool copied = row_words + value_words <= capacity - capacity / 4;
  const Offset bitmap_words =
      capacity - (copied ? static_cast<Offset>(row_words + value_words) : 0);
  auto* cells = reinterpret_cast<std::uint32_t*>(shared);
  auto* rows = reinterpret_cast<Row*>(shared + bitmap_words);
  auto* values = reinterpret_cast<Value*>(shared + bitmap_words + row_words);
  const RowBitmap<Row> bitmap(longer.rows, longer.length, cells,
                              cells_for(longer.length, 2 * bitmap_words));
  for (Offset cell = threadIdx.x; cell < bitmap.cells(); cell += blockDim.x) {
    cells[cell] = 0;
  }
  __syncthreads();
  for (Offset p = threadIdx.x; p < longer.length; p += blockDim.x) {
    bitmap.insert(p);
    if (copied) {
      rows[p] = longer.rows[p];
      if (kReadsValues<S>) {
        values[p] = longer.value(p);
      }
    }
  }
  __syncthreads();
  if (copied) {
    columns.longer.values = values;
    look_up_entries(dots, begin, end, LookupTarget<S, Row, true>{columns, bitmap.on_copy(rows)},
                    stage);
  } else {
    look_up_entries(dots, begin, end, LookupTarget<S, Row, false>{columns, bitmap}, stage);
  }
}

}  // namespace lockstep::sparse::detail
