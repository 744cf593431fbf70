/// The kernels that turn the minimiser's vector x into the operand of the product Z = X J. With g
/// the gap, and mu the columns' weighted frequencies, the logits against the gap are
///
///   D_ij(a, b) = J_ij(a, b) - J_ij(g, b)
///   v_i(a)     = u_i(a) - sum_jb D_ij(a, b) mu_j(b)
///   z_i(a)     = v_i(a) + sum_j D_ij(a, g) + sum_jb X_jb (D_ij(a, b) - D_ij(a, g))
///
/// where u are the centred fields that x holds. A team takes one pair of columns, so that the
/// pair's block of couplings is read and written in order, whichever column owns it. If gaps are
/// ignored, their couplings stay zero, and so D = J.
#pragma once

#include <algorithm>

#include "lockstep/exec/atomic.hpp"
#include "potts/objective/likelihood_kernels.hpp"
#include "potts/plan/partition.hpp"

namespace lockstep::potts {

/// The floats of a team's scratch memory, which hold a block of couplings or a run of pair terms.
constexpr int scratch_size(int states) { return std::max(states * states, 21 * 21); }

/// The L2 penalties lambda_s on the fields and lambda_p on the couplings.
struct L2Penalties {
  float field;
  float coupling;
};

/// Splits a kernel's item into a column i of a range, and an index among that column's `per_column`
/// items.
struct ColumnItem {
  int i;
  int index;

  LOCKSTEP_HD ColumnItem(std::int64_t item, Range columns, int per_column)
      : i(columns.begin + static_cast<int>(item) / per_column),
        index(static_cast<int>(item) % per_column) {}
};

/// Returns where element k of a block lies in the block's transpose.
template <int kStates>
LOCKSTEP_HD int transposed(int k) {
  return k % kStates * kStates + k / kStates;
}

/// The matrix J_ij, loaded into a team's scratch memory. A column's couplings with itself are zero.
template <int kStates>
struct CouplingBlock {
  static constexpr int kGap = kStates - 1;
  const float* values;

  template <class Team>
  LOCKSTEP_HD CouplingBlock(const Team& team, const CouplingView<const float>& x, int i, int j)
      : CouplingBlock(team, i != j ? x.block(i, j) : nullptr, x.partition.owns_pair(i, j)) {}

  template <class Team>
  LOCKSTEP_HD CouplingBlock(const Team& team, const float* stored, bool is_owner)
      : values(team.scratch) {
    team.template each<kStates * kStates>([&](int k) {
      team.scratch[is_owner ? k : transposed<kStates>(k)] = stored != nullptr ? stored[k] : 0;
    });
  }

  LOCKSTEP_HD float operator()(int a, int b) const { return values[a * kStates + b]; }
  [[nodiscard]] LOCKSTEP_HD float d(int a, int b) const { return (*this)(a, b) - (*this)(kGap, b); }

  /// Returns the largest magnitude that must be quantised for state a.
  [[nodiscard]] LOCKSTEP_HD float largest(int a) const {
    float found = 0;
    LOCKSTEP_UNROLL
    for (int b = 0; b < kStates; ++b) {
      const float size = std::abs(d(a, b) - d(a, kGap));
      found = size > found ? size : found;
    }
    return found;
  }
};

/// Raises a maximum that is held as the bits of a float, which order as magnitudes do.
LOCKSTEP_HD void raise_maximum(std::uint64_t& maximum, float magnitude) {
  exec::atomic_max(maximum, std::bit_cast<std::uint32_t>(magnitude));
}

/// What the pair (i, j) adds to the sums of feature (i, a): sum_b D(a, b) mu_j(b), D(a, g), its
/// share of |J_ij|^2, and the largest magnitude that must be quantised.
struct alignas(16) PairTerms {
  float mean;
  float at_gap;
  float squares;
  float largest;
};

/// Team (i, j) computes the pair's terms for each state a, with j on an arc of the columns.
template <int kStates>
struct ComputePairTerms {
  static constexpr int kGap = kStates - 1;
  CouplingView<const float> x;
  Range panel;
  Range arc;
  const float* frequencies;
  PairTerms* terms;
  /// If this is not null, the halo's pairs are left out, and the others raise the features' maxima.
  std::uint64_t* maxima;

  template <class Team>
  LOCKSTEP_HD void operator()(std::int64_t item, const Team& team) const {
    const ColumnItem at(item, panel, arc.size());
    const int j = arc.around(at.index, x.partition.length);
    if (maxima != nullptr && x.partition.is_in_halo(at.i, j)) {
      return;
    }
    const CouplingBlock<kStates> block(team, x, at.i, j);
    team.template each<kGap>([&](int a) {
      // The squares of the gap's row are shared out among the features.
      PairTerms term{0, block.d(a, kGap), block(kGap, a) * block(kGap, a), block.largest(a)};
      term.squares += a == 0 ? block(kGap, kGap) * block(kGap, kGap) : 0;
      LOCKSTEP_UNROLL
      for (int b = 0; b < kStates; ++b) {
        term.mean = std::fma(block.d(a, b), frequencies[j * kStates + b], term.mean);
        term.squares = std::fma(block(a, b), block(a, b), term.squares);
      }
      terms[(std::int64_t{at.i - panel.begin} * x.partition.length + j) * kGap + a] = term;
      if (maxima != nullptr) {
        raise_maximum(maxima[at.i * kGap + a], term.largest);
      }
    });
  }
};

/// The sums of a feature's terms over some of the columns j.
struct FeatureSums {
  /// There are too few features to fill a GPU, so their terms are first summed in segments of this
  /// length.
  static constexpr int kSegment = 16;
  /// The largest magnitude starts above zero, so that its inverse is finite.
  static constexpr float kLeast = 1e-20F;

