/// The kernels that run over the sequences: the columns' frequencies, and each site's conditional
/// likelihood.
#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <numbers>

#include "lockstep/exec/math.hpp"
#include "potts/gemm/one_hot_products.hpp"

namespace lockstep::potts {

using Four = std::array<float, 4>;

/// The logit of a state that has no probability.
inline constexpr float kExcludedLogit = -1e30F;

/// Which of a kernel's states the model has.
struct ModelStates {
  int letters;  ///< The states from here up to the gap only pad the alphabet.
  bool ignores_gaps;
};

/// Loads the values of four consecutive sequences with one instruction.
template <class T>
LOCKSTEP_HD std::array<T, 4> load_four(const T* first) {
  std::array<T, 4> four{};
  std::memcpy(&four, __builtin_assume_aligned(first, sizeof four), sizeof four);
  return four;
}

/// Item (i, n) copies one state from the alignment's rows to the device's columns.
struct TransposeAlignment {
  const std::uint8_t* rows;
  int depth;
  int gap;  ///< The gap in the rows, whose alphabet is not padded.
  DeviceAlignment shape;
  std::uint8_t* states;

  LOCKSTEP_HD void operator()(std::int64_t item) const {
    const std::int64_t n = item % shape.padded_depth;
    const int state = n < depth ? rows[n * shape.length + item / shape.padded_depth] : gap;
    states[item] = static_cast<std::uint8_t>(state == gap ? shape.gap : state);
  }
};

/// Item (i, a) sets the count and the weighted frequency of state a in column i.
struct CountStates {
  DeviceAlignment sequences;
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

/// The affine map from a feature's integer product Z to its logit against the gap: z = bias + scale
/// Z.
struct alignas(16) LogitMap {
  float field;  ///< The field v_i(a).
  float bias;
  float scale;
  float inverse_scale;
};

/// Returns a number that is spread evenly over (-1/2, 1/2) by the sequence's index. Adding it
/// before rounding keeps the errors of a large family's small, equal residuals from all having one
/// sign.
LOCKSTEP_HD float dither(std::uint32_t sequence) {
  constexpr std::uint32_t kGolden = 0x9e3779b9;
  return static_cast<float>(static_cast<int>(sequence * kGolden >> 10) * 2 + 1) * 0x1p-23F - 0.5F;
}

/// An item is one column of the panel and four sequences of the batch. The kernel returns their
/// loss w (log sum_a exp z(a) - z(x)), and stores the residuals w (softmax(z)(a) - [a = x]) as
/// integers. Memory bandwidth bounds it: four bytes in and three out for each feature and sequence.
template <int kStates, class Operand>
struct ConditionalLikelihood {
  static constexpr int kGap = kStates - 1;

  DeviceAlignment sequences;
  const float* weights;
  Range panel;
  Range batch;  ///< The batch is padded to a multiple of `tiles::kDepth`.
  const LogitMap* logits;
  Energies energies;
  Operand residuals;
  bool ignores_gaps;  ///< If so, the softmax leaves the gap out, and a site with one has no weight.

  /// Returns the weights of the batch's sequences from n on, in a column where they have these
  /// states.
  [[nodiscard]] LOCKSTEP_HD Four site_weights(int n, const std::array<int, 4>& state) const {
    Four weight = load_four(weights + batch.begin + n);
    const int ignored = ignores_gaps ? kGap : -1;
    LOCKSTEP_LANES
    for (int e = 0; e < 4; ++e) {
      weight[e] = state[e] == ignored ? 0 : weight[e];
    }
    return weight;
  }

  LOCKSTEP_HD double operator()(std::int64_t item) const {
    const int groups = batch.size() / 4;
    const int column = static_cast<int>(item) / groups;
    const int n = static_cast<int>(item) % groups * 4;
    const auto bytes = load_four(sequences.column(panel.begin + column) + batch.begin + n);
    const std::array<int, 4> state{bytes[0], bytes[1], bytes[2], bytes[3]};
    const Four weight = site_weights(n, state);
    const float gap_logit = ignores_gaps ? kExcludedLogit : 0;

    std::array<Four, kGap> z{};
    Four max_logit{gap_logit, gap_logit, gap_logit, gap_logit};
    Four observed{};
    LOCKSTEP_UNROLL
    for (int a = 0; a < kGap; ++a) {
      const LogitMap logit = logits[column * kGap + a];
      const Four product = load_four(energies.values + (column * kGap + a) * energies.stride + n);
      LOCKSTEP_LANES
      for (int e = 0; e < 4; ++e) {
        z[a][e] = std::fma(product[e], logit.scale, logit.bias);
        max_logit[e] = z[a][e] > max_logit[e] ? z[a][e] : max_logit[e];
        observed[e] = state[e] == a ? z[a][e] : observed[e];
      }
    }
    Four total{};
    LOCKSTEP_LANES
    for (int e = 0; e < 4; ++e) {
      total[e] = math::portable::exp(gap_logit - max_logit[e]);
    }
    LOCKSTEP_UNROLL
    for (int a = 0; a < kGap; ++a) {
      LOCKSTEP_LANES
      for (int e = 0; e < 4; ++e) {
        z[a][e] = math::portable::exp(z[a][e] - max_logit[e]);
        total[e] += z[a][e];
      }
    }
    Four quantized_weight{};
    Four scale{};
    Four shift{};
    LOCKSTEP_LANES
    for (int e = 0; e < 4; ++e) {
      quantized_weight[e] = weight[e] * kMaxQuantized;
      scale[e] = quantized_weight[e] / total[e];
      shift[e] = dither(batch.begin + n + e);
    }
    LOCKSTEP_UNROLL
    for (int a = 0; a < kGap; ++a) {
      std::array<std::int32_t, 4> residual{};
      LOCKSTEP_LANES
      for (int e = 0; e < 4; ++e) {
        const float own = quantized_weight[e];
        residual[e] = quantize(std::fma(z[a][e], scale[e], shift[e] - (state[e] == a ? own : 0)));
      }
      residuals.store(column * kGap + a, n, residual);
    }
    double loss = 0;
    for (int e = 0; e < 4; ++e) {
      loss += weight[e] * (math::portable::log(total[e]) + (max_logit[e] - observed[e]));
    }
    return loss;
  }
};

}  // namespace lockstep::potts
