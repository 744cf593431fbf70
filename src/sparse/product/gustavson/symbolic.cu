/// The symbolic pass on the GPU. Columns fall into two buckets by their terms and rows. A warp puts
/// the rows of a small column into a hash table, and a block those of a large one into a bitmap.
/// Both are in shared memory, whose atomics bound the kernels.
#include <algorithm>
#include <array>

#include "lockstep/sparse/kernels/gustavson.cuh"
#include "sparse/matrix/primitives.hpp"
#include "sparse/product/gustavson/symbolic.hpp"

namespace lockstep::sparse {
namespace {

using detail::kLanes;
using detail::kNotFound;
using detail::kWalkLoads;
using detail::own_lane;
using detail::power_of_two_from;
using detail::Segment;
using exec::kWholeWarp;

constexpr Offset kHashWarps = 4;
constexpr Offset kMaxHashCells = 1024;
constexpr Offset kMaxHashedRows = kMaxHashCells / 2;
static_assert(kMaxHashedRows + kWalkLoads * kLanes < kMaxHashCells, "a table must never fill");

constexpr Offset kBitmapWarps = 8;
/// A bitmap covers a window of this many rows at a time.
constexpr Offset kWindowRows = 1 << 18;
constexpr Offset kWordRows = 32;

/// Whether to try a hash table. A bitmap of several windows costs more, so more is then tried.
__device__ bool may_be_small(const SymbolicPass& pass, Offset column) {
  constexpr Index kMaxTerms = Index{4} * kMaxHashedRows;
  return pass.terms(column) <= (pass.patterns.row_count > kWindowRows ? 8 : 1) * kMaxTerms;
}

/// A warp's hash table of rows, with linear probing.
struct RowTable {
  Offset* cells;
  Offset size;  ///< A power of two.

  /// Returns whether the row is new.
  [[nodiscard]] __device__ __forceinline__ bool insert(Offset row) const {
    constexpr Offset kGoldenRatio = 0x9e3779b9;
    for (Offset cell = __umulhi(row * kGoldenRatio, size);; cell = (cell + 1) & (size - 1)) {
      Offset held = static_cast<volatile Offset*>(cells)[cell];
      if (held == kNotFound) {
        held = atomicCAS(&cells[cell], kNotFound, row);
      }
      if (held == kNotFound || held == row) {
        return held == kNotFound;
      }
    }
  }
};

/// Returns the number of a column's different rows, or some number above `kMaxHashedRows`.
__device__ __forceinline__ Offset hash_column(const SymbolicPass& pass, Offset column,
                                              const RowTable& table) {
  for (Offset cell = 4 * own_lane(); cell < table.size; cell += 4 * kLanes) {
    *reinterpret_cast<uint4*>(table.cells + cell) = {kNotFound, kNotFound, kNotFound, kNotFound};
  }
  __syncwarp();
  const Segment b = pass.b_column(column);
  Offset count = 0;
  for (Offset first = b.begin; first < b.end && count <= kMaxHashedRows; first += kLanes) {
    const Offset entry = first + own_lane();
    detail::walk(entry < b.end ? pass.patterns.a_column(entry) : Segment{0, 0},
                 [&](const detail::WalkStep& step) {
                   LOCKSTEP_UNROLL
                   for (const Offset row : step.rows(pass.patterns)) {
                     count +=
                         __popc(__ballot_sync(kWholeWarp, row != kNotFound && table.insert(row)));
                   }
                   return count <= kMaxHashedRows;
                 });
  }
  __syncwarp();
  return count;
}

/// Moves a table's rows to its start, and sorts them by a bitonic network.
__device__ __forceinline__ void sort_table(const RowTable& table, Offset count) {
  Offset* rows = table.cells;
  for (Offset first = 0, moved = 0; first < table.size; first += kLanes) {
    const Offset row = rows[first + own_lane()];
    const unsigned holders = __ballot_sync(kWholeWarp, row != kNotFound);
    __syncwarp();
    if (row != kNotFound) {
      rows[moved + detail::lanes_below(holders)] = row;
    }
    moved += __popc(holders);
  }
  const Offset padded = power_of_two_from(count);
  for (Offset p = count + own_lane(); p < padded; p += kLanes) {
    rows[p] = kNotFound;
  }
  __syncwarp();
  for (Offset run = 2; run <= padded; run *= 2) {
    for (Offset gap = run / 2; gap > 0; gap /= 2) {
      for (Offset pair = own_lane(); pair < padded / 2; pair += kLanes) {
        const Offset low = 2 * pair - (pair & (gap - 1));
        const Offset x = rows[low];
        const Offset y = rows[low + gap];
        if ((x > y) == ((low & run) == 0)) {
          rows[low] = y;
          rows[low + gap] = x;
        }
      }
      __syncwarp();
    }
  }
}

/// Counts the rows of the small columns, and gives the others `kNotFound`. Or lists the small ones.
template <bool kLists>
__global__ __launch_bounds__(kHashWarps* kLanes) void hash_columns(
    const __grid_constant__ SymbolicPass pass, Offset* counts, RowLists lists) {
  __shared__ __align__(16) std::array<std::array<Offset, kMaxHashCells>, kHashWarps> tables;
  const Offset column = blockIdx.x * kHashWarps + threadIdx.x / kLanes;
  if (column >= pass.columns) {
    return;
  }
  const bool is_tried = may_be_small(pass, column);
  const auto most = kLists ? counts[column] : static_cast<Offset>(pass.terms(column));
  const RowTable table{tables[threadIdx.x / kLanes].data(),
                       min(power_of_two_from(max(4 * most, 4 * kLanes)), kMaxHashCells)};
  if constexpr (kLists) {
    if (is_tried && most > 0 && most <= kMaxHashedRows) {
      sort_table(table, hash_column(pass, column, table));
      for (Offset p = own_lane(); p < most; p += kLanes) {
        lists.rows[lists.starts[column] + p] = table.cells[p];
      }
    }
  } else {
    const Offset count = is_tried ? hash_column(pass, column, table) : kNotFound;
    if (own_lane() == 0) {
      counts[column] = count <= kMaxHashedRows ? count : kNotFound;
    }
  }
}

/// A block's bitmap of the rows from `low` on.
struct Window {
  std::uint32_t* words;
  Offset size;  ///< The words, of which each warp has equally many.
  Offset low;

