/// The kernels that turn the moments G = X' R into the gradient by the fields and the couplings.
/// `coupling_kernels.hpp` defines the symbols.
#pragma once

#include "potts/objective/coupling_kernels.hpp"

namespace lockstep::potts {

/// Item (i, a) sets df/du_i(a), which equals df/dv_i(a).
struct FieldGradient {
  ColumnPartition partition;
  Range panel;
  const std::int64_t* totals;
  const LogitMap* logits;
  L2Penalties penalties;
  float* gradient;

  LOCKSTEP_HD void operator()(std::int64_t item) const {
    const ColumnItem at(item, panel, partition.states - 1);
    gradient[partition.field_offset(at.i) + at.index] =
        static_cast<float>(totals[item]) / kMaxQuantized + 2 * penalties.field * logits[item].field;
  }
};

/// The pairs (i, j) of a panel's columns i.
enum class PairKind : std::uint8_t {
  owned,  ///< Column i owns the pair.
  local,  ///< Column j owns the pair, and is on this rank.
  halo    ///< Column j owns the pair, and is on another rank.
};

/// Team (i, j) computes the half of df/dJ_ij that comes from column i's conditional likelihoods.
/// Each launch does one kind of pair, and a panel's owned pairs come before its local ones. The two
/// halves of a pair give the same sum in either order.
template <int kStates>
struct CouplingGradient {
  static constexpr int kGap = kStates - 1;
  PairKind kind;
  /// An arc of the columns j for the halo's pairs, and otherwise their distances from i, less one.
  Range others;
  CouplingView<const float> x;
  CouplingView<float> gradient;
  Range panel;
  Moments moments;
  const float* frequencies;
  const LogitMap* logits;
  L2Penalties penalties;
  bool ignores_gaps;

  template <class Team>
  LOCKSTEP_HD void operator()(std::int64_t item, const Team& team) const {
    const ColumnPartition& partition = x.partition;
    const ColumnItem at(item, panel, others.size());
    const bool is_owner = kind == PairKind::owned;
    const int i = at.i;
    const int j = kind == PairKind::halo
                      ? others.around(at.index, partition.length)
                      : partition.shifted(i, is_owner ? at.index + 1 : -at.index - 1);
    if (partition.owns_pair(i, j) != is_owner ||
        partition.is_in_halo(i, j) != (kind == PairKind::halo)) {
      if (is_owner) {
        float* unused = gradient.vector + partition.block_offset(i, j);
        team.template each<kStates * kStates>([&](int k) { unused[k] = 0; });
      }
      return;
    }
    compute_half(team, i, j);
    float* to = gradient.block(i, j);
    const float* coupling = x.block(i, j);
    const bool is_second = partition.own.contains(j) && j < (is_owner ? panel.begin : panel.end);
    if (is_owner) {
      team.template each<kStates * kStates>([&](int k) {
        team.scratch[k] = std::fma(2 * penalties.coupling, coupling[k], team.scratch[k]);
      });
    }
    const auto own = [&](int k) -> float& {
      return team.scratch[is_owner ? k : transposed<kStates>(k)];
    };
    if (is_second) {
      team.template each<kStates * kStates>([&](int k) { own(k) += to[k]; });
    }
    team.template each<kStates * kStates>([&](int k) { to[k] = own(k); });
  }

  /// Puts sum_n r_ni(a) [x_nj = b] - df/dv_i(a) mu_j(b) in the team's scratch memory. That matrix
  /// sums to zero over a, and to minus the field's penalty term over b, which gives the gap's row
  /// and column, unless gaps are ignored.
  template <class Team>
  LOCKSTEP_HD void compute_half(const Team& team, int i, int j) const {
    const int first = (i - panel.begin) * kGap;
    const float* by_field = gradient.vector + x.partition.field_offset(i);
    const std::int64_t* products = moments.values + std::int64_t{j} * kGap * moments.stride + first;
    float* half = team.scratch;
    team.template each<kGap * kGap>([&](int k) {
      const int a = k % kGap;
      const int b = k / kGap;
      half[a * kStates + b] =
          std::fma(static_cast<float>(products[b * moments.stride + a]), 1 / kMaxQuantized,
                   -by_field[a] * frequencies[j * kStates + b]);
    });
    team.template each<kGap>([&](int a) {
      float rest = -2 * penalties.field * logits[first + a].field;
      for (int b = 0; b < kGap; ++b) {
        rest -= half[a * kStates + b];
      }
      half[a * kStates + kGap] = ignores_gaps ? 0 : rest;
    });
    team.template each<kStates>([&](int b) {
      float rest = 0;
      for (int a = 0; a < kGap; ++a) {
        rest -= half[a * kStates + b];
      }
      half[kGap * kStates + b] = ignores_gaps ? 0 : rest;
    });
  }
};

/// Team (i, distance) adds the gradient of the group-L1 penalty lambda_g sqrt(|J_ij|^2 + epsilon)
/// to a block that column i owns, and stores the penalty. Epsilon is plmc's, and smooths the kink
/// at 0.
template <int kStates>
struct GroupPenalty {
  static constexpr double kEpsilon = 1e-3;
  ColumnPartition partition;
  double lambda;
  const float* x;
  float* gradient;
  double* shares;

  template <class Team>
  LOCKSTEP_HD void operator()(std::int64_t item, const Team& team) const {
    const ColumnItem at(item, partition.own, partition.blocks_per_column());
    const int j = partition.shifted(at.i, at.index + 1);
    const float* block = x + partition.block_offset(at.i, j);
    float* to = gradient + partition.block_offset(at.i, j);
    team.template each<kStates>([&](int b) {
      float squares = 0;
      for (int a = 0; a < kStates; ++a) {
        squares = std::fma(block[a * kStates + b], block[a * kStates + b], squares);
      }
      team.scratch[b] = squares;
    });
    team.template each<1>([&](int /*step*/) {
      double squares = kEpsilon;
      for (int b = 0; b < kStates; ++b) {
        squares += team.scratch[b];
      }
      const double norm = std::sqrt(squares);
      shares[item] = partition.owns_pair(at.i, j) ? lambda * norm : 0;
      team.scratch[kStates] = static_cast<float>(lambda / norm);
    });
    team.template each<kStates * kStates>(
        [&](int k) { to[k] = std::fma(team.scratch[kStates], block[k], to[k]); });
  }
};

}  // namespace lockstep::potts
