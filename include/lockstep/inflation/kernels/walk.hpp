/// What a launch of histories is given, and the sums that it leaves.
#pragma once

#include "lockstep/inflation/model.hpp"
#include "lockstep/random/stream.hpp"

namespace lockstep::inflation::detail {

/// A record's sums. First come those of 1 for each survivor, and of the weight w and its powers.
enum Sum : std::uint8_t { kSurvivors, kWeight, kWeight2, kWeight4, kCommonSums };

/// Then these for each observable's deviation d. The observables are the state's components and
/// the log-weight.
enum Moment : std::uint8_t { kD, kD2, kD3, kD4, kWD, kWD2, kW2D, kW2D2, kW2D3, kW2D4, kMoments };

constexpr int sum_count(int components) { return kCommonSums + kMoments * (components + 1); }

/// The power of w in a sum.
constexpr int weight_power(int sum) {
  if (sum < kCommonSums) {
    return sum == kWeight4 ? 4 : sum;
  }
  const int moment = (sum - kCommonSums) % kMoments;
  return (moment >= kWD ? 1 : 0) + (moment >= kW2D ? 1 : 0);
}

/// Weights are relative to a power of two. This is its exponent where no history survives.
inline constexpr float kMinExponent = -0x1p50F;

/// A chunk's histories are summed in floating point, in a fixed order. This size divides 4096.
constexpr int chunk_size(int real_bytes, int components, bool is_guided) {
  return real_bytes == 4 && components == 1 && !is_guided ? 4096 : 1024;
}

/// Points in a guide's table for one step.
inline constexpr int kSteerNodes = 128;

/// A guided step draws its noise around the reference path's plus `shift`, with this width.
template <class Real>
struct Steer {
  Real shift;
  Real width;
};

enum class Stride : std::uint8_t {
  free,
  walled,  ///< The noise may be drawn from the part of its distribution that clears the barrier.
  pinned   ///< The step ends on the reference path.
};

/// One step, as all histories share it.
template <class Real>
struct alignas(16) Stage {
  Real lower;  ///< The barriers, as deviations at the step's end.
  Real upper;
  int record;  ///< Which record follows the step, or -1.
  Stride stride;
  std::array<Real, kMaxComponents> reference;  ///< At the step's start.
  Real pull;                                   ///< The reference path's noise.
  Real origin;  ///< The deviation at the table's first point, and points for each unit from there.
  Real scale;
};

/// Which histories a launch takes. The first starts a chunk.
struct Batch {
  std::uint64_t first;
  std::int64_t count;
};

template <class Real>
struct Walk {
  random::Stream stream;
  const Stage<Real>* stages;
  const Steer<Real>* table;  ///< Null unless guided.
  int steps;
  int records;
  Real dt;
  Real root_dt;
  Real bits_per_log;  ///< log2(e), or 0 to leave the model's weight out.
  Real first_bits;    ///< 0, or -infinity if the start is past an absorbing barrier.
  Barriers barriers;
  /// Whether each history runs twice, so that every record has the weight that it ends with.
  bool replays;
  Batch batch;
  /// For each chunk and record: the sums, and the exponent that their weights are relative to.
  double* partials;
};

}  // namespace lockstep::inflation::detail
