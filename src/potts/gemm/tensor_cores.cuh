/// The PTX instructions behind `tile_product.cuh`: asynchronous copies, and products of unsigned by
/// signed bytes. On an H100 four warps multiply together (wgmma), and on other cards each warp
/// multiplies alone (mma). Both paths keep their operands and sums in the same registers.
#pragma once

#include <cuda_runtime.h>

#include <array>
#include <cstdint>

#include "potts/gemm/tiles.hpp"

namespace lockstep::potts::tiles {

using Fragment = std::array<std::uint32_t, 4>;
/// A thread's part of 16 rows of a tile: four sums for each eight slices of columns.
using Strip = std::array<std::int32_t, kSlices * kColumns / 2>;
inline constexpr int kStrips = kThreadRows / 2;
using Strips = std::array<Strip, kStrips>;

/// A thread's words of the left operand for one instruction of each strip: see `bit_word`.
struct LeftOperand {
  uint4 bits;

  [[nodiscard]] __device__ __forceinline__ Fragment values(int strip) const {
    const std::uint32_t upper = 0x01010101U << 2 * strip;
    const std::uint32_t lower = upper << 1;
    return {bits.x & upper, bits.x & lower, bits.y & upper, bits.y & lower};
  }

  /// Returns the 2:4 sparsity metadata. Of each four entries, the first stored value is entry 0 or
  /// 1, and the second is entry 2 or 3.
  [[nodiscard]] __device__ __forceinline__ std::uint32_t metadata(int strip) const {
    return ((strip < 2 ? bits.z : bits.w) >> strip % 2 & 0x55555555U) | 0x88888888U;
  }
};

__device__ __forceinline__ void copy_async(std::uint32_t shared, const void* global) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared), "l"(global) : "memory");
}

__device__ __forceinline__ void commit_copies() { asm volatile("cp.async.commit_group;"); }

template <int kPending>
__device__ __forceinline__ void await_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(kPending) : "memory");
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
}

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

#define LOCKSTEP_FOUR(a, i) "+r"(a[i]), "+r"(a[i + 1]), "+r"(a[i + 2]), "+r"(a[i + 3])
#define LOCKSTEP_SIXTEEN(a, i) \
  LOCKSTEP_FOUR(a, i), LOCKSTEP_FOUR(a, i + 4), LOCKSTEP_FOUR(a, i + 8), LOCKSTEP_FOUR(a, i + 12)
#define LOCKSTEP_STRIP(a) LOCKSTEP_SIXTEEN(a, 0), LOCKSTEP_SIXTEEN(a, 16), LOCKSTEP_SIXTEEN(a, 32)
#define LOCKSTEP_OPERANDS                                                                         \
  " {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,"  \
  "%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47}," \
  " {%48,%49,%50,%51}, %52, "

/// Queues the products of `left` with the slices at the shared address `slices`, from depth k on.
template <Sparsity kSparsity>
__device__ __forceinline__ void multiply(Strips& sums, const LeftOperand& left,
                                         std::uint32_t slices, int k) {
  // Groups of eight rows lie 64 x 16 bytes apart, and have the 128-byte swizzle.
  const std::uint64_t right = (slices + k) >> 4 | std::uint64_t{64} << 32 | std::uint64_t{1} << 62;
#pragma unroll
  for (int i = 0; i < kStrips; ++i) {
    Fragment a = left.values(i);
    if constexpr (kSparsity == Sparsity::sparse) {
      std::uint32_t metadata = left.metadata(i);
      asm volatile("" : LOCKSTEP_FOUR(a, 0), "+r"(metadata));
      asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
      asm volatile("wgmma.mma_async.sp.sync.aligned.m64n96k64.s32.u8.s8" LOCKSTEP_OPERANDS
                   "%53, 0, 1;"
                   : LOCKSTEP_STRIP(sums[i])
                   : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(right), "r"(metadata));
    } else {
      asm volatile("" : LOCKSTEP_FOUR(a, 0));
      asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
      asm volatile("wgmma.mma_async.sync.aligned.m64n96k32.s32.u8.s8" LOCKSTEP_OPERANDS "1;"
                   : LOCKSTEP_STRIP(sums[i])
                   : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(right));
    }
    // There are registers for the left operands of three instructions.
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 2;" ::: "memory");
  }
}

