/// Linear combinations and dot products on the GPU. A warp takes a chunk, and keeps the combination
/// in registers. Each operand then costs a thread 16 independent loads, which is enough to hide
/// their latency.
#include "optimize/vectors/lanes.cuh"
#include "optimize/vectors/linear_combination.hpp"

namespace lockstep::optimize {
namespace {

template <class Real>
struct ChunkKernel {
  static constexpr int kEach = kChunk / kLanes;
  using Values = std::array<double, kEach>;

  Chunks chunks;
  LinearCombination<Real> combination;
  std::int64_t* limbs;

  /// Loads a lane's elements, with zeros past the chunk's end.
  __device__ __forceinline__ static Values load(const Real* first, int size) {
    std::array<Real, kEach> raw{};
#pragma unroll
    for (int k = 0; k < kEach; ++k) {
      raw[k] = k * kLanes < size ? first[std::ptrdiff_t{k} * kLanes] : 0;
    }
    Values values{};
#pragma unroll
    for (int k = 0; k < kEach; ++k) {
      values[k] = raw[k];
    }
    return values;
  }

  /// Returns a lane's part of a dot product.
  __device__ __forceinline__ static double dot(const Values& left, const Values& right) {
    double sum = 0;
#pragma unroll
    for (int k = 0; k < kEach; ++k) {
      sum = std::fma(left[k], right[k], sum);
    }
    return sum;
  }

  __device__ __forceinline__ void operator()(std::int64_t thread) const {
    const int lane = static_cast<int>(thread % kLanes);
    const Chunks::Extent chunk = chunks[thread / kLanes];
    const std::int64_t first = chunk.begin + lane;
    const int size = chunk.size - lane;

    Values values{};
    for (int i = 0; i < combination.term_count; ++i) {
      const Values term = load(combination.terms[i].vector + first, size);
#pragma unroll
      for (int k = 0; k < kEach; ++k) {
        values[k] = std::fma(combination.terms[i].factor, term[k], values[k]);
      }
    }
#pragma unroll
    for (int k = 0; k < kEach; ++k) {
      const auto rounded = static_cast<Real>(values[k]);
      values[k] = rounded;
#pragma unroll
      for (Real* output : combination.outputs) {
        if (output != nullptr && k * kLanes < size) {
          output[first + std::ptrdiff_t{k} * kLanes] = rounded;
        }
      }
    }
    for (int i = 0; i < combination.dot_count; ++i) {
      const Real* operand = combination.dot_operands[i];
      add_lanes(limbs, i, dot(values, operand != nullptr ? load(operand + first, size) : values));
    }
  }
};

}  // namespace

template <class Real>
void combine(exec::Cuda launcher, const Chunks& chunks, const LinearCombination<Real>& combination,
             const reduce::Sums& sums) {
  launcher.for_each(chunks.count() * kLanes, ChunkKernel<Real>{chunks, combination, sums.limbs(0)});
}

template void combine(exec::Cuda, const Chunks&, const LinearCombination<float>&,
                      const reduce::Sums&);
template void combine(exec::Cuda, const Chunks&, const LinearCombination<double>&,
                      const reduce::Sums&);

}  // namespace lockstep::optimize
