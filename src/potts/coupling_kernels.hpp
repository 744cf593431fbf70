/// The parameters' side of the objective: from x to the products' operand, and from their result to
/// the gradient. With g the gap, and mu the columns' weighted frequencies,
///
///   D_ij(a, b) = J_ij(a, b) - J_ij(g, b)
///   v_i(a)     = u_i(a) - sum_jb D_ij(a, b) mu_j(b)          u is what x holds
///   z_i(a)     = v_i(a) + sum_j D_ij(a, g) + sum_jb X_jb (D_ij(a, b) - D_ij(a, g))
///
/// A team takes a pair, so that its block is read and written in order, whichever column keeps it.
#pragma once

#include "potts/likelihood_kernels.hpp"

namespace lockstep::potts {

struct Penalties {
  float field;
  float pair;
};

/// An item's own column i, in a range of them, and its place among that column's `each` items.
struct Item {
  int i;
  int place;

  LOCKSTEP_HD Item(std::int64_t item, Range columns, int each)
      : i(columns.begin + static_cast<int>(item) / each), place(static_cast<int>(item) % each) {}
};

template <int kStates>
LOCKSTEP_HD int transposed(int k) {
  return k % kStates * kStates + k / kStates;
}

/// J_ij in a team's block. That of a column with itself is zero.
template <int kStates>
struct TeamBlock {
  static constexpr int kGap = kStates - 1;
  const float* values;

  template <class Team>
  LOCKSTEP_HD TeamBlock(const Team& team, const Pairs<const float>& x, int i, int j)
      : values(team.block) {
    const float* stored = i != j ? x.block(i, j) : nullptr;
    const bool kept = x.shard.keeps(i, j);
    team.template each<kStates * kStates>([&](int k) {
      team.block[kept ? k : transposed<kStates>(k)] = stored != nullptr ? stored[k] : 0;
    });
  }

  LOCKSTEP_HD float operator()(int a, int b) const { return values[a * kStates + b]; }
  [[nodiscard]] LOCKSTEP_HD float d(int a, int b) const { return (*this)(a, b) - (*this)(kGap, b); }
};

/// What one pair adds to one feature's sums.
struct alignas(16) Part {
  float mean;
  float at_gap;
  float squares;
  float largest;
};

/// Team (i, j).
template <int kStates>
struct MakeParts {
  static constexpr int kGap = kStates - 1;
  Pairs<const float> x;
  Range panel;
  const float* frequencies;
  Part* parts;

  template <class Team>
  LOCKSTEP_HD void operator()(std::int64_t item, const Team& team) const {
    const Item at(item, panel, x.shard.length);
    const TeamBlock<kStates> block(team, x, at.i, at.place);
    team.template each<kGap>([&](int a) {
      // The features share out the gap's row of squares.
      Part part{0, block.d(a, kGap), block(kGap, a) * block(kGap, a), 0};
      part.squares += a == 0 ? block(kGap, kGap) * block(kGap, kGap) : 0;
      LOCKSTEP_UNROLL
      for (int b = 0; b < kStates; ++b) {
        const float size = std::abs(block.d(a, b) - part.at_gap);
        part.mean = std::fma(block.d(a, b), frequencies[at.place * kStates + b], part.mean);
        part.squares = std::fma(block(a, b), block(a, b), part.squares);
        part.largest = size > part.largest ? size : part.largest;
      }
      parts[item * kGap + a] = part;
    });
  }
};

/// Of a feature's parts for some of the columns j.
struct PartSums {
  /// There are too few features to fill a GPU, so their parts are first summed in runs this long.
  static constexpr int kRun = 16;

  double mean = 0;
  double at_gap = 0;
  double squares = 0;
  float largest = 1e-20F;  // So that its inverse is finite.

  LOCKSTEP_HD PartSums(const Part* first, int count, std::int64_t stride) {
    for (int k = 0; k < count; ++k) {
      const Part part = first[k * stride];
      mean += part.mean;
      at_gap += part.at_gap;
      squares += part.squares;
      largest = part.largest > largest ? part.largest : largest;
    }
  }

  LOCKSTEP_HD static int runs(int length) { return exec::pieces(length, kRun); }
};

/// Item (i, run, a). A run's sums replace its first part.
struct SumRuns {
  int length;
  int gap;
  Part* parts;

  LOCKSTEP_HD void operator()(std::int64_t item) const {
    const Item at(item, {}, PartSums::runs(length) * gap);
    const int j = at.place / gap * PartSums::kRun;
    Part* first = parts + (std::int64_t{at.i} * length + j) * gap + at.place % gap;
    const PartSums sums(first, std::min(int{PartSums::kRun}, length - j), gap);
    *first = {static_cast<float>(sums.mean), static_cast<float>(sums.at_gap),
              static_cast<float>(sums.squares), sums.largest};
  }
};

/// Item (i, a). It returns the feature's share of the penalties, where a pair has two sides.
struct MakeLogits {
  Shard shard;
  const float* x;
  Range panel;
  const Part* parts;
  Penalties penalties;
  Logit* logits;

