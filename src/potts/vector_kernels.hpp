/// Kernels that set, scale or move the parameter vector.
#pragma once

#include "potts/coupling_kernels.hpp"

namespace lockstep::potts {

struct Clear {
  float* values;

  LOCKSTEP_HD void operator()(std::int64_t k) const { values[k] = 0; }
};

/// Item (i, a): u = v + D mu. The logits are those of u = 0, whose fields are -D mu.
struct SetFields {
  Shard shard;
  Range panel;
  const float* fields;
  const Logit* logits;
  float* x;

  LOCKSTEP_HD void operator()(std::int64_t item) const {
    const Item at(item, panel, shard.states - 1);
    x[shard.fields(at.i) + at.place] = fields[item] - (logits != nullptr ? logits[item].field : 0);
  }
};

/// Team (i, distance): copies the blocks that other ranks need, or adds what they sent back.
template <int kStates, class T>
struct Lend {
  Pairs<T> pairs;
  float* lent;

  template <class Team>
  LOCKSTEP_HD void operator()(std::int64_t item, const Team& team) const {
    const Shard& shard = pairs.shard;
    const Item at(item, shard.own, shard.reach());
    const int j = shard.ahead(at.i, at.place + 1);
    if (shard.keeps(at.i, j) && !shard.own.holds(j)) {
      T* kept = pairs.block(at.i, j);
      float* copy = lent + pairs.slot_place(at.i, j);
      team.template each<kStates * kStates>([&](int k) {
        if constexpr (std::is_const_v<T>) {
          copy[k] = kept[k];
        } else {
          kept[k] += copy[k];
        }
      });
    }
  }
};

/// Team (i, j): copies the pairs j > i out in a `Model`'s order, or in. Coming in, the ghosts of
/// pairs j < i become zero, since the other rank gives those.
template <int kStates, class T>
struct Reorder {
  Pairs<T> x;
  Range panel;
  float* ordered;

  template <class Team>
  LOCKSTEP_HD void operator()(std::int64_t item, const Team& team) const {
    const Shard& shard = x.shard;
    const Item at(item, panel, shard.length);
    const int i = at.i;
    const int j = at.place;
    const bool kept = shard.keeps(i, j);
    if (j > i) {
      const std::int64_t before =
          std::int64_t{i - panel.begin} * (2 * shard.length - i - panel.begin - 1) / 2;
      float* block = ordered + (before + j - i - 1) * shard.block_size();
      T* stored = x.block(i, j);
      team.template each<kStates * kStates>([&](int k) {
        if constexpr (std::is_const_v<T>) {
          block[kept ? k : transposed<kStates>(k)] = stored[k];
        } else {
          stored[k] = block[kept ? k : transposed<kStates>(k)];
        }
      });
    } else if (!std::is_const_v<T> && !kept && !shard.own.holds(j)) {
      float* ghost = x.ghosts + x.slot_place(i, j);
      team.template each<kStates * kStates>([&](int k) { ghost[k] = 0; });
    }
  }
};

/// Team (i, distance), where distance 0 stands for the fields. If columns were independent, with
/// s = mu (1 - mu), a coupling's curvature would be 2 Neff s_i(a) s_j(b) + 2 lambda.
template <int kStates>
struct Precondition {
  static constexpr int kGap = kStates - 1;
  Shard shard;
  const float* frequencies;
  float neff;
  Penalties penalties;
  float* vector;

  template <class Team>
  LOCKSTEP_HD void operator()(std::int64_t item, const Team& team) const {
    const Item at(item, shard.own, shard.reach() + 1);
    if (at.place == 0) {
      team.template each<1>([&](int /*step*/) { scale_fields(at.i); });
      return;
    }
    const int j = shard.ahead(at.i, at.place);
    float* block = vector + shard.block(at.i, j);
    const float least = 2 * (penalties.pair > penalties.field ? penalties.pair : penalties.field);
    team.template each<kStates * kStates>([&](int k) {
      team.block[k] = block[k] / std::fma(2 * neff * variance(at.i, k / kStates),
                                          variance(j, k % kStates), least);
    });
    team.template each<kStates * kStates>([&](int k) { block[k] = team.block[k]; });
  }

  [[nodiscard]] LOCKSTEP_HD float variance(int i, int a) const {
    const float mu = frequencies[i * kStates + a];
    return mu * (1 - mu);
  }

  /// The fields' Hessian is Neff (diag(mu) - mu mu'), with inverse (diag(1 / mu) + 1 / mu(gap)) /
  /// Neff. Where gaps are rare, raising all fields together costs little, and without that second
  /// term a tight fit takes several times the iterations.
  LOCKSTEP_HD void scale_fields(int i) const {
    constexpr float kPseudoCount = 0.5;
    const auto count = [&](int a) { return neff * frequencies[i * kStates + a] + kPseudoCount; };
    float* fields = vector + shard.fields(i);
    float common = 0;
    for (int a = 0; a < kGap; ++a) {
      common += fields[a];
    }
    common /= count(kGap) + 2 * kGap * penalties.field;
    for (int a = 0; a < kGap; ++a) {
      fields[a] = fields[a] / (count(a) + 2 * penalties.field) + common;
    }
  }
};

}  // namespace lockstep::potts
