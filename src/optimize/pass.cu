/// A warp takes a chunk, and keeps the combination in registers. Each operand then costs a thread
/// 16 independent loads, which is enough to hide their latency.
#include "lockstep/reduce/sums.cuh"
#include "optimize/pass.hpp"

namespace lockstep::optimize {
namespace {

template <class Real>
struct ChunkKernel {
  static constexpr int kEach = kChunk / kLanes;
  using Values = std::array<double, kEach>;

  Chunks chunks;
  Pass<Real> pass;
  std::int64_t* limbs;

  /// A lane's elements, with zeros past the end.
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

  __device__ __forceinline__ static double dot(const Values& left, const Values& right) {
    double sum = 0;
#pragma unroll
    for (int k = 0; k < kEach; ++k) {
      sum = std::fma(left[k], right[k], sum);
    }
#pragma unroll
    for (int half = kLanes / 2; half > 0; half /= 2) {
      sum += __shfl_xor_sync(exec::kWholeWarp, sum, half);
    }
    return sum;
  }

  __device__ __forceinline__ void operator()(std::int64_t thread) const {
    const int lane = static_cast<int>(thread % kLanes);
    const Chunks::Extent chunk = chunks[thread / kLanes];
    const std::int64_t first = chunk.begin + lane;
    const int size = chunk.size - lane;

    Values values{};
    for (int i = 0; i < pass.term_count; ++i) {
      const Values term = load(pass.terms[i].vector + first, size);
#pragma unroll
      for (int k = 0; k < kEach; ++k) {
        values[k] = std::fma(pass.terms[i].factor, term[k], values[k]);
      }
    }
#pragma unroll
    for (int k = 0; k < kEach; ++k) {
      const auto rounded = static_cast<Real>(values[k]);
      values[k] = rounded;
#pragma unroll
      for (Real* output : pass.outputs) {
        if (output != nullptr && k * kLanes < size) {
          output[first + std::ptrdiff_t{k} * kLanes] = rounded;
        }
      }
    }
    for (int i = 0; i < pass.partner_count; ++i) {
      const Real* partner = pass.partners[i];
      const double sum = dot(values, partner != nullptr ? load(partner + first, size) : values);
      const std::size_t replica = i * reduce::kReplicas + blockIdx.x % reduce::kReplicas;
      reduce::detail::warp_add(limbs + replica * reduce::kLimbs, lane == 0 ? sum : 0);
    }
  }
};

}  // namespace

template <class Real>
void run_pass(exec::Cuda launcher, const Chunks& chunks, const Pass<Real>& pass,
              const reduce::Sums& sums) {
  launcher.for_each(chunks.count() * kLanes, ChunkKernel<Real>{chunks, pass, sums.limbs(0)});
}

template void run_pass(exec::Cuda, const Chunks&, const Pass<float>&, const reduce::Sums&);
template void run_pass(exec::Cuda, const Chunks&, const Pass<double>&, const reduce::Sums&);

}  // namespace lockstep::optimize
