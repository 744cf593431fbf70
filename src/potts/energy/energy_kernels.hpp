/// The kernels that use a fitted model. One thread or team makes each sum, in a fixed order.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "lockstep/exec/cuda.hpp"
#include "lockstep/exec/math.hpp"
#include "lockstep/exec/openmp.hpp"
#include "lockstep/potts/energy.hpp"
#include "lockstep/random/stream.hpp"

namespace lockstep::potts {

/// The layout of a whole model on the device. For each column i, each column j and each state b of
/// j, a row holds J_ij(a, b) for all a. The rows of j = i all hold the fields v_i(a), so the logits
/// of a column are the sum of one row for each column of the sequence.
struct ModelTable {
  int length;
  int states;
  float* values;

  /// Rows are padded with zeros, so that they can be loaded four values at a time.
  [[nodiscard]] LOCKSTEP_HD int stride() const { return (states + 3) / 4 * 4; }
  [[nodiscard]] LOCKSTEP_HD std::int64_t size() const {
    return std::int64_t{length} * length * states * stride();
  }
  [[nodiscard]] LOCKSTEP_HD float* row(int i, int j, int b) const {
    return values + ((std::int64_t{i} * length + j) * states + b) * stride();
  }
  [[nodiscard]] LOCKSTEP_HD double coupling(int i, int a, int j, int b) const {
    return row(i, j, b)[a];
  }
};

/// Item (j - i, a, b) copies a value of column i into the table. The column comes as its q fields,
/// followed by its blocks of couplings with the columns j > i.
struct FillTable {
  ModelTable table;
  int i;
  const float* column;

  LOCKSTEP_HD void operator()(std::int64_t item) const {
    const int q = table.states;
    const int j = i + static_cast<int>(item) / (q * q);
    const int a = static_cast<int>(item) / q % q;
    const int b = static_cast<int>(item) % q;
    if (j == i) {
      table.row(i, i, b)[a] = column[a];
    } else {
      table.row(i, j, b)[a] = table.row(j, i, a)[b] = column[q + item - std::int64_t{q} * q];
    }
  }
};

/// Item (i, n) sums the field of column i and its couplings with the later columns, for sequence n.
/// The cache's bandwidth bounds it, so neighbouring items share a column and its blocks.
struct ColumnEnergy {
  ModelTable table;
  const std::uint8_t* sequences;
  std::int64_t count;
  double* terms;

  LOCKSTEP_HD void operator()(std::int64_t item) const {
    const auto i = static_cast<int>(item / count);
    const std::uint8_t* x = sequences + item % count * table.length;
    double sum = 0;
    for (int j = i; j < table.length; ++j) {
      sum += table.coupling(i, x[i], j, x[j]);
    }
    terms[item] = sum;
  }
};

/// Item n adds up the terms of sequence n.
struct SumColumnEnergies {
  int length;
  std::int64_t count;
  const double* terms;
  double* energies;

  LOCKSTEP_HD void operator()(std::int64_t n) const {
    double sum = 0;
    for (int i = 0; i < length; ++i) {
      sum += terms[i * count + n];
    }
    energies[n] = sum;
  }
};

/// Item (i, a) sets the logit z_i(a) = v_i(a) + sum_j J_ij(a, x_j) in the wild type x.
struct WildTypeLogits {
  ModelTable table;
  const std::uint8_t* x;
  double* logits;

  LOCKSTEP_HD void operator()(std::int64_t item) const {
    const int i = static_cast<int>(item) / table.states;
    const int a = static_cast<int>(item) % table.states;
    double sum = 0;
    for (int j = 0; j < table.length; ++j) {
      sum += table.coupling(i, a, j, x[j]);
    }
    logits[item] = sum;
  }
};

/// Item m sets the effect of a mutant: that of each substitution alone, and each pair's epistasis.
struct MutantEffect {
  ModelTable table;
  const std::uint8_t* x;
  const double* logits;
  const std::uint64_t* starts;
  const Substitution* substitutions;
  double* effects;

