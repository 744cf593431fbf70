/// The minimiser's vector algebra: a linear combination of vectors and its dot products with other
/// vectors, fused into one pass over memory.
///
/// Memory bandwidth bounds the pass. A chunk of a grain is summed in double precision, in an order
/// that both back ends keep: element k goes to lane k mod 32, and the lanes are folded in halves.
/// The chunks' sums are then added exactly.
#pragma once

#include <algorithm>
#include <array>

#include "exec/share.hpp"
#include "lockstep/exec/cuda.hpp"
#include "lockstep/exec/openmp.hpp"
#include "lockstep/optimize/settings.hpp"
#include "lockstep/reduce/sums.hpp"

namespace lockstep::optimize {

inline constexpr int kLanes = 32;
inline constexpr int kChunk = 512;
inline constexpr int kMaxOperands = Settings::kMaxHistory + 1;

/// Returns the sum of a chunk's lanes on the host, and overwrites them.
inline double fold_lanes(std::array<double, kLanes>& lanes) {
  for (int half = kLanes / 2; half > 0; half /= 2) {
    for (int lane = 0; lane < half; ++lane) {
      lanes[lane] += lanes[lane + half];
    }
  }
  return lanes[0];
}

/// Cuts a rank's part of a vector into chunks of up to `kChunk` elements, none of which crosses the
/// end of a grain.
struct Chunks {
  std::int64_t length;
  std::int64_t grain;

  struct Extent {
    std::int64_t begin;
    int size;
  };

  [[nodiscard]] LOCKSTEP_HD std::int64_t in_grain() const { return exec::ceil_div(grain, kChunk); }
  [[nodiscard]] std::int64_t count() const {
    return length / grain * in_grain() + exec::ceil_div(length % grain, kChunk);
  }
  LOCKSTEP_HD Extent operator[](std::int64_t chunk) const {
    const std::int64_t offset = chunk % in_grain() * kChunk;
    const std::int64_t begin = chunk / in_grain() * grain + offset;
    const std::int64_t left = std::min(grain - offset, length - begin);
    return {begin, left < kChunk ? static_cast<int>(left) : kChunk};
  }
};

/// A sum of scaled vectors, the vectors that receive it, and the vectors to take its dot products
/// with. The sum is rounded once. An output may be one of the terms, but not a dot product's
/// operand.
template <class Real>
struct LinearCombination {
  struct Term {
    double factor;
    const Real* vector;
  };
  std::array<Term, kMaxOperands> terms{};
  /// A null operand stands for the combination itself.
  std::array<const Real*, kMaxOperands> dot_operands{};
  std::array<Real*, 2> outputs{};
  int term_count = 0;
  int dot_count = 0;

  LinearCombination& add(double factor, const Real* vector) {
    terms.at(term_count++) = {factor, vector};
    return *this;
  }
  LinearCombination& store(Real* output, Real* copy = nullptr) {
    outputs = {output, copy};
    return *this;
  }
  LinearCombination& dot(const Real* operand) {
    dot_operands.at(dot_count++) = operand;
    return *this;
  }
  LinearCombination& square() { return dot(nullptr); }
};

/// The dot products over all ranks, in the order of their operands.
using DotProducts = std::array<double, kMaxOperands>;

/// Evaluates linear combinations on a rank's part of the vectors.
template <class Real>
class VectorAlgebra {
 public:
  VectorAlgebra(const comm::Context& context, const Chunks& chunks)
      : device_(&context.device()), chunks_(chunks), sums_(context, kMaxOperands) {}

  /// A combination without dot products is only queued, and the call does not wait for it.
  DotProducts operator()(const LinearCombination<Real>& combination);

 private:
  exec::Device* device_;
  Chunks chunks_;
  reduce::Sums sums_;
};

template <class Real>
void combine(exec::OpenMp launcher, const Chunks& chunks,
             const LinearCombination<Real>& combination, const reduce::Sums& sums);
template <class Real>
void combine(exec::Cuda launcher, const Chunks& chunks, const LinearCombination<Real>& combination,
             const reduce::Sums& sums);

}  // namespace lockstep::optimize