  double mean = 0;
  double at_gap = 0;
  double squares = 0;
  float largest = kLeast;

  LOCKSTEP_HD void add(const PairTerms term) {
    mean += term.mean;
    at_gap += term.at_gap;
    squares += term.squares;
    largest = term.largest > largest ? term.largest : largest;
  }

  LOCKSTEP_HD static int segments(int length) { return exec::ceil_div(length, kSegment); }
};

/// Item (i, segment, a) replaces the segment's first terms by the segment's sums.
struct SumSegments {
  int length;
  int gap;
  PairTerms* terms;

  LOCKSTEP_HD void operator()(std::int64_t item) const {
    const ColumnItem at(item, {}, FeatureSums::segments(length) * gap);
    const int j = at.index / gap * FeatureSums::kSegment;
    PairTerms* first = terms + (std::int64_t{at.i} * length + j) * gap + at.index % gap;
    FeatureSums sums;
    for (int k = 0; k < std::min(int{FeatureSums::kSegment}, length - j); ++k) {
      sums.add(first[std::ptrdiff_t{k} * gap]);
    }
    *first = {static_cast<float>(sums.mean), static_cast<float>(sums.at_gap),
              static_cast<float>(sums.squares), sums.largest};
  }
};

/// Team (i, a) sets the feature's `LogitMap`, and its share of the L2 penalties. Both columns of a
/// pair count that pair, so each takes half. The segments must be added in order, and the latency
/// of their loads would bound one thread, so the team loads a run of them for its first thread.
struct ComputeLogitMaps {
  static constexpr int kRun = 96;
  static_assert(kRun * sizeof(PairTerms) <= scratch_size(0) * sizeof(float));

  ColumnPartition partition;
  const float* x;
  Range panel;
  const PairTerms* terms;
  L2Penalties penalties;
  LogitMap* logits;
  double* shares;  ///< For all of this rank's features.
  int letters;     ///< See `ModelStates`.

  template <class Team>
  LOCKSTEP_HD void operator()(std::int64_t item, const Team& team) const {
    const int gap = partition.states - 1;
    const ColumnItem at(item, panel, gap);
    const PairTerms* first =
        terms + std::int64_t{at.i - panel.begin} * partition.length * gap + at.index;
    const int segments = FeatureSums::segments(partition.length);
    const auto staged = [&](int k, int member) -> float& {
      return team.scratch[member * kRun + k];
    };
    FeatureSums sums;
    for (int done = 0; done < segments; done += kRun) {
      const int count = std::min(int{kRun}, segments - done);
      team.template each<kRun>([&](int k) {
        const PairTerms term =
            first[std::int64_t{done + std::min(k, count - 1)} * FeatureSums::kSegment * gap];
        staged(k, 0) = term.mean;
        staged(k, 1) = term.at_gap;
        staged(k, 2) = term.squares;
        staged(k, 3) = term.largest;
      });
      team.template each<1>([&](int /*step*/) {
        for (int k = 0; k < count; ++k) {
          sums.add({staged(k, 0), staged(k, 1), staged(k, 2), staged(k, 3)});
        }
      });
    }
    team.template each<1>([&](int /*step*/) {
      const bool is_letter = at.index < letters;
      const double field = is_letter ? x[partition.field_offset(at.i) + at.index] - sums.mean : 0;
      logits[item] = {static_cast<float>(field),
                      is_letter ? static_cast<float>(field + sums.at_gap) : kExcludedLogit,
                      sums.largest / kMaxQuantized, kMaxQuantized / sums.largest};
      shares[(at.i - partition.own.begin) * gap + at.index] =
          penalties.field * field * field + penalties.coupling * sums.squares / 2;
    });
  }
};

/// Returns a feature's share of the penalties.
struct PenaltyShare {
  const double* shares;

  LOCKSTEP_HD double operator()(std::int64_t feature) const { return shares[feature]; }
};

/// Team (i, j) rounds D_ij(a, b) - D_ij(a, g) to integers, and stores them as the product's
/// operand. The columns j lie on an arc.
template <int kStates, class Operand>
struct QuantizeCouplings {
  static constexpr int kGap = kStates - 1;
  CouplingView<const float> x;
  Range panel;
  Range arc;
  const LogitMap* logits;
  Operand operand;

  template <class Team>
  LOCKSTEP_HD void operator()(std::int64_t item, const Team& team) const {
    const ColumnItem at(item, panel, arc.size());
    const int j = arc.around(at.index, x.partition.length);
    const CouplingBlock<kStates> block(team, x, at.i, j);
    team.template each<kGap * kGap / 4>([&](int k) {
      const int a = 4 * k / kGap;
      const int b = 4 * k % kGap;
      const int feature = (at.i - panel.begin) * kGap + a;
      std::array<std::int32_t, 4> values{};
      LOCKSTEP_LANES
      for (int e = 0; e < 4; ++e) {
        values[e] =
            quantize((block.d(a, b + e) - block.d(a, kGap)) * logits[feature].inverse_scale);
      }
      operand.store(feature, j * kGap + b, values);
    });
  }
};

}  // namespace lockstep::potts