  LOCKSTEP_HD void operator()(std::int64_t m) const {
    double sum = 0;
    for (std::uint64_t k = starts[m]; k < starts[m + 1]; ++k) {
      const int i = substitutions[k].column;
      const int a = substitutions[k].state;
      sum += logits[i * table.states + a] - logits[i * table.states + x[i]];
      for (std::uint64_t l = starts[m]; l < k; ++l) {
        const int j = substitutions[l].column;
        const int b = substitutions[l].state;
        sum += (table.coupling(i, a, j, b) - table.coupling(i, a, j, x[j])) -
               (table.coupling(i, x[i], j, b) - table.coupling(i, x[i], j, x[j]));
      }
    }
    effects[m] = sum;
  }
};

/// A part of a row of the table, which one instruction loads.
struct alignas(16) FourStates {
  std::array<float, 4> values;
};

/// Team n redraws column i of chain n from its conditional distribution. The latency of loading a
/// row for each column bounds it. So the team splits the columns into interleaved shares, and a
/// step adds four states of one share. A launch takes one column, whose rows stay in the cache.
struct GibbsUpdate {
  static constexpr int kSteps = 32;
  static constexpr int kLogits = 4 * kSteps;  ///< Where the logits begin in the scratch memory.
  static constexpr int kMaximum = kLogits + Alphabet::kMaxStates;
  static constexpr int kScratch = kMaximum + 1;
  static_assert(Alphabet::kMaxStates <= kSteps);

  ModelTable table;
  int drawn_states;  ///< All the states, or all but the gap.
  float inverse_temperature;
  random::Stream stream;
  std::uint64_t first_chain;  ///< The global number of this rank's first chain.
  std::uint8_t* chains;
  std::uint64_t sweep;
  int i;

  template <class Team>
  LOCKSTEP_HD void operator()(std::int64_t n, const Team& team) const {
    std::uint8_t* x = chains + n * table.length;
    const int groups = table.stride() / 4;
    const int shares = kSteps / groups;
    team.template each<kSteps>([&](int step) {
      std::array<float, 4> sum{};
      const auto* rows = reinterpret_cast<const FourStates*>(table.row(i, 0, 0)) + step % groups;
      const int first = step / groups;
      const int count = first < shares ? (table.length - first + shares - 1) / shares : 0;
      LOCKSTEP_UNROLL_BY(8)
      for (int k = 0; k < count; ++k) {
        const int j = first + k * shares;
        const FourStates row = rows[std::ptrdiff_t{j * table.states + x[j]} * groups];
        LOCKSTEP_LANES
        for (int e = 0; e < 4; ++e) {
          sum[e] += row.values[e];
        }
      }
      for (int e = 0; e < 4; ++e) {
        team.scratch[4 * step + e] = sum[e];
      }
    });
    float* z = team.scratch + kLogits;
    team.template each<kSteps>([&](int a) {
      float sum = 0;
      for (int share = 0; share < shares && a < drawn_states; ++share) {
        sum += team.scratch[share * table.stride() + a];
      }
      z[a] = sum;
    });
    team.template each<1>([&](int /*step*/) { team.scratch[kMaximum] = largest(z); });
    team.template each<kSteps>([&](int a) {
      if (a < drawn_states) {
        z[a] = math::portable::exp((z[a] - team.scratch[kMaximum]) * inverse_temperature);
      }
    });
    team.template each<1>([&](int /*step*/) {
      x[i] = draw(z, stream.uniforms({(first_chain + n) * table.length + i, sweep})[0]);
    });
  }

  [[nodiscard]] LOCKSTEP_HD float largest(const float* z) const {
    float found = z[0];
    for (int a = 1; a < drawn_states; ++a) {
      found = z[a] > found ? z[a] : found;
    }
    return found;
  }

  /// Inverts the cumulative distribution of the weights at `uniform`.
  [[nodiscard]] LOCKSTEP_HD std::uint8_t draw(const float* weights, double uniform) const {
    double total = 0;
    for (int a = 0; a < drawn_states; ++a) {
      total += weights[a];
    }
    int a = 0;
    for (double below = weights[0]; below < uniform * total && a + 1 < drawn_states;) {
      below += weights[++a];
    }
    return static_cast<std::uint8_t>(a);
  }
};

/// Launches the kernels on one back end. `launches.hpp` defines the members, and `cpu.cpp` and
/// `cuda.cu` instantiate them.
template <class Launcher>
struct EnergyLaunches {
  Launcher launcher;

  void run(std::int64_t count, const FillTable& kernel) const;
  void run(std::int64_t count, const ColumnEnergy& kernel) const;
  void run(std::int64_t count, const SumColumnEnergies& kernel) const;
  void run(std::int64_t count, const WildTypeLogits& kernel) const;
  void run(std::int64_t count, const MutantEffect& kernel) const;
  void run(std::int64_t count, const GibbsUpdate& kernel) const;
};

extern template struct EnergyLaunches<exec::OpenMp>;
extern template struct EnergyLaunches<exec::Cuda>;

}  // namespace lockstep::potts
