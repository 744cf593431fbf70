/// One pass over the vectors: a linear combination, and its dot products with others.
///
/// Memory bounds it. A chunk of a grain is summed in double precision, in an order that both back
/// ends keep: element k goes to lane k mod 32, and the lanes are folded in halves. The chunks' sums
/// are then added exactly.
#pragma once

#include <algorithm>
#include <array>

#include "exec/share.hpp"
#include "lockstep/exec/cuda.hpp"
#include "lockstep/optimize/settings.hpp"
#include "lockstep/reduce/sums.hpp"

namespace lockstep::optimize {

inline constexpr int kLanes = 32;
inline constexpr int kChunk = 512;
inline constexpr int kMaxOperands = Settings::kMaxHistory + 1;

/// The chunks of a rank's part of a vector.
struct Chunks {
  std::int64_t length;
  std::int64_t grain;

  struct Extent {
    std::int64_t begin;
    int size;
  };

  [[nodiscard]] LOCKSTEP_HD std::int64_t in_grain() const { return exec::pieces(grain, kChunk); }
  [[nodiscard]] std::int64_t count() const {
    return length / grain * in_grain() + exec::pieces(length % grain, kChunk);
  }
  LOCKSTEP_HD Extent operator[](std::int64_t chunk) const {
    const std::int64_t offset = chunk % in_grain() * kChunk;
    const std::int64_t begin = chunk / in_grain() * grain + offset;
    const std::int64_t left = std::min(grain - offset, length - begin);
    return {begin, left < kChunk ? static_cast<int>(left) : kChunk};
  }
};

/// The combination is rounded once. An output may be one of its terms, but not a partner.
template <class Real>
struct Pass {
  struct Term {
    double factor;
    const Real* vector;
  };
  std::array<Term, kMaxOperands> terms{};
  std::array<const Real*, kMaxOperands> partners{};  ///< Null for the combination itself.
  std::array<Real*, 2> outputs{};
  int term_count = 0;
  int partner_count = 0;

  Pass& add(double factor, const Real* vector) {
    terms.at(term_count++) = {factor, vector};
    return *this;
  }
  Pass& store(Real* output, Real* copy = nullptr) {
    outputs = {output, copy};
    return *this;
  }
  Pass& dot(const Real* partner) {
    partners.at(partner_count++) = partner;
    return *this;
  }
  Pass& square() { return dot(nullptr); }
};

/// The totals, in the order of the partners.
using Dots = std::array<double, kMaxOperands>;

/// Runs passes on a rank's part of the vectors.
template <class Real>
class Passes {
 public:
  Passes(const comm::Context& context, const Chunks& chunks)
      : device_(&context.device()), chunks_(chunks), sums_(context, kMaxOperands) {}

  /// A pass without dot products is only queued.
  Dots operator()(const Pass<Real>& pass);

 private:
  exec::Device* device_;
  Chunks chunks_;
  reduce::Sums sums_;
};

template <class Real>
void run_pass(exec::Cuda launcher, const Chunks& chunks, const Pass<Real>& pass,
              const reduce::Sums& sums);

}  // namespace lockstep::optimize
