/// The GPU's schedule: a block takes a chunk, and each thread keeps a few histories in registers.
///
/// Instruction issue bounds it; nothing is read from memory but a few words a step. A record's sums
/// cost about as much to bring together across a warp as two histories' terms cost to form, so the
/// classic run gives a thread 16 histories.
#pragma once

#include "lockstep/exec/cuda.cuh"
#include "lockstep/inflation/kernels/history.hpp"

namespace lockstep::inflation::detail {

using exec::kWarp;
using exec::kWholeWarp;

inline constexpr int kChunkThreads = 256;

template <class M, class Real, bool kGuided>
class GpuChunk {
 public:
  static constexpr int kSize = chunk_size(sizeof(Real), M::kComponents, kGuided);
  static constexpr int kSums = sum_count(M::kComponents);
  static constexpr int kWarps = kChunkThreads / kWarp;
  /// Sums that a warp transposes at a time.
  static constexpr int kRows = std::min<int>(kSums, 96 / sizeof(Real));
  static constexpr int kPacked = 16 / sizeof(Real);

  struct alignas(16) Pack {
    std::array<Real, kPacked> values;
  };

  struct Shared {
    /// One pack of padding spreads a column over the banks.
    std::array<std::array<std::array<Pack, kWarp / kPacked + 1>, kRows>, kWarps> rows;
    /// Each warp's sums and exponent. Records take the two copies in turn, and so need one barrier.
    std::array<std::array<std::array<Real, kSums + 1>, kWarps>, 2> parts;
  };

  __device__ __forceinline__ GpuChunk(const M& model, const Walk<Real>& walk, Shared& shared)
      : model_(model),
        walk_(walk),
        shared_(shared),
        first_quad_(walk.batch.first / 4 + std::uint64_t{blockIdx.x} * (kSize / 4) + threadIdx.x) {}

  __device__ __forceinline__ void run() {
    const bool replays = kGuided && walk_.replays;
    LOCKSTEP_NO_UNROLL
    for (int pass = replays ? 0 : 1; pass < 2; ++pass) {
      LOCKSTEP_UNROLL
      for (One& history : histories_) {
        history = {.ratio_bits = walk_.first_bits};
      }
      LOCKSTEP_NO_UNROLL
      for (int step = 0; step < walk_.steps; ++step) {
        const Stage<Real> stage = walk_.stages[step];
        advance(stage, step);
        if (stage.record >= 0) {
          clear_spare_places();
          if (!replays || pass == 0) {
            weigh();
          }
          if (pass == 1) {
            record(stage.record);
          }
        }
      }
    }
  }

 private:
  static constexpr int kOwn = kSize / kChunkThreads;
  using One = History<Real, M::kComponents>;

  __device__ __forceinline__ void advance(const Stage<Real>& stage, int step) {
    LOCKSTEP_UNROLL
    for (int group = 0; group < kOwn / 4; ++group) {
      const std::uint64_t quad = first_quad_ + std::uint64_t{kChunkThreads} * group;
      std::array<std::array<Real, M::kNoises>, 4> normals;
      LOCKSTEP_UNROLL
      for (int noise = 0; noise < M::kNoises; ++noise) {
        const std::array<Real, 4> four = noise_of(walk_, quad, step, noise);
        LOCKSTEP_UNROLL
        for (int k = 0; k < 4; ++k) {
          normals[k][noise] = four[k];
        }
      }
      LOCKSTEP_UNROLL
      for (int k = 0; k < 4; ++k) {
        if constexpr (kGuided) {
          guided_step<true>(model_, walk_, stage, histories_[4 * group + k], normals[k][0],
                            {4 * quad + k, static_cast<std::uint32_t>(step)});
        } else {
          plain_step(model_, walk_, stage, histories_[4 * group + k], normals[k]);
        }
      }
    }
    if (kGuided) {
      return;
    }
    if (!only_absorbs_below(walk_.barriers)) {
      LOCKSTEP_UNROLL
      for (One& history : histories_) {
        meet_barriers(walk_.barriers, stage, history);
      }
    }
    LOCKSTEP_UNROLL
    for (One& history : histories_) {
      absorb<false>(stage, history);
    }
  }