  LOCKSTEP_HD double operator()(std::int64_t item) const {
    const int gap = shard.states - 1;
    const Item at(item, panel, gap);
    const PartSums sums(parts + std::int64_t{at.i - panel.begin} * shard.length * gap + at.place,
                        PartSums::runs(shard.length), std::int64_t{PartSums::kRun} * gap);
    const double field = x[shard.fields(at.i) + at.place] - sums.mean;
    logits[item] = {static_cast<float>(field), static_cast<float>(field + sums.at_gap),
                    sums.largest / kLargestInteger, kLargestInteger / sums.largest};
    return penalties.field * field * field + penalties.pair * sums.squares / 2;
  }
};

/// Team (i, j).
template <int kStates, class Operand>
struct MakeOperand {
  static constexpr int kGap = kStates - 1;
  Pairs<const float> x;
  Range panel;
  const Logit* logits;
  Operand operand;

  template <class Team>
  LOCKSTEP_HD void operator()(std::int64_t item, const Team& team) const {
    const Item at(item, panel, x.shard.length);
    const TeamBlock<kStates> block(team, x, at.i, at.place);
    team.template each<kGap * kGap / 4>([&](int k) {
      const int a = 4 * k / kGap;
      const int b = 4 * k % kGap;
      const int feature = (at.i - panel.begin) * kGap + a;
      std::array<std::int32_t, 4> values{};
      LOCKSTEP_LANES
      for (int e = 0; e < 4; ++e) {
        values[e] = to_integer((block.d(a, b + e) - block.d(a, kGap)) * logits[feature].per_unit);
      }
      operand.store(feature, at.place * kGap + b, values);
    });
  }
};

/// Item (i, a): df/du = df/dv.
struct FieldGradient {
  Shard shard;
  Range panel;
  const std::int64_t* totals;
  const Logit* logits;
  Penalties penalties;
  float* gradient;

  LOCKSTEP_HD void operator()(std::int64_t item) const {
    const Item at(item, panel, shard.states - 1);
    gradient[shard.fields(at.i) + at.place] = static_cast<float>(totals[item]) / kLargestInteger +
                                              2 * penalties.field * logits[item].field;
  }
};

/// Team (i, distance): the half of df/dJ_ij that column i's conditionals give. A panel's kept pairs
/// go first, and then the others. The two halves add alike in either order.
template <int kStates>
struct PairGradient {
  static constexpr int kGap = kStates - 1;
  bool kept;
  Pairs<const float> x;
  Pairs<float> gradient;
  Range panel;
  Moments moments;
  const float* frequencies;
  const Logit* logits;
  Penalties penalties;

  template <class Team>
  LOCKSTEP_HD void operator()(std::int64_t item, const Team& team) const {
    const Shard& shard = x.shard;
    const Item at(item, panel, shard.reach());
    const int i = at.i;
    const int j = shard.ahead(i, kept ? at.place + 1 : -at.place - 1);
    if (shard.keeps(i, j) != kept) {
      if (kept) {
        float* unused = gradient.vector + shard.block(i, j);
        team.template each<kStates * kStates>([&](int k) { unused[k] = 0; });
      }
      return;
    }
    make_half(team, i, j);
    float* to = gradient.block(i, j);
    const float* coupling = x.block(i, j);
    const bool is_second = shard.own.holds(j) && j < (kept ? panel.begin : panel.end);
    if (kept) {
      team.template each<kStates * kStates>(
          [&](int k) { team.block[k] = std::fma(2 * penalties.pair, coupling[k], team.block[k]); });
    }
    const auto own = [&](int k) -> float& { return team.block[kept ? k : transposed<kStates>(k)]; };
    if (is_second) {
      team.template each<kStates * kStates>([&](int k) { own(k) += to[k]; });
    }
    team.template each<kStates * kStates>([&](int k) { to[k] = own(k); });
  }

  /// sum_n r_ni(a) [x_nj = b] - df/dv_i(a) mu_j(b). Over a it sums to zero, and over b to minus the
  /// field's penalty term, which gives the gap's row and column.
  template <class Team>
  LOCKSTEP_HD void make_half(const Team& team, int i, int j) const {
    const int first = (i - panel.begin) * kGap;
    const float* by_field = gradient.vector + x.shard.fields(i);
    const std::int64_t* products = moments.values + std::int64_t{j} * kGap * moments.stride + first;
    float* half = team.block;
    team.template each<kGap * kGap>([&](int k) {
      const int a = k % kGap;
      const int b = k / kGap;
      half[a * kStates + b] =
          std::fma(static_cast<float>(products[b * moments.stride + a]), 1 / kLargestInteger,
                   -by_field[a] * frequencies[j * kStates + b]);
    });
    team.template each<kGap>([&](int a) {
      float rest = -2 * penalties.field * logits[first + a].field;
      for (int b = 0; b < kGap; ++b) {
        rest -= half[a * kStates + b];
      }
      half[a * kStates + kGap] = rest;
    });
    team.template each<kStates>([&](int b) {
      float rest = 0;
      for (int a = 0; a < kGap; ++a) {
        rest -= half[a * kStates + b];
      }
      half[kGap * kStates + b] = rest;
    });
  }
};

}  // namespace lockstep::potts
