/// Measures the GPU's roofline ceilings: its copy bandwidth and its peak multiply-add rates.

#include <array>
#include <cmath>

#include "lockstep/error.hpp"
#include "lockstep/exec/buffer.hpp"
#include "lockstep/exec/cuda.cuh"
#include "tools/bench/bench.hpp"

namespace lockstep::tools {
namespace {

constexpr int kSamples = 11;

/// Independent chains of multiply-adds, each of which converges to 1 / (1 - factor).
template <class Real>
struct Chains {
  static constexpr int kChains = 8;
  static constexpr int kLength = 4096;
  Real factor;
  Real* means;

  __device__ void operator()(std::int64_t item) const {
    std::array<Real, kChains> x;
#pragma unroll
    for (int c = 0; c < kChains; ++c) {
      x[c] = static_cast<Real>(item % 7 + c);
    }
#pragma unroll 64
    for (int i = 0; i < kLength; ++i) {
#pragma unroll
      for (Real& value : x) {
        value = std::fma(value, factor, Real(1));
      }
    }
    Real sum = 0;
#pragma unroll
    for (const Real value : x) {
      sum += value;
    }
    means[item] = sum / kChains;
  }
};

template <class Real>
double teraflops(const comm::Context& context) {
  constexpr std::int64_t kItems = 1 << 21;
  constexpr Real kFactor = 0.9;
  const exec::Buffer<Real> means(context.device(), kItems);
  const double ms = median_ms(context, kSamples, [&] {
    exec::Cuda{&context.device()}.for_each(kItems, Chains<Real>{kFactor, means.data()});
  });
  if (context.ranks().any(!(std::abs(means.download().back() * (1 - kFactor) - 1) < 1e-4))) {
    throw Error("the multiply-add benchmark gave a wrong result");
  }
  return 2.0 * kItems * Chains<Real>::kChains * Chains<Real>::kLength / ms * 1e-9;
}

/// Returns the bandwidth of a copy within the device, counting both the bytes read and the bytes
/// written.
double gigabytes_a_second(const comm::Context& context) {
  constexpr std::size_t kBytes = std::size_t{1} << 30;
  constexpr int kCopies = 4;
  const exec::Buffer<std::byte> from(context.device(), kBytes);
  const exec::Buffer<std::byte> to(context.device(), kBytes);
  const double ms = median_ms(context, kSamples, [&] {
    for (int i = 0; i < kCopies; ++i) {
      context.device().copy(to.data(), from.data(), kBytes, exec::Stream::compute);
    }
  });
  return 2.0 * kCopies * kBytes / ms * 1e-6;
}

}  // namespace

std::vector<Result> measure_ceilings(const comm::Context& context) {
  return {{"ceiling.copy", gigabytes_a_second(context), "GB/s"},
          {"ceiling.f64", teraflops<double>(context), "TFLOP/s"},
          {"ceiling.f32", teraflops<float>(context), "TFLOP/s"}};
}

}  // namespace lockstep::tools
