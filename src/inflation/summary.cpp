#include "inflation/summary.hpp"

#include <fmt/format.h>

#include "inflation/campaign.hpp"

namespace lockstep::inflation {
namespace {

/// Plain histories are checked against the grid up to this step, which takes about a second.
constexpr int kMostCheckedSteps = 1024;

/// By more than the errors of both allow.
bool contradicts(const Reading& reading, const Guide::Forecast& grid, const Goal& goal) {
  constexpr double kErrors = 5;
  constexpr double kGridError = 0.02;
  // In the log-weight that error counts a few times, and once more for each so many steps.
  constexpr double kCounts = 2.5;
  constexpr double kStepsForCount = 100;
  const Spread& found = reading.weighted[0];
  if (grid.log_weight - reading.log_weight >
      kErrors * reading.log_weight_error + kGridError * (kCounts + goal.steps / kStepsForCount)) {
    return true;
  }
  return !goal.end && (std::abs(grid.mean - found.mean) >
                           kErrors * found.mean_error + kGridError * std::sqrt(found.variance) ||
                       std::abs(grid.variance - found.variance) >
                           kErrors * found.variance_error + kGridError * found.variance);
}

void append_spread(Moments& moments, const Spread& spread, double unit) {
  moments.mean.push_back(spread.mean / unit);
  moments.mean_error.push_back(spread.mean_error / unit);
  moments.variance.push_back(spread.variance / (unit * unit));
  moments.variance_error.push_back(spread.variance_error / (unit * unit));
}

void append_spreads(std::vector<Moments>& moments, const std::vector<Spread>& spreads) {
  constexpr double kLogWeightPerEfold = 3;
  moments.resize(spreads.size());
  for (std::size_t k = 0; k < spreads.size(); ++k) {
    append_spread(moments[k], spreads[k], k + 1 == spreads.size() ? kLogWeightPerEfold : 1);
  }
}

void append_time(EnsembleResult& result, const Reading& reading) {
  append_spreads(result.plain, reading.plain);
  append_spreads(result.weighted, reading.weighted);
  result.survival.push_back(reading.survival);
  result.log_volume.push_back(reading.log_weight);
  result.log_volume_error.push_back(reading.log_weight_error);
  result.effective_samples.push_back(reading.effective_samples);
  result.verdicts.push_back(reading.verdict);
}

/// Both ensembles are weighted, the first by its likelihood ratio alone.
Reading constrained(const Reading& bridge, Reading weighted, bool is_last) {
  constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
  weighted.plain = bridge.weighted;
  weighted.survival = kNone;
  weighted.log_weight = is_last ? weighted.log_weight - bridge.log_weight : kNone;
  weighted.log_weight_error =
      is_last ? std::hypot(weighted.log_weight_error, bridge.log_weight_error) : kNone;
  weighted.verdict = std::max(weighted.verdict, bridge.verdict);
  return weighted;
}

}  // namespace

void Summary::judge_guided(Reading& reading, const RoutePlan& plan) const {
  constexpr double kMostMissed = 0.02;
  const Guide::Forecast& forecast = plan.guide->forecast;
  Spread& spread = reading.weighted[0];
  const bool misleads =
      reading.verdict == Verdict::reliable && contradicts(reading, forecast, plan.goal);
  if (!(forecast.missed <= kMostMissed) || misleads) {
    reading.withdraw(std::isfinite(forecast.log_weight) ? Verdict::declined : Verdict::not_finite);
    return;
  }
  // The likelihood ratio is so even that its rounding, once a step, can be the larger error.
  const double rounding = settings_->precision == Precision::fp32
                              ? std::numeric_limits<float>::epsilon()
                              : std::numeric_limits<double>::epsilon();
  reading.log_weight_error =
      std::hypot(reading.log_weight_error, forecast.missed, rounding * plan.goal.steps);
  if (!plan.goal.end) {
    spread.mean_error = std::hypot(spread.mean_error, forecast.mean_shift);
    spread.variance_error = std::hypot(spread.variance_error, forecast.variance_shift);
  }
}

void Summary::judge_plain(std::vector<Reading>& readings) {
  // Even weights don't show that no rare history outweighs them all, but the grid does. Once such
  // histories lead, they keep their lead.
  const std::vector<int>& steps = routes_->front().plan().records;
  const auto is_short = [&](std::size_t record) {
    const Goal goal{steps[record], true};
    const auto [known, is_new] = forecasts_.try_emplace(goal.steps);
    if (is_new) {
      known->second = solve_guide(*process_, settings_->dt, goal).forecast;
    }
    return contradicts(readings[record], known->second, goal);
  };
  std::vector<std::size_t> trusted;
  for (std::size_t record = 0; record < readings.size(); ++record) {
    if (readings[record].verdict == Verdict::reliable && steps[record] <= kMostCheckedSteps) {
      trusted.push_back(record);
    }
  }
  if (trusted.empty() || !can_be_guided(*process_) || !is_short(trusted.back())) {
    return;
  }
  const std::size_t first = *std::ranges::partition_point(trusted, std::not_fn(is_short));
  for (Reading& reading : std::span(readings).subspan(first)) {
    reading.verdict = reading.verdict == Verdict::reliable ? Verdict::unsampled : reading.verdict;
  }
}

EnsembleResult Summary::of(std::span<const reduce::WideSum> sums, std::uint64_t histories) {
  const std::size_t per_record = detail::sum_count(process_->components);
  EnsembleResult result{.settings = *settings_};
  std::vector<std::vector<Reading>> readings;
  for (const Route& route : *routes_) {
    const RoutePlan& plan = route.plan();
    result.steps_per_history += plan.goal.steps * (plan.goal.end ? 2ULL : 1ULL);
    readings.emplace_back();
    for (const Centre& centre : route.centres()) {
      readings.back().emplace_back(sums.first(per_record), centre, histories);
      sums = sums.subspan(per_record);
    }
    if (plan.guide != nullptr) {
      for (Reading& reading : readings.back()) {
        judge_guided(reading, plan);
      }
    }
  }
  if (readings.size() == 1) {
    judge_plain(readings[0]);
  }

  if (process_->starts_absorbed()) {
    for (Reading& reading : readings[0]) {
      reading.plain.back() = {};
    }
  }

  const std::vector<int>& steps = routes_->front().plan().records;
  for (std::size_t record = 0; record < steps.size(); ++record) {
    result.t.push_back(steps[record] * settings_->dt);
    const Reading& first = readings[0][record];
    if (settings_->end) {
      append_time(result, constrained(first, readings[1][record], record + 1 == steps.size()));
    } else {
      Reading reading = settings_->guided ? readings[record + 1][0] : first;
      reading.plain = first.plain;
      reading.survival = first.survival;
      append_time(result, reading);
    }
  }
  result.digest = digest_of(columns_of(result));
  return result;
}

std::vector<Column> columns_of(const EnsembleResult& result) {
  std::vector<Column> columns{{"t", result.t}};
  for (const auto& [kind, all] : {std::pair{"", &result.plain}, {"weighted_", &result.weighted}}) {
    for (std::size_t k = 0; k < all->size(); ++k) {
      std::string name = k == 0 ? kind : fmt::format("{}x{}_", kind, k);
      name = k + 1 == all->size() ? fmt::format("{}efolds_", kind) : name;
      const Moments& moments = (*all)[k];
      columns.insert(columns.end(), {{name + "mean", moments.mean},
                                     {name + "mean_error", moments.mean_error},
                                     {name + "variance", moments.variance},
                                     {name + "variance_error", moments.variance_error}});
    }
  }
  std::vector<double> reliable(result.verdicts.size());
  std::ranges::transform(result.verdicts, reliable.begin(),
                         [](Verdict verdict) { return verdict == Verdict::reliable ? 1 : 0; });
  columns.insert(columns.end(), {{"log_volume", result.log_volume},
                                 {"log_volume_error", result.log_volume_error},
                                 {"effective_samples", result.effective_samples},
                                 {"survival", result.survival},
                                 {"reliable", reliable}});
  return columns;
}

std::string explain(Verdict verdict, const EnsembleSettings& settings) {
  const bool is_steered = settings.guided || settings.end;
  const std::string remedy =
      is_steered ? "run more --histories, or lower --dt" : "use --guided --times T,...";
  switch (verdict) {
    case Verdict::collapsed:
      return "too few histories hold the weight; " + remedy;
    case Verdict::unsampled:
      return "the weight lies with histories too rare to have been sampled; " + remedy;
    case Verdict::declined:
      return "the guide can't follow the weight, as when separate families of histories share it; "
             "try a nearby time, a smaller --dt or a larger --r-min";
    case Verdict::not_finite:
      return "the model overflows or is NaN where histories can go; keep them out with an "
             "absorbing barrier, or give a smaller --dt or --precision fp64";
    case Verdict::extinct:
      return "no history survives the absorbing barrier (--r-min); start further from it";
    case Verdict::reliable:
      break;
  }
  return {};
}

}  // namespace lockstep::inflation