#undef LOCKSTEP_FOUR
#undef LOCKSTEP_SIXTEEN
#undef LOCKSTEP_STRIP
#undef LOCKSTEP_OPERANDS

#else

/// Loads four pieces of 8 rows and 16 bytes. Each thread gives the address of one row of one piece.
__device__ __forceinline__ Fragment load_fragment(std::uint32_t shared) {
  Fragment right{};
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(right[0]), "=r"(right[1]), "=r"(right[2]), "=r"(right[3])
               : "r"(shared)
               : "memory");
  return right;
}

__device__ __forceinline__ void multiply_dense(Strip& sums, int at, const Fragment& left,
                                               std::uint32_t low, std::uint32_t high) {
  asm volatile(
      "mma.sync.aligned.m16n8k32.row.col.s32.u8.s8.s32 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+r"(sums[at]), "+r"(sums[at + 1]), "+r"(sums[at + 2]), "+r"(sums[at + 3])
      : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(low), "r"(high));
}

#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1205
#define LOCKSTEP_SPARSE_MMA "mma.sp::ordered_metadata"
#else
#define LOCKSTEP_SPARSE_MMA "mma.sp"
#endif

__device__ __forceinline__ void multiply_sparse(Strip& sums, int at, const Fragment& left,
                                                std::uint32_t metadata, const Fragment& right) {
  asm volatile(LOCKSTEP_SPARSE_MMA
               ".sync.aligned.m16n8k64.row.col.s32.u8.s8.s32 "
               "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9,%10,%11}, {%0,%1,%2,%3}, %12, 0;"
               : "+r"(sums[at]), "+r"(sums[at + 1]), "+r"(sums[at + 2]), "+r"(sums[at + 3])
               : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(right[0]),
                 "r"(right[1]), "r"(right[2]), "r"(right[3]), "r"(metadata));
}

#undef LOCKSTEP_SPARSE_MMA

/// Adds the products of `left` with the slices at the shared address `slices`, from depth k on.
template <Sparsity kSparsity>
__device__ __forceinline__ void multiply(Strips& sums, const LeftOperand& left,
                                         std::uint32_t slices, int k) {
  // A load takes 8 rows of 64 bytes, or 16 of 32.
  constexpr int kLoadRows = kSparsity == Sparsity::sparse ? 8 : 16;
  constexpr unsigned kRowPieces = 32 / kLoadRows;
  const unsigned piece = threadIdx.x % 32 / 8;
  const unsigned row = threadIdx.x % 8;
  const std::uint32_t first =
      slices + (piece / kRowPieces * 8 + row) * kDepth + ((k / 16 + piece % kRowPieces) ^ row) * 16;
#pragma unroll
  for (int r = 0; r < kSlices * kColumns; r += kLoadRows) {
    const Fragment right = load_fragment(first + r * kDepth);
#pragma unroll
    for (int i = 0; i < kStrips; ++i) {
      if constexpr (kSparsity == Sparsity::sparse) {
        multiply_sparse(sums[i], r / 2, left.values(i), left.metadata(i), right);
      } else {
        multiply_dense(sums[i], r / 2, left.values(i), right[0], right[1]);
        multiply_dense(sums[i], r / 2 + 4, left.values(i), right[2], right[3]);
      }
    }
  }
}

#endif

__device__ __forceinline__ void await_products(Strips& sums) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
#endif
  // No use of the sums may move above this point, which would also make the main loop spill.
#pragma unroll
  for (Strip& strip : sums) {  // NOLINT(misc-const-correctness)
#pragma unroll
    for (std::int32_t& sum : strip) {  // NOLINT(misc-const-correctness)
      asm volatile("" : "+r"(sum));
    }
  }
}

}  // namespace lockstep::potts::tiles
