/// The kernels that initialise, copy and precondition the minimiser's vector.
#pragma once

#include "potts/objective/coupling_kernels.hpp"

namespace lockstep::potts {

template <class T>
struct Clear {
  T* values;

  LOCKSTEP_HD void operator()(std::int64_t k) const { values[k] = 0; }
};

/// Item (i, a) sets the centred field u = v + D mu. The logit maps are those of u = 0, whose fields
/// are -D mu, or null if there are no couplings.
struct SetFields {
  ColumnPartition partition;
  Range panel;
  const float* fields;
  const LogitMap* logits;
  float* x;

  LOCKSTEP_HD void operator()(std::int64_t item) const {
    const ColumnItem at(item, panel, partition.states - 1);
    x[partition.field_offset(at.i) + at.index] =
        fields[item] - (logits != nullptr ? logits[item].field : 0);
  }
};

/// Team (i, j) copies a pair j > i out of x in a `Model`'s order if `T` is constant, and otherwise
/// into x. When copying in, it zeroes the halo's blocks of pairs j < i, which the other rank
/// supplies.
template <int kStates, class T>
struct CopyCouplings {
  CouplingView<T> x;
  Range panel;
  float* ordered;

  template <class Team>
  LOCKSTEP_HD void operator()(std::int64_t item, const Team& team) const {
    const ColumnPartition& partition = x.partition;
    const ColumnItem at(item, panel, partition.length);
    const int i = at.i;
    const int j = at.index;
    const bool is_owner = partition.owns_pair(i, j);
    if (j > i) {
      const std::int64_t before =
          std::int64_t{i - panel.begin} * (2 * partition.length - i - panel.begin - 1) / 2;
      float* block = ordered + (before + j - i - 1) * partition.block_size();
      T* stored = x.block(i, j);
      team.template each<kStates * kStates>([&](int k) {
        if constexpr (std::is_const_v<T>) {
          block[is_owner ? k : transposed<kStates>(k)] = stored[k];
        } else {
          stored[k] = block[is_owner ? k : transposed<kStates>(k)];
        }
      });
    } else if (!std::is_const_v<T> && partition.is_in_halo(i, j)) {
      float* halo_block = x.halo + x.slot_offset(i, j);
      team.template each<kStates * kStates>([&](int k) { halo_block[k] = 0; });
    }
  }
};

/// Team (i, distance) divides a block by its curvature, and distance 0 stands for the fields. If
/// the columns were independent, a coupling's curvature would be 2 Neff s_i(a) s_j(b) + 2 lambda,
/// with s = mu (1 - mu).
template <int kStates>
struct Precondition {
  static constexpr int kGap = kStates - 1;
  ColumnPartition partition;
  const float* frequencies;
  float neff;
  L2Penalties penalties;
  ModelStates states;
  float* vector;

  template <class Team>
  LOCKSTEP_HD void operator()(std::int64_t item, const Team& team) const {
    const ColumnItem at(item, partition.own, partition.blocks_per_column() + 1);
    if (at.index == 0) {
      team.template each<1>([&](int /*step*/) { scale_fields(at.i); });
      return;
    }
    const int j = partition.shifted(at.i, at.index);
    float* block = vector + partition.block_offset(at.i, j);
    const float min_curvature =
        2 * (penalties.coupling > penalties.field ? penalties.coupling : penalties.field);
    team.template each<kStates * kStates>([&](int k) {
      team.scratch[k] = block[k] / std::fma(2 * neff * variance(at.i, k / kStates),
                                            variance(j, k % kStates), min_curvature);
    });
    team.template each<kStates * kStates>([&](int k) { block[k] = team.scratch[k]; });
  }

  [[nodiscard]] LOCKSTEP_HD float variance(int i, int a) const {
    const float mu = frequencies[i * kStates + a];
    return mu * (1 - mu);
  }

  /// The fields' Hessian is Neff (diag(mu) - mu mu'), with inverse (diag(1 / mu) + 1 / mu(gap)) /
  /// Neff. Where gaps are rare, raising all fields together costs little, and without that second
  /// term a tight fit takes several times the iterations. If gaps are ignored, only the penalty
  /// resists that move.
  LOCKSTEP_HD void scale_fields(int i) const {
    constexpr float kPseudoCount = 0.5;
    const auto count = [&](int a) { return neff * frequencies[i * kStates + a] + kPseudoCount; };
    float* fields = vector + partition.field_offset(i);
    float common = 0;
    for (int a = 0; a < kGap; ++a) {
      common += fields[a];
    }
    common /= (states.ignores_gaps ? kPseudoCount : count(kGap)) +
              2 * static_cast<float>(states.letters) * penalties.field;
    for (int a = 0; a < states.letters; ++a) {
      fields[a] = fields[a] / (count(a) + 2 * penalties.field) + common;
    }
  }
};

}  // namespace lockstep::potts
