/// The products of `products.hpp` on the tensor cores.
#pragma once

#include "lockstep/exec/buffer.hpp"
#include "lockstep/exec/cuda.cuh"
#include "potts/products.hpp"

namespace lockstep::potts {

using exec::kWarp;

template <class Kernel>
struct WarpTeams {
  struct Team {
    float* block;

    template <int kSteps, class Step>
    __device__ __forceinline__ void each(const Step& step) const {
#pragma unroll
      for (int first = 0; first < kSteps; first += kWarp) {
        if (const int k = first + static_cast<int>(threadIdx.x % kWarp); k < kSteps) {
          step(k);
        }
      }
      __syncwarp();
    }
  };

  Kernel kernel;

  __device__ __forceinline__ void operator()(std::int64_t thread) const {
    // NOLINTNEXTLINE(modernize-avoid-c-arrays)
    __shared__ float blocks[exec::detail::kBlockThreads / kWarp][kLargestBlock];
    kernel(thread / kWarp, Team{blocks[threadIdx.x / kWarp]});
  }
};

class GpuProducts {
 public:
  using Launcher = exec::Cuda;
  using Operand = tiles::Slices;

  /// Throws an `InputError` on a card without sparse tensor cores.
  GpuProducts(const comm::Context& context, const Sequences& sequences);

  [[nodiscard]] std::vector<std::uint32_t> neighbours(const Alignment& alignment,
                                                      int threshold) const;
  void energies(Range batch, const Operand& couplings, const Energies& out) const;
  void moments(Range batch, const Operand& residuals, const Moments& out) const;

  template <class Kernel>
  void for_each_team(std::int64_t count, const Kernel& kernel) const {
    launcher_.for_each(count * kWarp, WarpTeams<Kernel>{kernel});
  }

 private:
  /// Multiplies these rows of X, which begin at a multiple of `tiles::kRows`, by `right`.
  template <class Use>
  void multiply_sequences(Range rows, const Operand& right, int columns, const Use& use) const;

  const comm::Context* context_;
  Launcher launcher_;
  Sequences sequences_;
  int features_;
  int feature_stages_;
  exec::Buffer<std::uint32_t> by_sequence_;  ///< X.
  exec::Buffer<std::uint32_t> by_feature_;   ///< X', and a row of ones.
};

}  // namespace lockstep::potts
