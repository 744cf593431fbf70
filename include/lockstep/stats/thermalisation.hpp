/// Detects the thermalisation (burn-in) phase at the start of a Markov chain's series.
#pragma once

#include <cstddef>
#include <span>

namespace lockstep::stats {

/// Nothing is discarded from a series with fewer values than this.
inline constexpr std::size_t kMinSamplesToShowDrift = 8;

/// Where a series reaches equilibrium.
struct Thermalisation {
  /// The number of leading values to leave out of averages.
  std::size_t discard = 0;
  /// False if the series still drifts near its end. Then `discard` is the whole length.
  bool is_settled = true;
};

/// Finds the end of thermalisation by the marginal standard error rule (White, Simulation 69 (1997)
/// 323), with a margin for the part of the drift that the noise hides. Nothing is discarded from a
/// series whose start is like the rest.
Thermalisation thermalisation(std::span<const double> series);

}  // namespace lockstep::stats
