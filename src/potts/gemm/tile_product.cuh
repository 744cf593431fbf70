/// An exact product of a matrix of bits and a matrix of 24-bit integers, on the tensor cores.
///
/// The tensor cores bound the kernel, provided that the traffic from L2 is low enough. A tile is
/// therefore tall: its 512 rows cost one bit an entry and are expanded in registers, while its 32
/// columns cost three bytes an entry. The sums fill three quarters of the register file.
#pragma once

#include <type_traits>

#include "potts/gemm/tensor_cores.cuh"
#include "potts/gemm/waves.hpp"
#include "potts/model/column_range.hpp"

namespace lockstep::potts::tiles {

inline constexpr int kBuffers = 4;
inline constexpr int kStageBytes = 4 * (kSliceWords + kBitWords);
inline constexpr int kSwizzleBytes = 1024;
inline constexpr int kSharedBytes = kBuffers * kStageBytes + kSwizzleBytes;

inline constexpr int kThreadColumns = kColumns / 4;

/// Where a thread's results lie: row s of its `kThreadRows`, and column c of its `kThreadColumns`.
struct Tile {
  int row_tile;
  int column_tile;

  [[nodiscard]] __device__ __forceinline__ std::int64_t first_row() const {
    return std::int64_t{row_tile} * kRows + std::int64_t{threadIdx.x / 4} * kThreadRows;
  }
  /// The thread's columns come in pairs.
  [[nodiscard]] __device__ __forceinline__ int column(int c) const {
    return column_tile * kColumns + static_cast<int>(threadIdx.x % 4 * 2) + c / 2 * 8 + c % 2;
  }
};

/// A thread's results, as the tensor cores leave them.
struct TileSums {
  Strips strips;

  [[nodiscard]] __device__ __forceinline__ std::int32_t slice(int s, int c, int slice) const {
    return strips[s / 2][slice * kColumns / 2 + c / 2 * 4 + s % 2 * 2 + c % 2] >> s;
  }
  /// Recombines the sums of the three byte slices.
  [[nodiscard]] __device__ __forceinline__ std::int64_t recombined(int s, int c) const {
    return (std::int64_t{slice(s, c, 2)} * 256 + slice(s, c, 1)) * 256 + slice(s, c, 0);
  }
};

/// A thread's results for a split tile, summed over its parts.
struct SplitSums {
  std::array<std::int64_t, std::size_t{kThreadRows} * kThreadColumns> values;

  [[nodiscard]] __device__ __forceinline__ std::int64_t recombined(int s, int c) const {
    return values[s * kThreadColumns + c];
  }
};

/// Adds the product over one half of a stage, whose slices begin at the shared address `slices`.
template <Sparsity kSparsity>
__device__ __forceinline__ void multiply_half(TileSums& sums, const uint4& bits,
                                              std::uint32_t slices, int half) {
  multiply<kSparsity>(sums.strips, {bits}, slices, 64 * half);
  if constexpr (kSparsity == Sparsity::dense) {
    multiply<kSparsity>(sums.strips, {{bits.z, bits.w}}, slices, 64 * half + 32);
  }
}

struct Operands {
  const std::uint32_t* bits;  ///< The left operand, at the first tile's first stage.
  std::int64_t bit_stages;    ///< The stages from one tile of rows to the next.
  Slices slices;
  /// The stages to sum over, as an arc of `stage_ring`. In them, a row may have up to 2^16 bits
  /// set.
  Range stages;
  int stage_ring;
  /// The `row_tiles` tiles of rows: an arc of `row_ring`, and then perhaps the tile after the ring.
  Range rows;
  int row_ring;
  int row_tiles;
  Waves waves{};
  /// The sums of the split tiles, which are zero between products.
  std::uint64_t* split_sums = nullptr;

  [[nodiscard]] __device__ __forceinline__ Tile tile(unsigned index) const {
    const auto row = static_cast<int>(index % row_tiles);
    return {row < rows.size() ? rows.around(row, row_ring) : row_ring,
            static_cast<int>(index / row_tiles)};
  }
};

/// A block's work: a whole tile, or some stages of a split one.
struct BlockWork {
  int split = -1;  ///< The tile's number among the split ones.
  Tile tile;
  Range stages;

