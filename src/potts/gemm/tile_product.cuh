/// An exact product of a matrix of bits and a matrix of 24-bit integers, on the tensor cores.
///
/// The tensor cores bound the kernel, provided that the traffic from L2 is low enough. A tile is
/// therefore tall: its 512 rows cost one bit an entry and are expanded in registers, while its 32
/// columns cost three bytes an entry. The sums fill three quarters of the register file.
#pragma once

#include "potts/gemm/tensor_cores.cuh"

namespace lockstep::potts::tiles {

inline constexpr int kBuffers = 4;
inline constexpr int kStageBytes = 4 * (kSliceWords + kBitWords);
inline constexpr int kSwizzleBytes = 1024;
inline constexpr int kSharedBytes = kBuffers * kStageBytes + kSwizzleBytes;

/// A thread's results: row s of its `kThreadRows`, and column c of its `kThreadColumns`.
struct TileSums {
  static constexpr int kThreadColumns = kColumns / 4;
  Strips strips;

  [[nodiscard]] __device__ __forceinline__ static std::int64_t first_row() {
    return std::int64_t{blockIdx.x} * kRows + std::int64_t{threadIdx.x / 4} * kThreadRows;
  }
  /// The thread's columns come in pairs.
  [[nodiscard]] __device__ __forceinline__ static int column(int c) {
    return static_cast<int>(blockIdx.y * kColumns + threadIdx.x % 4 * 2) + c / 2 * 8 + c % 2;
  }

  [[nodiscard]] __device__ __forceinline__ std::int32_t slice(int s, int c, int slice) const {
    return strips[s / 2][slice * kColumns / 2 + c / 2 * 4 + s % 2 * 2 + c % 2] >> s;
  }
  /// Recombines the sums of the three byte slices.
  [[nodiscard]] __device__ __forceinline__ std::int64_t recombined(int s, int c) const {
    return (std::int64_t{slice(s, c, 2)} * 256 + slice(s, c, 1)) * 256 + slice(s, c, 0);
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
  int stages;  ///< The stages to sum over, in which a row may have up to 2^16 bits set.
};

/// Queues the copy of a stage to the shared address `buffer`.
__device__ __forceinline__ void fetch(const Operands& in, int stage, std::uint32_t buffer) {
  const auto copy = [&](const std::uint32_t* from, int words, std::uint32_t to) {
#pragma unroll
    for (int i = 0; i < words; i += 4 * kThreads) {
      copy_async(to + 4 * i + 16 * threadIdx.x, from + i + std::size_t{4} * threadIdx.x);
    }
  };
  if (stage < in.stages) {
    copy(in.slices.words + (blockIdx.y * in.slices.stages + stage) * kSliceWords, kSliceWords,
         buffer);
    copy(in.bits + (blockIdx.x * in.bit_stages + stage) * kBitWords, kBitWords,
         buffer + 4 * kSliceWords);
  }
  commit_copies();
}

/// Block (x, y) multiplies tile x of the rows by tile y of the columns, and each thread then calls
/// `epilogue(sums)`.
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

  // One buffer is in use, and the tensor cores may still be reading the one before it.
  constexpr int kAhead = kBuffers - 2;
  for (int stage = 0; stage < kAhead; ++stage) {
    fetch(in, stage, buffer(stage));
  }
  TileSums sums{};
#pragma unroll 1
  for (int stage = 0; stage < in.stages; ++stage) {
    await_copies<kAhead - 1>();
    __syncthreads();
    const uint4* own = shared + ((buffer(stage) - start) / 16 + kSliceWords / 4 + threadIdx.x);
    const uint4 first = own[0];
    const uint4 second = own[kThreads];
    multiply_half<kSparsity>(sums, first, buffer(stage), 0);
    fetch(in, stage + kAhead, buffer(stage + kAhead));
    multiply_half<kSparsity>(sums, second, buffer(stage), 1);
  }
  await_products(sums.strips);
  epilogue(sums);
#endif
}

}  // namespace lockstep::potts::tiles
