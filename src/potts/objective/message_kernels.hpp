/// The kernels that fill and empty the messages which `plan/messages.hpp` describes.
#pragma once

#include "potts/objective/coupling_kernels.hpp"
#include "potts/plan/messages.hpp"

namespace lockstep::potts {

/// A team packs a block that another rank needs if `T` is constant, and otherwise adds the block
/// that the other rank sent back.
template <int kStates, class T>
struct TransferBoundary {
  CouplingView<T> x;
  const ColumnPair* pairs;
  float* boundary;
  int first_slot;

  template <class Team>
  LOCKSTEP_HD void operator()(std::int64_t item, const Team& team) const {
    const ColumnPair pair = pairs[first_slot + item];
    T* owned = x.vector + x.partition.block_offset(pair.owner, pair.other);
    float* copy = boundary + (first_slot + item) * kStates * kStates;
    // Scratch memory lets all loads start before the first store.
    team.template each<kStates * kStates>(
        [&](int k) { team.scratch[k] = std::is_const_v<T> ? owned[k] : owned[k] + copy[k]; });
    team.template each<kStates * kStates>([&](int k) {
      if constexpr (std::is_const_v<T>) {
        copy[k] = team.scratch[k];
      } else {
        owned[k] = team.scratch[k];
      }
    });
  }
};

/// A team packs a block, and raises the maxima of the other column's features.
template <int kStates>
struct PackWithMaxima {
  static constexpr int kGap = kStates - 1;
  CouplingView<const float> x;
  const ColumnPair* pairs;
  float* boundary;
  std::uint64_t* maxima;

  template <class Team>
  LOCKSTEP_HD void operator()(std::int64_t item, const Team& team) const {
    const ColumnPair pair = pairs[item];
    const CouplingBlock<kStates> block(
        team, x.vector + x.partition.block_offset(pair.owner, pair.other), false);
    float* copy = boundary + item * kStates * kStates;
    team.template each<kStates * kStates>(
        [&](int k) { copy[k] = block.values[transposed<kStates>(k)]; });
    team.template each<kGap>(
        [&](int a) { raise_maximum(maxima[pair.other * kGap + a], block.largest(a)); });
  }
};

/// Item (peer, feature) raises a feature's maximum to the one that a peer sent.
struct MergeMaxima {
  const std::uint64_t* received;
  int features;
  std::uint64_t* maxima;

  LOCKSTEP_HD void operator()(std::int64_t item) const {
    exec::atomic_max(maxima[item % features], received[item]);
  }
};

/// Sets the scale that `ComputeLogitMaps` will find for a feature, before all its couplings arrive.
struct SetScales {
  const std::uint64_t* maxima;
  LogitMap* logits;

  LOCKSTEP_HD void operator()(std::int64_t feature) const {
    const auto largest = std::bit_cast<float>(static_cast<std::uint32_t>(maxima[feature]));
    logits[feature].inverse_scale =
        kMaxQuantized / (largest > FeatureSums::kLeast ? largest : FeatureSums::kLeast);
  }
};

/// The operand as a group exchanges it: a row for each feature, with its logit map and its
/// integers.
struct OperandRows {
  static_assert(sizeof(LogitMap) == kLogitWords * sizeof(std::int32_t));
  std::int32_t* words;
  int features;  ///< The alignment's.

  [[nodiscard]] LOCKSTEP_HD std::int32_t* row(std::int64_t feature) const {
    return words + feature * (kLogitWords + features);
  }
  LOCKSTEP_HD void store(int feature, int k, const std::array<std::int32_t, 4>& values) const {
    LOCKSTEP_UNROLL
    for (int e = 0; e < 4; ++e) {
      row(feature)[kLogitWords + k + e] = values[e];
    }
  }
};

struct ExportLogitMaps {
  const LogitMap* logits;
  OperandRows rows;

  LOCKSTEP_HD void operator()(std::int64_t feature) const {
    std::memcpy(rows.row(feature), logits + feature, sizeof(LogitMap));
  }
};

/// An item copies four words of a feature's row to the logit maps or to the product's operand.
template <class Operand>
struct ImportOperand {
  OperandRows rows;
  LogitMap* logits;
  Operand operand;

  LOCKSTEP_HD void operator()(std::int64_t item) const {
    const ColumnItem feature(item, {}, (kLogitWords + rows.features) / 4);
    const std::array<std::int32_t, 4> values = load_four<std::int32_t>(rows.words + 4 * item);
    if (feature.index == 0) {
      logits[feature.i] = std::bit_cast<LogitMap>(values);
    } else {
      operand.store(feature.i, 4 * feature.index - kLogitWords, values);
    }
  }
};

/// A message holds the moments column by column, so that each rank's columns are contiguous.
/// Returns the moment that item (column, row, a) of a message stands for.
template <int kGap>
LOCKSTEP_HD std::int64_t& moment_at(const Moments& moments, int rows, std::int64_t item) {
  const std::int64_t run = item / kGap;
  return moments.values[run % rows * moments.stride + run / rows * kGap + item % kGap];
}

template <int kGap>
struct ExportMoments {
  Moments moments;
  int rows;
  std::int64_t* exported;

  LOCKSTEP_HD void operator()(std::int64_t item) const {
    exported[item] = moment_at<kGap>(moments, rows, item);
  }
};

/// Sets the moments of a rank's own columns to the sums of its group's messages.
template <int kGap>
struct ImportMoments {
  const std::int64_t* imported;
  int messages;
  int rows;
  Moments moments;

  LOCKSTEP_HD void operator()(std::int64_t item) const {
    std::int64_t sum = 0;
    for (int m = 0; m < messages; ++m) {
      sum += imported[std::int64_t{m} * rows * moments.features + item];
    }
    moment_at<kGap>(moments, rows, item) = sum;
  }
};

}  // namespace lockstep::potts