  __device__ __forceinline__ explicit BlockWork(const Operands& in) : stages(in.stages) {
    const Waves& waves = in.waves;
    const int later = static_cast<int>(blockIdx.x) - waves.whole;
    if (later >= 0) {
      const int part = later / (waves.tiles - waves.whole);
      const int first = waves.stages * part / waves.parts;
      split = later % (waves.tiles - waves.whole);
      stages.begin = in.stages.around(first, in.stage_ring);
      stages.end = stages.begin + waves.stages * (part + 1) / waves.parts - first;
    }
    tile = in.tile(later >= 0 ? waves.whole + split : blockIdx.x);
  }
};

/// Queues the copy of a stage to the shared address `buffer`.
__device__ __forceinline__ void fetch(const Operands& in, const BlockWork& work, int step,
                                      std::uint32_t buffer) {
  const auto copy = [&](const std::uint32_t* from, int words, std::uint32_t to) {
#pragma unroll
    for (int i = 0; i < words; i += 4 * kThreads) {
      copy_async(to + 4 * i + 16 * threadIdx.x, from + i + std::size_t{4} * threadIdx.x);
    }
  };
  if (step < work.stages.size()) {
    const int stage = work.stages.around(step, in.stage_ring);
    copy(in.slices.words + (work.tile.column_tile * in.slices.stages + stage) * kSliceWords,
         kSliceWords, buffer);
    copy(in.bits + (work.tile.row_tile * in.bit_stages + stage) * kBitWords, kBitWords,
         buffer + 4 * kSliceWords);
  }
  commit_copies();
}

/// Adds a part's sums to its tile's. The last part to arrive hands the totals to the epilogue, and
/// clears them.
template <class Epilogue>
__device__ __forceinline__ void finish_part(const Operands& in, const BlockWork& work,
                                            const TileSums& part, const Epilogue& epilogue) {
  constexpr int kSums = kThreadRows * kThreadColumns;
  auto* words = reinterpret_cast<unsigned long long*>(in.split_sums) +
                std::ptrdiff_t{work.split} * kSplitWords;
  const auto word = [&](int k) { return words + threadIdx.x + std::ptrdiff_t{k} * kThreads; };
#pragma unroll
  for (int k = 0; k < kSums; ++k) {
    atomicAdd(word(k), part.recombined(k / kThreadColumns, k % kThreadColumns));
  }
  __threadfence();
  __syncthreads();
  // The count goes back to zero with the last part.
  auto* arrived = reinterpret_cast<unsigned*>(words + std::ptrdiff_t{kSums} * kThreads);
  const unsigned others = in.waves.parts - 1;
  if (__syncthreads_or(threadIdx.x == 0 && atomicInc(arrived, others) == others ? 1 : 0) == 0) {
    return;
  }
  __threadfence();
  SplitSums totals{};
#pragma unroll
  for (int k = 0; k < kSums; ++k) {
    totals.values[k] = static_cast<std::int64_t>(__ldcg(word(k)));
  }
#pragma unroll
  for (int k = 0; k < kSums; ++k) {
    *word(k) = 0;
  }
  epilogue(work.tile, totals);
}

/// An epilogue that needs each slice's own sums takes whole tiles only.
template <class Epilogue>
inline constexpr bool kMaySplit = std::is_invocable_v<Epilogue, Tile, SplitSums>;

/// Multiplies the tiles, and calls `epilogue(tile, sums)` for each thread's part of each tile.
template <Sparsity kSparsity, class Epilogue>
__global__ __launch_bounds__(kThreads,
                             1) void multiply_tiles(const __grid_constant__ Operands in,
                                                    const __grid_constant__ Epilogue epilogue) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
  // NOLINTNEXTLINE(modernize-avoid-c-arrays,cppcoreguidelines-avoid-non-const-global-variables)
  extern __shared__ uint4 shared[];

  const auto start = static_cast<std::uint32_t>(__cvta_generic_to_shared(shared));
  const std::uint32_t aligned = (start + kSwizzleBytes - 1) / kSwizzleBytes * kSwizzleBytes;
  const auto buffer = [&](unsigned stage) { return aligned + stage % kBuffers * kStageBytes; };

  const BlockWork work(in);

  // One buffer is in use, and the tensor cores may still be reading the one before it.
  constexpr int kAhead = kBuffers - 2;
  for (int stage = 0; stage < kAhead; ++stage) {
    fetch(in, work, stage, buffer(stage));
  }
  TileSums sums{};
#pragma unroll 1
  for (int stage = 0; stage < work.stages.size(); ++stage) {
    await_copies<kAhead - 1>();
    __syncthreads();
    const uint4* own = shared + ((buffer(stage) - start) / 16 + kSliceWords / 4 + threadIdx.x);
    const uint4 first = own[0];
    const uint4 second = own[kThreads];
    multiply_half<kSparsity>(sums, first, buffer(stage), 0);
    fetch(in, work, stage + kAhead, buffer(stage + kAhead));
    multiply_half<kSparsity>(sums, second, buffer(stage), 1);
  }
  await_products(sums.strips);
  if (work.split < 0) {
    epilogue(work.tile, sums);
  } else if constexpr (kMaySplit<Epilogue>) {
    finish_part(in, work, sums, epilogue);
  }
#endif
}

}  // namespace lockstep::potts::tiles
