/// Finds the end of thermalisation from the time series of the plaquette and the Polyakov loop.
#include "gauge/run/discard.hpp"

#include <algorithm>
#include <cmath>

#include "lockstep/stats/thermalisation.hpp"

namespace lockstep::gauge {

std::vector<double> polyakov_moduli(const History& history) {
  std::vector<double> moduli(history.polyakov_re.size());
  std::ranges::transform(history.polyakov_re, history.polyakov_im, moduli.begin(),
                         [](double re, double im) { return std::hypot(re, im); });
  return moduli;
}

std::uint64_t thermalisation_updates(const History& history, const ChainState& state) {
  if (history.size() < stats::kMinSamplesToShowDrift) {
    return state.starts_thermalised ? 0 : history.size();
  }
  // A chain that has stopped moving samples nothing.
  if (!history.accepted.empty() &&
      std::ranges::count(std::span(history.accepted).last(history.size() / 2), 1) == 0) {
    return history.size();
  }
  const stats::Thermalisation plaquette = stats::thermalisation(history.plaquette);
  // The Polyakov loop thermalises more slowly. But near the deconfinement transition it jumps
  // between the phases in equilibrium too, so it may discard the first half at most.
  // In the Schrodinger functional, dS/d eta takes its place.
  const std::vector<double> slow =
      history.action_derivative.empty() ? polyakov_moduli(history) : history.action_derivative;
  const std::uint64_t slower = slow.empty() ? 0 : stats::thermalisation(slow).discard;
  const std::uint64_t shown =
      std::max<std::uint64_t>(plaquette.discard, slower <= history.size() / 2 ? slower : 0);
  if (shown > 0 || state.starts_thermalised) {
    return shown;
  }
  // A start that isn't known to be in equilibrium may be off by less than the noise of one update.
  constexpr double kTausToForget = 6;
  const double tau = std::fmax(stats::estimate(history.plaquette).tau, 0);
  return std::min(history.size() / 4, static_cast<std::uint64_t>(std::ceil(kTausToForget * tau)));
}

std::uint64_t discarded_updates(const RunSettings& settings, const History& history,
                                const ChainState& state) {
  const std::optional<std::uint64_t> asked = settings.discard;
  return std::max({asked ? *asked : thermalisation_updates(history, state), history.warm_up_updates,
                   state.tuned_at});
}

}  // namespace lockstep::gauge
