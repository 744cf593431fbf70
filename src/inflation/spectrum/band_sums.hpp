/// The sums of a power spectrum, and the kernel that adds the branches' e-folds to them.
///
/// The variance of the curvature perturbation on the scales that leave in the last N e-folds is the
/// mean, over the trunks, of the variance of the e-folds from the point N before the trunk's end.
/// The power spectrum is its derivative by N (Ando and Vennin, arXiv:2012.02031). Two branches
/// estimate a variance without bias, as half of their squared difference.
#pragma once

#include <algorithm>
#include <cstdint>

#include "inflation/sampling/tally.hpp"

namespace lockstep::inflation {

/// The sums over the trunks for one band. The gain is the rise of the variance across the band.
enum BandSum : std::uint8_t {
  kGain,
  kGain2,
  kVariance,
  kVariance2,
  kLasting,
  kUnfinished,
  kBandSums
};

/// A thread adds to the sums of one band, in one copy.
struct AddToBands {
  SumCopies sums;
  const std::int64_t* point_steps;
  const double* efolds;
  std::int64_t trunks;
  std::int64_t bands;

  [[nodiscard]] std::int64_t count() const { return std::min(trunks, sums.count) * bands; }

  /// The branches AA and BB differ by s + S, where s is from the band and S from the rest of the
  /// way, and AB and BA differ by about s - S. The branches of the next point differ by about S, so
  /// the gain is about s^2 / 2, and S adds next to nothing to its error.
  LOCKSTEP_HD void operator()(std::int64_t i) const {
    using namespace detail;
    const std::int64_t band = i % bands;
    const std::int64_t copy = i / bands;
    reduce::WideSum* own = sums.first + copy * sums.stride + band * kBandSums;
    for (std::int64_t trunk = copy; trunk < trunks; trunk += sums.count) {
      const double* branches = efolds + (band * trunks + trunk) * kBranches;
      if (branches[kAA] + branches[kBB] + branches[kAB] + branches[kBA] == HUGE_VAL) {
        own[kUnfinished].add(1.0);
        continue;
      }
      const double along = branches[kAA] - branches[kBB];
      const double across = branches[kAB] - branches[kBA];
      const double* later = band > 0 ? branches - trunks * kBranches : nullptr;
      const double rest = band > 0 ? later[kAA] - later[kBB] : 0;
      const double variance = (along * along + across * across) / 4;
      const double gain = std::isfinite(rest) ? variance - rest * rest / 2 : 0;
      own[kGain].add(gain);
      own[kGain2].add(gain * gain);
      own[kVariance].add(variance);
      own[kVariance2].add(variance * variance);
      own[kLasting].add(point_steps[band * trunks + trunk] > 0 ? 1.0 : 0.0);
    }
  }
};

}  // namespace lockstep::inflation
