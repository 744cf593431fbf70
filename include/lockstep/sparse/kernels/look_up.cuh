/// The GPU kernel that looks rows up in a long column, whose table a block shares.
#pragma once

#include "lockstep/sparse/kernels/row_table.hpp"
#include "lockstep/sparse/kernels/warp.cuh"

namespace lockstep::sparse::detail {

/// What a block looks rows up in. A copy in shared memory has all its values, even iso ones.
template <class S, class Index, bool Copied>
struct Target {
  using Value = typename S::Value;

  Sides<S, Index> sides;
  RowTable<Index> table;

  __device__ __forceinline__ void look_up(Index row, Value value, Sum<S>& sum) const {
    if (auto guess = table.guess(row); table.confirm(row, guess)) {
      sum.add(sides.term(
          value, Copied ? sides.longer.values[guess.place] : sides.longer.value(guess.place)));
    }
  }
};

/// A warp streams the shorter column past the table, with several loads in flight.
template <class S, class Index, bool Copied>
__device__ __forceinline__ Sum<S> look_up_in_warp(const Target<S, Index, Copied>& target,
                                                  const Column<Index, typename S::Value>& shorter,
                                                  int lane) {
  constexpr int kLoads = kReadsValues<S> && sizeof(Index) + sizeof(typename S::Value) <= 8 ? 8 : 4;
  Sum<S> sum;
  const Index* next_row = shorter.rows + lane;
  const bool has_values = kReadsValues<S> && shorter.values != nullptr;
  const auto* next_value = shorter.values + lane;
  int left = static_cast<int>(shorter.length);
  LOCKSTEP_NO_UNROLL
  for (; left > 0; left -= kLoads * kWarp) {
    std::array<Index, kLoads> rows;
    std::array<typename S::Value, kLoads> values;
    LOCKSTEP_UNROLL
    for (int i = 0; i < kLoads; ++i) {
      const bool inside = i * kWarp < left - lane;
      rows[i] = inside ? __ldg(&next_row[std::ptrdiff_t{i} * kWarp]) : RowTable<Index>::kNoRow;
      values[i] = inside && has_values ? next_value[std::ptrdiff_t{i} * kWarp] : shorter.iso;
    }
    next_row += std::ptrdiff_t{kLoads} * kWarp;
    next_value += std::ptrdiff_t{kLoads} * kWarp;
    LOCKSTEP_UNROLL
    for (int i = 0; i < kLoads; ++i) {
      if (i > 0 && i * kWarp >= left) {
        break;
      }
      target.look_up(rows[i], values[i], sum);
      if (warp_is_done(sum)) {
        return warp_total(sum);
      }
    }
  }
  return warp_total(sum);
}

/// The block's warps take the task's entries in turn. Each lane sees to one entry's job and result.
template <class S, class Index, bool Copied>
__device__ __forceinline__ void look_up_entries(const Batch& batch, Offset begin, Offset end,
                                                Target<S, Index, Copied> target) {
  using Shorter = Column<Index, typename S::Value>;
  const Operand operand = target.sides.a_is_longer ? batch.b : batch.a;
  const int lane = static_cast<int>(threadIdx.x % kLanes);
  for (Offset first = begin + threadIdx.x / kLanes; first < end; first += blockDim.x) {
    const Offset n = first + lane * (blockDim.x / kLanes);
    const Job job = n < end ? batch.jobs[batch.order[n]] : Job{};
    const Offset start = target.sides.a_is_longer ? job.b_start : job.a_start;
    const Offset length = job.shorter();
    const bool alone = in_sequence(length, target.sides.longer.length);
    target.sides.shorter = Shorter::in(operand, start, alone ? length : 0);
    Sum<S> own = look_up_few(target.sides, target.table);
    for (unsigned rest = __ballot_sync(kWholeWarp, !alone); rest != 0;) {
      const int owner = 31 - __clz(rest);
      rest ^= 1U << owner;
      const Sum<S> sum = look_up_in_warp(target,
                                         Shorter::in(operand, __shfl_sync(kWholeWarp, start, owner),
                                                     __shfl_sync(kWholeWarp, length, owner)),
                                         lane);
      if (lane == owner) {
        own = sum;
      }
    }
    if (n < end) {
      own.store(batch, batch.order[n]);
    }
  }
}

inline constexpr int kMaxLookUpThreads = 1024;

/// A block for each task. Streaming the shorter columns from memory bounds it, or the integer pipe
/// where there are no values: a row then costs one step, at about 25 instructions for a warp.
template <class S, class Index>
__global__ __launch_bounds__(kMaxLookUpThreads,
                             !kReadsValues<S> && sizeof(Index) == 4
                                 ? 2
                                 : 1) void look_up(const __grid_constant__ Batch batch,
                                                   Offset first_task, Offset shared_bytes) {
  using Value = typename S::Value;
  // NOLINTNEXTLINE(*-avoid-c-arrays,*-non-const-global-variables): CUDA has no other form.
  extern __shared__ std::uint64_t shared[];

  const Offset begin = batch.tasks[first_task + blockIdx.x];
  const Offset end = batch.tasks[first_task + blockIdx.x + 1];
  Sides<S, Index> sides(batch, batch.jobs[batch.order[begin]]);
  const auto longer = sides.longer;

  // The column itself joins the table in shared memory, if that leaves the table a quarter.
  const std::uint64_t row_words = (std::uint64_t{longer.length} * sizeof(Index) + 7) / 8;
  const std::uint64_t value_words =
      kReadsValues<S> ? (std::uint64_t{longer.length} * sizeof(Value) + 7) / 8 : 0;
  const Offset room = shared_bytes / 8;
  const bool copied = row_words + value_words <= room - room / 4;
  const Offset table_words = room - (copied ? static_cast<Offset>(row_words + value_words) : 0);
  auto* cells = reinterpret_cast<std::uint32_t*>(shared);
  auto* rows = reinterpret_cast<Index*>(shared + table_words);
  auto* values = reinterpret_cast<Value*>(shared + table_words + row_words);
  const RowTable<Index> table(longer.rows, longer.length, cells,
                              cells_for(longer.length, 2 * table_words));
  for (Offset cell = threadIdx.x; cell < table.cells(); cell += blockDim.x) {
    cells[cell] = 0;
  }
  __syncthreads();
  for (Offset p = threadIdx.x; p < longer.length; p += blockDim.x) {
    table.enter(p);
    if (copied) {
      rows[p] = longer.rows[p];
      if (kReadsValues<S>) {
        values[p] = longer.value(p);
      }
    }
  }
  __syncthreads();
  if (copied) {
    sides.longer.values = values;
    look_up_entries(batch, begin, end, Target<S, Index, true>{sides, table.on_copy(rows)});
  } else {
    look_up_entries(batch, begin, end, Target<S, Index, false>{sides, table});
  }
}

}  // namespace lockstep::sparse::detail