  /// Makes the places past the batch's end add nothing.
  __device__ __forceinline__ void clear_spare_places() {
    if (const std::int64_t count = walk_.batch.count - std::int64_t{blockIdx.x} * kSize;
        count < kSize) {
      LOCKSTEP_UNROLL
      for (int i = 0; i < kOwn; ++i) {
        if (4 * (i / 4 * kChunkThreads + static_cast<int>(threadIdx.x)) + i % 4 >= count) {
          histories_[i] = {.ratio_bits = kAbsorbed<Real>};
        }
      }
    }
  }

  __device__ __forceinline__ void weigh() {
    Real top = kMinExponent;
    LOCKSTEP_UNROLL
    for (int i = 0; i < kOwn; ++i) {
      bits_[i] = weight_bits(walk_, histories_[i]);
      top = fmax(top, bits_[i]);
    }
    LOCKSTEP_UNROLL
    for (int distance = kWarp / 2; distance > 0; distance /= 2) {
      top = fmax(top, __shfl_xor_sync(kWholeWarp, top, distance));
    }
    exponent_ = std::ceil(top);
  }

  __device__ __forceinline__ void record(int index) {
    std::array<Real, kSums> sums{};
    LOCKSTEP_UNROLL
    for (int i = 0; i < kOwn; ++i) {
      add_terms(histories_[i], share_of(exponent_ - bits_[i]),
                [&](int sum, Real a, Real b) { sums[sum] = std::fma(a, b, sums[sum]); });
    }
    auto& parts = shared_.parts[index % 2];
    sum_over_warp(sums, parts[threadIdx.x / kWarp]);
    __syncthreads();

    // The warps take turns, so that none falls behind.
    if (const auto sum = static_cast<int>((threadIdx.x + kWarp * index) % kChunkThreads);
        sum <= kSums) {
      Real top = kMinExponent;
      LOCKSTEP_UNROLL
      for (const auto& part : parts) {
        top = fmax(top, part[kSums]);
      }
      const auto power = static_cast<Real>(weight_power(sum));
      double total = 0;
      LOCKSTEP_UNROLL
      for (const auto& part : parts) {
        total += part[sum] * math::fast::exp2_neg(power * (top - part[kSums]));
      }
      walk_.partials[(std::int64_t{blockIdx.x} * walk_.records + index) * (kSums + 1) + sum] =
          sum < kSums ? total : top;
    }
  }

  /// Through shared memory: each lane writes a column, and adds up a row.
  __device__ __forceinline__ void sum_over_warp(const std::array<Real, kSums>& sums,
                                                std::array<Real, kSums + 1>& part) const {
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
        part[first + lane] = total;
      }
      __syncwarp();
    }
    if (lane == 0) {
      part[kSums] = exponent_;
    }
  }

  const M& model_;
  const Walk<Real>& walk_;
  Shared& shared_;
  std::uint64_t first_quad_;
  std::array<One, kOwn> histories_{};
  std::array<Real, kOwn> bits_{};
  Real exponent_ = 0;
};

template <class M, class Real, bool kGuided>
__global__ __launch_bounds__(kChunkThreads, M::kComponents == 1 ? 2 : 1)  //
    void walk_chunks(const __grid_constant__ M model, const __grid_constant__ Walk<Real> walk) {
  using Chunk = GpuChunk<M, Real, kGuided>;
  __shared__ typename Chunk::Shared shared;
  Chunk(model, walk, shared).run();
}

template <bool kGuided, class M, class Real>
void walk_chunks_on_gpu(exec::Device& device, const M& model, const Walk<Real>& walk) {
  const auto chunks =
      static_cast<unsigned>((walk.batch.count - 1) / GpuChunk<M, Real, kGuided>::kSize + 1);
  walk_chunks<M, Real, kGuided>
      <<<chunks, kChunkThreads, 0, exec::Cuda{&device}.queue(exec::Stream::compute)>>>(model, walk);
  exec::check_launch();
}

template <class M, class Real>
void walk_on_gpu(exec::Device& device, const M& model, const Walk<Real>& walk) {
  if constexpr (M::kComponents == 1) {
    if (walk.table != nullptr) {
      walk_chunks_on_gpu<true>(device, model, walk);
      return;
    }
  }
  walk_chunks_on_gpu<false>(device, model, walk);
}

}  // namespace lockstep::inflation::detail
