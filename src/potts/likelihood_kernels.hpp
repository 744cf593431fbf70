/// The sequences' side of the objective: column statistics, and each site's conditional likelihood.
#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <numbers>

#include "lockstep/exec/math.hpp"
#include "potts/products.hpp"

namespace lockstep::potts {

using Four = std::array<float, 4>;

/// Four consecutive sequences' values, which load as one word.
template <class T>
LOCKSTEP_HD std::array<T, 4> load_four(const T* first) {
  std::array<T, 4> four{};
  std::memcpy(&four, __builtin_assume_aligned(first, sizeof four), sizeof four);
  return four;
}

/// Item (i, n) of the device's states, from the alignment's rows.
struct Transpose {
  const std::uint8_t* rows;
  int depth;
  Sequences shape;
  std::uint8_t* states;

  LOCKSTEP_HD void operator()(std::int64_t item) const {
    const std::int64_t n = item % shape.padded_depth;
    states[item] = n < depth ? rows[n * shape.length + item / shape.padded_depth]
                             : static_cast<std::uint8_t>(shape.gap);
  }
};

/// Item (i, a): the state's count in the column, and its weighted frequency.
struct Census {
  Sequences sequences;
  const float* weights;
  double neff;
  std::int32_t* counts;
  float* frequencies;

  LOCKSTEP_HD void operator()(std::int64_t item) const {
    const std::uint8_t* states = sequences.column(static_cast<int>(item / (sequences.gap + 1)));
    const auto a = static_cast<std::uint8_t>(item % (sequences.gap + 1));
    std::array<double, 4> sums{};
    std::int32_t count = 0;
    for (int n = 0; n < sequences.padded_depth; n += 4) {
      const std::array<std::uint8_t, 4> state = load_four(states + n);
      const std::array<float, 4> weight = load_four(weights + n);
      LOCKSTEP_UNROLL
      for (int e = 0; e < 4; ++e) {
        const float own = state[e] == a ? weight[e] : 0;
        sums[e] += own;
        count += own > 0 ? 1 : 0;
      }
    }
    counts[item] = count;
    frequencies[item] = static_cast<float>((sums[0] + sums[1] + sums[2] + sums[3]) / neff);
  }
};

/// How a feature's integer product Z gives its logit against the gap: z = bias + unit Z.
struct alignas(16) Logit {
  float field;  ///< v_i(a).
  float bias;
  float unit;
  float per_unit;
};

/// Evenly spread over (-1/2, 1/2). Added before rounding, it keeps the errors of a large family's
/// small, equal residuals from all going one way.
LOCKSTEP_HD float dither(std::uint32_t sequence) {
  constexpr std::uint32_t kGolden = 0x9e3779b9;
  return static_cast<float>(static_cast<int>(sequence * kGolden >> 10) * 2 + 1) * 0x1p-23F - 0.5F;
}

/// An item is a column of the panel and four sequences of the batch. It returns their
/// w (log sum_a exp z(a) - z(x)), and stores the residuals w (softmax(z)(a) - [a = x]).
/// Memory bounds it: four bytes in and three out for each feature and sequence.
template <int kStates, class Operand>
struct Conditionals {
  static constexpr int kGap = kStates - 1;

  Sequences sequences;
  const float* weights;
  Range panel;
  Range batch;  ///< Padded to whole stages.
  const Logit* logits;
  Energies energies;
  Operand residuals;

  LOCKSTEP_HD double operator()(std::int64_t item) const {
    const int groups = batch.size() / 4;
    const int column = static_cast<int>(item) / groups;
    const int n = static_cast<int>(item) % groups * 4;
    const auto bytes = load_four(sequences.column(panel.begin + column) + batch.begin + n);
    const std::array<int, 4> state{bytes[0], bytes[1], bytes[2], bytes[3]};
    const Four weight = load_four(weights + batch.begin + n);

    std::array<Four, kGap> z{};
    Four top{};
    Four observed{};
    LOCKSTEP_UNROLL
    for (int a = 0; a < kGap; ++a) {
      const Logit logit = logits[column * kGap + a];
      const Four product = load_four(energies.values + (column * kGap + a) * energies.stride + n);
      LOCKSTEP_LANES
      for (int e = 0; e < 4; ++e) {
        z[a][e] = std::fma(product[e], logit.unit, logit.bias);
        top[e] = z[a][e] > top[e] ? z[a][e] : top[e];
        observed[e] = state[e] == a ? z[a][e] : observed[e];
      }
    }
    Four total{};
    LOCKSTEP_LANES
    for (int e = 0; e < 4; ++e) {
      total[e] = math::portable::exp(-top[e]);
    }
    LOCKSTEP_UNROLL
    for (int a = 0; a < kGap; ++a) {
      LOCKSTEP_LANES
      for (int e = 0; e < 4; ++e) {
        z[a][e] = math::portable::exp(z[a][e] - top[e]);
        total[e] += z[a][e];
      }
    }
    Four whole{};
    Four scale{};
    Four shift{};
    LOCKSTEP_LANES
    for (int e = 0; e < 4; ++e) {
      whole[e] = weight[e] * kLargestInteger;
      scale[e] = whole[e] / total[e];
      shift[e] = dither(batch.begin + n + e);
    }
    LOCKSTEP_UNROLL
    for (int a = 0; a < kGap; ++a) {
      std::array<std::int32_t, 4> residual{};
      LOCKSTEP_LANES
      for (int e = 0; e < 4; ++e) {
        const float own = whole[e];
        residual[e] = to_integer(std::fma(z[a][e], scale[e], shift[e] - (state[e] == a ? own : 0)));
      }
      residuals.store(column * kGap + a, n, residual);
    }
    double loss = 0;
    for (int e = 0; e < 4; ++e) {
      loss += weight[e] * (math::portable::log(total[e]) + (top[e] - observed[e]));
    }
    return loss;
  }
};

}  // namespace lockstep::potts
