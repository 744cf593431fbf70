/// Raises HMC's steps after a run of rejections, and with quarks steers them to 85% acceptance.
#include "gauge/run/step_tuning.hpp"

#include <algorithm>
#include <cmath>

namespace lockstep::gauge {
namespace {

/// The steps are raised after `kRejectionsToTune` rejections in a row, within a chain's first
/// `kTuningUpdates` updates. At 90% acceptance that happens to one chain in fifty, and at 60% to
/// nearly all. Quarks aim lower, and so allow more.
constexpr std::uint64_t kTuningUpdates = 200;
constexpr std::uint64_t kRejectionsToTune = 4;
constexpr std::uint64_t kQuarkRejectionsToTune = 6;
/// More steps are no cure for a chain that still rejects at this multiple of its first count.
constexpr int kMaxStepGrowth = 16;

/// With quarks, the steps follow the energy errors of so many first updates.
constexpr std::uint64_t kSteeredUpdates = 60;
constexpr double kTargetRejection = 0.15;

/// The power of the step with which dH falls.
int error_order(Integrator integrator) { return integrator == Integrator::omelyan4 ? 4 : 2; }

/// Returns the steps that would meet the target, and updates `state.error_scale`.
///
/// In equilibrium the mean of tanh(|dH| / 2) is exactly the rate of rejection, and it has far less
/// noise than the decisions. It is bounded too, so one wild trajectory can't mislead for long.
int steered_steps(const RunSettings& settings, double delta_h, std::uint64_t index,
                  ChainState& state) {
  // The early updates are forgotten quickly, since the fields still change. The later ones all
  // weigh alike.
  constexpr double kFirstWeight = 0.25;
  constexpr double kLastForgotten = 20;
  // A new count must promise a rate that is nearer to the target by this factor.
  constexpr double kWorthwhile = 1.15;
  const int order = error_order(settings.hmc.integrator);
  const double power = std::pow(state.tuned_steps, order);
  const double rejection = std::isnan(delta_h) ? 1 : std::tanh(std::abs(delta_h) / 2);
  const double before = state.error_scale > 0 ? state.error_scale : kTargetRejection * power;
  const double weight =
      1 / (1 / kFirstWeight + std::max(0.0, static_cast<double>(index) - kLastForgotten));
  state.error_scale = before + weight * (rejection * power - before);

  const double ideal = std::pow(state.error_scale / kTargetRejection, 1.0 / order);
  const int nearest = std::max(1, static_cast<int>(std::lround(ideal)));
  const auto miss = [&](int steps) { return order * std::abs(std::log(steps / ideal)); };
  return miss(nearest) + std::log(kWorthwhile) < miss(state.tuned_steps) ? nearest
                                                                         : state.tuned_steps;
}

}  // namespace

int first_steps(const RunSettings& settings) {
  const HmcSettings& hmc = settings.hmc;
  if (!settings.quarks.exist()) {
    return default_steps(settings.theory, hmc.integrator, hmc.length);
  }
  // The energy error grows with the root of the volume. The factors suit quarks of middling mass.
  constexpr std::array kFactors{12.0, 4.0, 3.0};
  const auto sites = static_cast<double>(exec::volume(settings.theory.size));
  return static_cast<int>(
      std::ceil(kFactors.at(static_cast<std::size_t>(*hmc.integrator)) * hmc.length *
                std::pow(sites, 0.25 / error_order(hmc.integrator))));
}

std::vector<IntegratorLevel> inner_levels(const RunSettings& settings, int steps) {
  if (!settings.quarks.exist()) {
    return {};
  }
  int gauge_steps = settings.quarks.gauge_steps;
  if (gauge_steps == 0) {
    // With steps 2/3 as long as it would take alone, the gauge action adds little to dH.
    constexpr double kRefinement = 1.5;
    const std::vector<Move> moves = trajectory_moves(settings.hmc.integrator, 1, steps);
    const double longest = std::ranges::max(moves, {}, &Move::drift).drift;
    gauge_steps = static_cast<int>(
        std::ceil(kRefinement * longest *
                  default_steps(settings.theory, Integrator::omelyan4, settings.hmc.length)));
  }
  return {{Integrator::omelyan4, gauge_steps}};
}

bool tune_steps(const RunSettings& settings, const Trajectory& trajectory, std::uint64_t index,
                ChainState& state) {
  state.rejections = trajectory.accepted ? 0 : state.rejections + 1;
  const bool has_quarks = settings.quarks.exist();
  int steps = state.tuned_steps;
  if (steps == 0 || index >= kTuningUpdates) {
    return false;
  }
  if (has_quarks && index < kSteeredUpdates) {
    // The error of a warm-up trajectory says nothing of that in equilibrium.
    steps = trajectory.warm_up ? steps : steered_steps(settings, trajectory.delta_h, index, state);
  } else if (state.rejections >= (has_quarks ? kQuarkRejectionsToTune : kRejectionsToTune)) {
    steps += (steps + 1) / 2;
  }
  steps = std::min({steps, kMaxSteps, kMaxStepGrowth * settings.hmc.steps});
  if (steps == state.tuned_steps) {
    return false;
  }
  state.tuned_steps = steps;
  state.rejections = 0;
  return true;
}

}  // namespace lockstep::gauge
