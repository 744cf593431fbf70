/// The GPU's schedule for ensembles. A block takes a chunk, and each thread keeps a few histories
/// in registers.
///
/// Instruction issue bounds the kernel, which reads only a few words of memory at each step.
/// Reducing a record's sums across a warp costs about as much as forming the terms of two
/// histories, so in the classic run each thread has 16 histories.
#pragma once

#include "lockstep/exec/cuda.cuh"
#include "lockstep/inflation/kernels/history.hpp"

namespace lockstep::inflation::detail {

using exec::kWarp;
using exec::kWholeWarp;

/// One thread's part in integrating its block's chunk.
template <class M, class Real, bool kGuided>
class GpuChunk {
 public:
  static constexpr int kSize = chunk_size(sizeof(Real), M::kComponents, kGuided);
  static constexpr int kSums = sum_count(M::kComponents);
  static constexpr int kWarps = kChunkThreads / kWarp;
  /// The number of sums that a warp transposes at a time.
  static constexpr int kRows = std::min<int>(kSums, 96 / sizeof(Real));
  static constexpr int kPacked = 16 / sizeof(Real);

  /// The values of one 16-byte load from shared memory.
  struct alignas(16) Pack {
    std::array<Real, kPacked> values;
  };

  struct Shared {
    /// Each warp's buffer for the transposition. One pack of padding spreads a column over the
    /// banks.
    std::array<std::array<std::array<Pack, kWarp / kPacked + 1>, kRows>, kWarps> rows;
    /// Each warp's sums and exponent. Records use the two copies in turn, so that each record needs
    /// only one block-wide barrier.
    std::array<std::array<std::array<Real, kSums + 1>, kWarps>, 2> warp_sums;
  };

  __device__ __forceinline__ GpuChunk(const M& model, const EnsembleBatch<Real>& batch,
                                      Shared& shared)
      : model_(model),
        batch_(batch),
        shared_(shared),
        first_quad_(batch.range.first / 4 + std::uint64_t{blockIdx.x} * (kSize / 4) + threadIdx.x) {
  }

  __device__ __forceinline__ void run() {
    const bool needs_two_passes = kGuided && batch_.needs_two_passes;
    LOCKSTEP_NO_UNROLL
    for (int pass = needs_two_passes ? 0 : 1; pass < 2; ++pass) {
      LOCKSTEP_UNROLL
      for (ModelHistory& history : histories_) {
        history = {.log2_ratio = batch_.initial_log2_ratio};
      }
      LOCKSTEP_NO_UNROLL
      for (int step = 0; step < batch_.steps; ++step) {
        const PathStep<Real> path_step = batch_.path_steps[step];
        advance(path_step, step);
        if (path_step.record >= 0) {
          clear_unused_slots();
          if (!needs_two_passes || pass == 0) {
            compute_weights();
          }
          if (pass == 1) {
            record(path_step.record);
          }
        }
      }
    }
  }

 private:
  static constexpr int kPerThread = kSize / kChunkThreads;
  using ModelHistory = History<Real, M::kComponents>;

  __device__ __forceinline__ void advance(const PathStep<Real>& path_step, int step) {
    LOCKSTEP_UNROLL
    for (int group = 0; group < kPerThread / 4; ++group) {
      const std::uint64_t quad = first_quad_ + std::uint64_t{kChunkThreads} * group;
      std::array<std::array<Real, M::kNoises>, 4> normals;
      LOCKSTEP_UNROLL
      for (int noise = 0; noise < M::kNoises; ++noise) {
        const std::array<Real, 4> four = normals_of_quad(batch_, quad, step, noise);
        LOCKSTEP_UNROLL
        for (int k = 0; k < 4; ++k) {
          normals[k][noise] = four[k];
        }
      }
      LOCKSTEP_UNROLL
      for (int k = 0; k < 4; ++k) {
        if constexpr (kGuided && M::kComponents > 1) {
          linear_guided_step(model_, batch_, path_step, histories_[4 * group + k], normals[k],
                             step);
        } else if constexpr (kGuided) {
          guided_step<true>(model_, batch_, path_step, histories_[4 * group + k], normals[k][0],
                            {4 * quad + k, static_cast<std::uint32_t>(step)});
        } else {
          plain_step(model_, batch_, path_step, histories_[4 * group + k], normals[k]);
        }
      }
    }
    if constexpr (BoundedBySurfaces<M>) {
      LOCKSTEP_UNROLL
      for (ModelHistory& history : histories_) {
        absorb_at_surfaces(model_, path_step, history);
      }
    } else if constexpr (!kGuided || M::kComponents > 1) {
      apply_all_barriers(path_step);
    }
  }

