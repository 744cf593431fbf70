/// What the two back ends' products with the one-hot matrix X share. X has a row for each sequence
/// and a column for each feature. The other factor holds integers, so all sums are exact.
///
/// `CpuProducts` and `GpuProducts` have the same members:
///
///   Operand                 that factor, with `store(feature of the panel, k, four integers)`
///   neighbours(...)         for some of the pairs of sequences, how many are alike, by sequence
///   energies(batch, J, Z)   Z = X J
///   moments(batch, R, G)    G += X' R, or G = X' R for the first batch. The last row is R's total.
///   for_each_team(...)      runs `kernel(item, team)`
///
/// A team is a warp, or one host thread. `team.each<N>(step)` runs N independent steps and waits
/// for them, and `team.block` is room for a block of couplings.
#pragma once

#include <cmath>

#include "potts/plan.hpp"

namespace lockstep::potts {

/// The operands' integers are at most about this, and fit in three signed bytes.
inline constexpr float kLargestInteger = 127 << 16;
inline constexpr int kLargestBlock =
    state_count(Alphabet::protein) * state_count(Alphabet::protein);

/// NaN and infinity give zero. They reach the objective through the penalties.
LOCKSTEP_HD std::int32_t to_integer(float value) {
  return static_cast<std::int32_t>(std::rint(std::abs(value) < kLargestInteger + 256 ? value : 0));
}

/// The alignment on the device, column by column. It is padded with weightless gaps.
struct Sequences {
  const std::uint8_t* states;
  int padded_depth;
  int length;
  int gap;

  [[nodiscard]] LOCKSTEP_HD const std::uint8_t* column(int i) const {
    return states + std::int64_t{i} * padded_depth;
  }
};

/// A row for each of a panel's features, and a place for each of a batch's sequences.
struct Energies {
  float* values;
  std::int64_t stride;
  int features;
};

/// A row for each of all the features, and a place for each of a panel's.
struct Moments {
  std::int64_t* values;
  std::int64_t stride;
  int features;
};

}  // namespace lockstep::potts
