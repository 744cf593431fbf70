/// The effects of capped runs, of the unsampled tail and of the time step on a passage's estimates.
#include "inflation/passage/reliability.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "inflation/passage/time_step.hpp"

namespace lockstep::inflation {
namespace {

constexpr double kNoFigure = std::numeric_limits<double>::quiet_NaN();

Doubt doubt_about_mean(const PassageResult& result, double runs, const PassagePlan& plan) {
  // A run that was stopped at the cap would have taken about as long again.
  constexpr double kNegligibleErrors = 0.1;
  constexpr double kEnoughRuns = 20;
  const SurvivalTail& survival_tail = plan.survival_tail();
  const bool may_never_end =
      survival_tail.has_stalled() && survival_tail.final_survival() > plan.tail();
  if (result.capped > 0 && (may_never_end || !(result.capped_share * plan.bins().cap <
                                               kNegligibleErrors * result.mean_error))) {
    return Doubt::capped;
  }
  return may_never_end && survival_tail.final_survival() * runs < kEnoughRuns ? Doubt::endless
                                                                              : Doubt::none;
}

std::string explain_missing_mean(const PassageResult& result, const PassagePlan& plan) {
  const SurvivalTail& survival_tail = plan.survival_tail();
  if (result.mean_doubt == Doubt::endless) {
    return fmt::format(
        "a probability of {:.2g} is left after {:.4g} e-folds, in runs that are trapped or take "
        "ever longer, and they may outweigh all the others",
        survival_tail.final_survival(), survival_tail.end_time());
  }
  return fmt::format("the cap of {} steps stopped {} of the runs, with a probability of {:.3g}; {}",
                     plan.max_steps(), result.capped, result.capped_share,
                     survival_tail.has_stalled()
                         ? "they are trapped, roll away from the end, or need more --max-steps"
                         : "raise --max-steps");
}

/// Adds the biases to the mean's error in quadrature. A bias under half of the error is left out,
/// since it would add only about a tenth.
void widen_mean_error(PassageResult& result, double step_shift, double runs,
                      const PassagePlan& plan) {
  const double reached = plan.is_steered() ? std::min(plan.tail(), 1 / runs) : 1 / runs;
  const double tail_bias = plan.survival_tail().mean_beyond(reached);
  const double error = result.mean_error;
  const double rounding = rounding_error(result.mean, plan.scheme().dt);
  if (step_shift > std::max({error, tail_bias, rounding})) {
    result.warnings.push_back(
        fmt::format("the step shifts the e-folds by about {:.1g}, which is most of the mean's "
                    "error; a lower --dt makes it smaller",
                    step_shift));
  }
  if (tail_bias > std::max({error, step_shift, rounding})) {
    result.warnings.push_back(
        fmt::format("runs too rare to be sampled add about {:.1g} to the mean, which is most of "
                    "its error; more --runs reach them",
                    tail_bias));
  }
  if (const double bias = std::hypot(step_shift, tail_bias, rounding); bias > error / 2) {
    result.mean_error = std::hypot(error, bias);
  }
}

/// Adds to each bin's error the change in density that the step's bias causes. A bin in which that
/// change is a large part of the density gets a doubt.
void widen_density_errors(PassageResult& result, double shift, double width) {
  constexpr double kMaxRelativeChange = 0.25;
  const std::vector<double>& density = result.density;
  const double sigma = std::sqrt(result.variance);
  for (std::size_t bin = 0; bin < density.size(); ++bin) {
    const std::size_t first = bin == 0 ? 0 : bin - 1;
    const std::size_t last = std::min(bin + 1, density.size() - 1);
    const double slope = std::abs(std::log(density[last] / density[first])) /
                         (static_cast<double>(last - first) * width);
    const double change = shift * density[bin] * (std::isfinite(slope) ? slope : 1 / sigma);
    // The histogram's slope can't describe a shift that exceeds the distribution's own width.
    double& error = result.density_error[bin];
    const bool is_too_biased = shift > std::max(sigma, width / 2) ||
                               change > std::max(error, kMaxRelativeChange * density[bin]);
    error = change > error / 2 ? std::hypot(error, change) : error;
    if (result.doubts[bin] == Doubt::none && is_too_biased) {
      result.doubts[bin] = Doubt::step_bias;
    }
  }
}

void warn_of_missing_bins(PassageResult& result, const PassagePlan& plan) {
  const std::string more_runs = result.settings.plain ? "give more --runs, or leave out --plain"
                                                      : "give more --runs, or fewer --bins";
  for (const auto& [doubt, cause] :
       {std::pair{Doubt::few_runs, fmt::format("too few {}runs hold their weight; {}",
                                               plan.is_steered() ? "" : "plain ", more_runs)},
        {Doubt::capped, "they lie past the cap; raise --max-steps"},
        {Doubt::step_bias, "the step shifts them too far; lower --dt"}}) {
    if (const auto count = std::ranges::count(result.doubts, doubt); count > 0) {
      result.warnings.push_back(
          fmt::format("{} of {} bins have no density: {}", count, result.doubts.size(), cause));
    }
  }
}

void check_estimates(PassageResult& result, double runs, const PassagePlan& plan) {
  const double dt = plan.scheme().dt;
  const double shift =
      step_bias(plan.process(), dt, result.mean + 3 * std::sqrt(result.variance) + dt);
  result.mean_doubt = doubt_about_mean(result, runs, plan);
  if (result.mean_doubt == Doubt::none) {
    widen_mean_error(result, shift, runs, plan);
  } else {
    result.warnings.push_back("there is no mean: " + explain_missing_mean(result, plan));
  }
  widen_density_errors(result, shift, plan.bins().width());
  warn_of_missing_bins(result, plan);
}

}  // namespace

bool weights_are_normalized(const Totals& totals, std::uint64_t runs) {
  constexpr double kErrors = 5;
  constexpr double kRounding = 1e-9;
  const auto [total, error] = total_probability(totals, runs);
  return std::abs(total - 1) <= kErrors * error + kRounding;
}

void withhold_unreliable_figures(PassageResult& result, const Totals& totals, std::uint64_t runs,
                                 const PassagePlan& plan) {
  if (runs == 0) {
    result.mean_doubt = Doubt::few_runs;
  } else if (runs >= kMinRunsToCheckWeights && !weights_are_normalized(totals, runs)) {
    const auto [total, error] = total_probability(totals, runs);
    result.warnings.push_back(fmt::format(
        "there are no figures: the weights add up to {:.4g} +- {:.1g}, not 1, so the importance "
        "sampling has failed; give --plain",
        total, error));
    result.mean_doubt = Doubt::bad_steering;
    std::ranges::fill(result.doubts, Doubt::bad_steering);
    result.capped_share = result.share_below = result.share_above = kNoFigure;
  } else {
    check_estimates(result, static_cast<double>(runs), plan);
  }

  if (runs == 1) {
    result.variance = kNoFigure;
  }
  if (result.mean_doubt != Doubt::none) {
    result.mean = result.mean_error = result.variance = kNoFigure;
  }
  for (std::size_t bin = 0; bin < result.doubts.size(); ++bin) {
    if (result.doubts[bin] != Doubt::none) {
      result.reliable[bin] = false;
      result.density[bin] = result.density_error[bin] = kNoFigure;
    }
  }
}

}  // namespace lockstep::inflation
