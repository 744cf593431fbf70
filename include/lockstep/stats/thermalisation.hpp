/// How much of a Markov chain's series is its way to equilibrium.
#pragma once

#include <cstddef>
#include <span>

namespace lockstep::stats {

/// A shorter series loses no value.
inline constexpr std::size_t kFewestToShowDrift = 8;

struct Thermalisation {
  /// The leading values to leave out of averages.
  std::size_t discard = 0;
  /// False if the series still drifts near its end. Then `discard` is all of it.
  bool is_settled = true;
};

/// By the marginal standard error rule (White, Simulation 69 (1997) 323), with a margin for the
/// part of the drift that the noise hides. A series whose start is like the rest loses none.
Thermalisation thermalisation(std::span<const double> series);

}  // namespace lockstep::stats
