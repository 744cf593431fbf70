/// Linear combinations and dot products on the CPU, summed in the order of the GPU's warps.
#include "optimize/vectors/linear_combination.hpp"

#include <cmath>

#include "lockstep/exec/launch.hpp"

namespace lockstep::optimize {
namespace {

using ChunkValues = std::array<double, kChunk>;

template <class T>
double chunk_dot(const ChunkValues& values, const T* operand, int size) {
  std::array<double, kLanes> lanes{};
  int k = 0;
  for (; k + kLanes <= size; k += kLanes) {
    for (int lane = 0; lane < kLanes; ++lane) {
      lanes[lane] = std::fma(values[k + lane], double{operand[k + lane]}, lanes[lane]);
    }
  }
  for (; k < size; ++k) {
    lanes[k % kLanes] = std::fma(values[k], double{operand[k]}, lanes[k % kLanes]);
  }
  return fold_lanes(lanes);
}

template <class Real>
void combine_chunk(const LinearCombination<Real>& combination, Chunks::Extent chunk,
                   std::span<reduce::ExactSum> dots) {
  const auto [begin, size] = chunk;
  ChunkValues values{};
  for (const auto& [factor, vector] : std::span(combination.terms).first(combination.term_count)) {
    for (int k = 0; k < size; ++k) {
      values[k] = std::fma(factor, double{vector[begin + k]}, values[k]);
    }
  }
  std::array<Real, kChunk> rounded{};
  for (int k = 0; k < size; ++k) {
    values[k] = rounded[k] = static_cast<Real>(values[k]);
  }
  for (Real* output : combination.outputs) {
    if (output != nullptr) {
      std::copy_n(rounded.begin(), size, output + begin);
    }
  }
  for (int i = 0; i < combination.dot_count; ++i) {
    const Real* operand = combination.dot_operands[i];
    dots[i].add(chunk_dot(values, operand != nullptr ? operand + begin : rounded.data(), size));
  }
}

}  // namespace

template <class Real>
void combine(exec::OpenMp launcher, const Chunks& chunks,
             const LinearCombination<Real>& combination, const reduce::Sums& sums) {
  const auto combine_chunks = [&](std::int64_t begin, std::int64_t end) {
    std::array<reduce::ExactSum, kMaxOperands> dots;
    exec::run_native([&] {
      for (std::int64_t chunk = begin; chunk < end; ++chunk) {
        combine_chunk(combination, chunks[chunk], dots);
      }
    });
    sums.merge(0, std::span(dots).first(combination.dot_count));
  };
  exec::parallel_for(*launcher.device, chunks.count(), std::cref(combine_chunks));
}

template <class Real>
DotProducts VectorAlgebra<Real>::operator()(const LinearCombination<Real>& combination) {
  exec::with_launcher(*device_,
                      [&](auto launcher) { combine(launcher, chunks_, combination, sums_); });
  DotProducts dots{};
  if (combination.dot_count > 0) {
    sums_.take(std::span(dots).first(combination.dot_count));
  }
  return dots;
}

template class VectorAlgebra<float>;
template class VectorAlgebra<double>;

}  // namespace lockstep::optimize