  __device__ __forceinline__ void apply_all_barriers(const PathStep<Real>& path_step) {
    if (!only_absorbs_below(batch_.barriers)) {
      LOCKSTEP_UNROLL
      for (ModelHistory& history : histories_) {
        apply_barriers(batch_.barriers, path_step, history);
      }
    }
    LOCKSTEP_UNROLL
    for (ModelHistory& history : histories_) {
      absorb<false>(path_step, history);
    }
  }

  /// Clears the slots past the end of the batch, so that they add nothing to the sums.
  __device__ __forceinline__ void clear_unused_slots() {
    if (const std::int64_t count = batch_.range.count - std::int64_t{blockIdx.x} * kSize;
        count < kSize) {
      LOCKSTEP_UNROLL
      for (int i = 0; i < kPerThread; ++i) {
        if (4 * (i / 4 * kChunkThreads + static_cast<int>(threadIdx.x)) + i % 4 >= count) {
          histories_[i] = {.log2_ratio = kAbsorbed<Real>};
        }
      }
    }
  }

  /// Computes log2 of each weight, and the exponent that the warp's weights are relative to.
  __device__ __forceinline__ void compute_weights() {
    Real largest = kMinExponent;
    LOCKSTEP_UNROLL
    for (int i = 0; i < kPerThread; ++i) {
      log2_weights_[i] = log2_weight(batch_, histories_[i]);
      largest = fmax(largest, log2_weights_[i]);
    }
    LOCKSTEP_UNROLL
    for (int distance = kWarp / 2; distance > 0; distance /= 2) {
      largest = fmax(largest, __shfl_xor_sync(kWholeWarp, largest, distance));
    }
    exponent_ = std::ceil(largest);
  }

  /// Reduces a record's sums over each warp, and then over the block in a fixed order.
  __device__ __forceinline__ void record(int index) {
    std::array<Real, kSums> sums{};
    LOCKSTEP_UNROLL
    for (int i = 0; i < kPerThread; ++i) {
      add_moment_terms(histories_[i], exp2_neg_or_zero(exponent_ - log2_weights_[i]),
                       [&](int sum, Real a, Real b) { sums[sum] = std::fma(a, b, sums[sum]); });
    }
    auto& warp_sums = shared_.warp_sums[index % 2];
    sum_over_warp(sums, warp_sums[threadIdx.x / kWarp]);
    __syncthreads();

    // The warps take turns at the final sum, so that no warp falls behind the others.
    if (const auto sum = static_cast<int>((threadIdx.x + kWarp * index) % kChunkThreads);
        sum <= kSums) {
      Real largest = kMinExponent;
      LOCKSTEP_UNROLL
      for (const auto& warp_sum : warp_sums) {
        largest = fmax(largest, warp_sum[kSums]);
      }
      const auto power = static_cast<Real>(weight_power(sum));
      double total = 0;
      LOCKSTEP_UNROLL
      for (const auto& warp_sum : warp_sums) {
        total += warp_sum[sum] * math::fast::exp2_neg(power * (largest - warp_sum[kSums]));
      }
      batch_.partials[(std::int64_t{blockIdx.x} * batch_.records + index) * (kSums + 1) + sum] =
          sum < kSums ? total : largest;
    }
  }

  /// Reduces the sums over a warp by a transposition in shared memory: each lane writes a column,
  /// and then adds up a row.
  __device__ __forceinline__ void sum_over_warp(const std::array<Real, kSums>& sums,
                                                std::array<Real, kSums + 1>& warp_sum) const {
    const auto lane = static_cast<int>(threadIdx.x % kWarp);
    auto& rows = shared_.rows[threadIdx.x / kWarp];
    LOCKSTEP_UNROLL
    for (int first = 0; first < kSums; first += kRows) {
      LOCKSTEP_UNROLL
      for (int row = 0; row < kRows && first + row < kSums; ++row) {
        rows[row][lane / kPacked].values[lane % kPacked] = sums[first + row];
      }
      __syncwarp();
      if (lane < kRows && first + lane < kSums) {
        Pack totals = rows[lane][0];
        LOCKSTEP_UNROLL
        for (int column = 1; column < kWarp / kPacked; ++column) {
          const Pack pack = rows[lane][column];
          LOCKSTEP_UNROLL
          for (int k = 0; k < kPacked; ++k) {
            totals.values[k] += pack.values[k];
          }
        }
        Real total = totals.values[0];
        LOCKSTEP_UNROLL
        for (int k = 1; k < kPacked; ++k) {
          total += totals.values[k];
        }
        warp_sum[first + lane] = total;
      }
      __syncwarp();
    }
    if (lane == 0) {
      warp_sum[kSums] = exponent_;
    }
  }

  const M& model_;
  const EnsembleBatch<Real>& batch_;
  Shared& shared_;
  std::uint64_t first_quad_;
  std::array<ModelHistory, kPerThread> histories_{};
  std::array<Real, kPerThread> log2_weights_{};
  Real exponent_ = 0;
};

}  // namespace lockstep::inflation::detail