  [[nodiscard]] __device__ Segment words_of_warp() const {
    const Offset warp = threadIdx.x / kLanes;
    return {warp * (size / kBitmapWarps), (warp + 1) * (size / kBitmapWarps)};
  }
};

/// Sets the bits of a column's rows, and lowers `next_low` to its first row after the window.
__device__ __forceinline__ void mark_rows(const SymbolicPass& pass, Offset column,
                                          const Window& window, Offset& next_low) {
  const Segment b = pass.b_column(column);
  for (Offset first = b.begin + threadIdx.x / kLanes; first < b.end; first += blockDim.x) {
    const Offset entry = first + own_lane() * kBitmapWarps;
    Segment segment = entry < b.end ? pass.patterns.a_column(entry) : Segment{0, 0};
    if (pass.patterns.row_count > kWindowRows) {
      const Offset end = segment.end;
      segment = detail::rows_between(pass.patterns.a_rows, segment, window.low,
                                     window.low + (kWindowRows - 1));
      if (segment.end < end) {
        atomicMin(&next_low, pass.patterns.a_rows[segment.end]);
      }
    }
    detail::walk(segment, [&](const detail::WalkStep& step) {
      LOCKSTEP_UNROLL
      for (const Offset row : step.rows(pass.patterns)) {
        if (const Offset bit = row - window.low; row != kNotFound) {
          atomicOr(&window.words[bit / kWordRows], 1U << bit % kWordRows);
        }
      }
      return true;
    });
  }
}

/// The warp writes the rows of its words, a word at a time, so that the stores coalesce.
__device__ __forceinline__ void write_rows(const Window& window, Offset* rows) {
  const Segment own = window.words_of_warp();
  for (Offset first = own.begin; first < own.end; first += kLanes) {
    const std::uint32_t word = window.words[first + own_lane()];
    for (unsigned rest = __ballot_sync(kWholeWarp, word != 0); rest != 0; rest &= rest - 1) {
      const int owner = __ffs(rest) - 1;
      const std::uint32_t bits = detail::from_lane(word, owner);
      if ((bits >> own_lane() & 1) != 0) {
        rows[detail::lanes_below(bits)] = window.low + (first + owner) * kWordRows + own_lane();
      }
      rows += __popc(bits);
    }
  }
}

/// Counts or lists the rows of the large columns. Each window begins at the first row that is left.
template <bool kLists>
__global__ __launch_bounds__(kBitmapWarps* kLanes) void mark_columns(
    const __grid_constant__ SymbolicPass pass, const Offset* columns, Offset words, Offset* counts,
    RowLists lists) {
  // NOLINTNEXTLINE(*-avoid-c-arrays,*-non-const-global-variables): CUDA has no other form.
  extern __shared__ std::uint32_t bitmap[];
  __shared__ std::array<Offset, kBitmapWarps> rows_of_warps;
  __shared__ Offset next_low;

  const Offset column = columns[blockIdx.x];
  Offset count = 0;
  for (Window window{bitmap, words, 0}; window.low != kNotFound;) {
    for (Offset word = threadIdx.x; word < words; word += blockDim.x) {
      bitmap[word] = 0;
    }
    if (threadIdx.x == 0) {
      next_low = kNotFound;
    }
    __syncthreads();
    mark_rows(pass, column, window, next_low);
    __syncthreads();

    const Segment own = window.words_of_warp();
    Offset found = 0;
    for (Offset word = own.begin + own_lane(); word < own.end; word += kLanes) {
      found += __popc(bitmap[word]);
    }
    for (int offset = kLanes / 2; offset > 0; offset /= 2) {
      found += __shfl_xor_sync(kWholeWarp, found, offset);
    }
    if (own_lane() == 0) {
      rows_of_warps[threadIdx.x / kLanes] = found;
    }
    __syncthreads();

    Offset before = count;
    for (Offset warp = 0; warp < kBitmapWarps; ++warp) {
      before += warp < threadIdx.x / kLanes ? rows_of_warps[warp] : 0;
      count += rows_of_warps[warp];
    }
    if constexpr (kLists) {
      write_rows(window, lists.rows + lists.starts[column] + before);
    }
    window.low = next_low;
    __syncthreads();
  }
  if (!kLists && threadIdx.x == 0) {
    counts[column] = count;
  }
}

template <bool kLists>
void launch_hashes(exec::Cuda launcher, const SymbolicPass& pass, const RowCounts& counted,
                   RowLists lists) {
  if (pass.columns > 0) {
    hash_columns<kLists>
        <<<exec::ceil_div(pass.columns, kHashWarps), kHashWarps * kLanes, 0,
           launcher.queue(exec::Stream::compute)>>>(pass, counted.counts.data(), lists);
    exec::check_launch();
  }
}

template <bool kLists>
void launch_bitmaps(exec::Cuda launcher, const SymbolicPass& pass, const RowCounts& counted,
                    RowLists lists) {
  constexpr Offset kThreads = kBitmapWarps * kLanes;
  const Offset words = exec::round_up(
      exec::ceil_div(std::min(pass.patterns.row_count, kWindowRows), kWordRows), kThreads);
  if (!counted.large.empty()) {
    mark_columns<kLists><<<counted.large.size(), kThreads, words * sizeof(std::uint32_t),
                           launcher.queue(exec::Stream::compute)>>>(
        pass, counted.large.data(), words, counted.counts.data(), lists);
    exec::check_launch();
  }
}

}  // namespace

RowCounts count_rows(exec::Cuda launcher, const SymbolicPass& pass) {
  RowCounts counted{Array(*launcher.device, pass.columns, kOffsetBytes)};
  launch_hashes<false>(launcher, pass, counted, {});
  counted.large = offsets_where(launcher, pass.columns,
                                [counts = counted.counts.data()] __device__(Index column) {
                                  return counts[column] == kNotFound;
                                });
  launch_bitmaps<false>(launcher, pass, counted, {});
  return counted;
}

void list_rows(exec::Cuda launcher, const SymbolicPass& pass, const RowCounts& counted,
               RowLists lists) {
  launch_bitmaps<true>(launcher, pass, counted, lists);
  launch_hashes<true>(launcher, pass, counted, lists);
}

}  // namespace lockstep::sparse
