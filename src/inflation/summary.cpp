#include "inflation/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "inflation/campaign.hpp"
#include "inflation/limits.hpp"

namespace lockstep::inflation {
namespace {

constexpr double kWithheld = std::numeric_limits<double>::quiet_NaN();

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
  weighted.plain = bridge.weighted;
  weighted.survival = kWithheld;
  weighted.log_weight = is_last ? weighted.log_weight - bridge.log_weight : kWithheld;
  weighted.log_weight_error =
      is_last ? std::hypot(weighted.log_weight_error, bridge.log_weight_error) : kWithheld;
  weighted.verdict = std::max(weighted.verdict, bridge.verdict);
  return weighted;
}

/// With the same noise, single precision gives the figures of double precision to this share of a
/// standard deviation, or of a variance. It is the larger error past about 2e11 histories.
void allow_for_single_precision(Reading& reading) {
  constexpr double kRounding = 2e-6;
  for (std::vector<Spread>* spreads : {&reading.plain, &reading.weighted}) {
    for (Spread& spread : *spreads) {
      if (spread.mean_error > 0 && spread.variance_error > 0) {
        spread.mean_error = std::max(spread.mean_error, kRounding * std::sqrt(spread.variance));
        spread.variance_error = std::max(spread.variance_error, kRounding * spread.variance);
      }
    }
  }
}

void withhold_moments(std::vector<Moments>& all, std::size_t record) {
  for (Moments& moments : all) {
    moments.mean[record] = moments.mean_error[record] = kWithheld;
    moments.variance[record] = moments.variance_error[record] = kWithheld;
  }
}

/// `bridge` is the ensemble behind the plain moments of constrained histories, or empty.
void withhold_unreliable(EnsembleResult& result, std::span<const Reading> bridge,
                         std::uint64_t histories) {
  for (std::size_t record = 0; record < result.t.size(); ++record) {
    if (result.verdicts[record] != Verdict::reliable) {
      withhold_moments(result.weighted, record);
      result.log_volume[record] = result.log_volume_error[record] = kWithheld;
    }
    for (Moments& moments : result.plain) {
      moments.variance[record] = histories > 1 ? moments.variance[record] : kWithheld;
    }
    if (!bridge.empty() && bridge[record].verdict != Verdict::reliable) {
      withhold_moments(result.plain, record);
    }
  }
}

/// The columns that the digest covers.
std::vector<Column> estimates_of(const EnsembleResult& result) {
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
                                 {"reliable", reliable, true}});
  return columns;
}

}  // namespace

void Summary::judge_guided(Reading& reading, const RoutePlan& plan) const {
  constexpr double kMaxMissed = 0.02;
  const Guide::Forecast& forecast = plan.guide->forecast;
  Spread& spread = reading.weighted[0];
  const bool misleads =
      reading.verdict == Verdict::reliable && Expectation{forecast, plan.goal}.contradicts(reading);
  if (!(forecast.missed <= kMaxMissed) || misleads) {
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

void Summary::judge_plain(Readings& readings) const {
  const std::vector<int>& steps = routes_->front().plan().records;
  std::vector<std::size_t> trusted;
  for (std::size_t record = 0; record < readings.size(); ++record) {
    if (readings[record].verdict == Verdict::reliable) {
      trusted.push_back(record);
    }
  }
  const std::size_t first = forecasts_->first_failing(
      steps, trusted, [&](std::size_t record, const Expectation& expected) {
        return expected.contradicts(readings[record]);
      });
  for (Reading& reading : std::span(readings).subspan(first)) {
    reading.verdict = reading.verdict == Verdict::reliable ? Verdict::unsampled : reading.verdict;
  }
}

bool Summary::meets_cutoff(const RoutePlan& plan) const {
  const Barrier& wall = process_->barriers.lower;
  return wall.absorbs() && plan.guide->meets_wall(wall.at);
}

/// Plain weights are even enough that the histories which were absorbed would have counted.
bool Summary::meets_cutoff(const Reading& plain) const {
  constexpr double kNearSpreads = 3;
  constexpr double kNearlyAll = 0.99;
  const Spread& spread = plain.weighted[0];
  const auto is_near = [&](const Barrier& barrier) {
    return barrier.absorbs() &&
           std::abs(spread.mean - barrier.at) < kNearSpreads * std::sqrt(spread.variance);
  };
  return plain.survival < kNearlyAll || is_near(process_->barriers.lower) ||
         is_near(process_->barriers.upper);
}

void Summary::add_constrained_times(EnsembleResult& result,
                                    const std::vector<Readings>& readings) const {
  const std::size_t count = readings[0].size();
  for (std::size_t record = 0; record < count; ++record) {
    append_time(result, constrained(readings[0][record], readings[1][record], record + 1 == count));
  }
  result.guided.assign(count, true);
  result.at_cutoff.assign(count, meets_cutoff(routes_->back().plan()));
}

void Summary::add_free_times(EnsembleResult& result, std::vector<Readings>& readings) const {
  const bool may_be_plain = settings_->guided != true;
  if (may_be_plain && can_be_guided(*process_)) {
    judge_plain(readings[0]);
  }
  const std::vector<int>& steps = routes_->front().plan().records;
  std::size_t next = 1;  // The next guided route.
  for (std::size_t record = 0; record < steps.size(); ++record) {
    Reading& plain = readings[0][record];
    if (process_->starts_absorbed()) {
      plain.plain.back() = {};
    }
    const bool has_guide =
        next < routes_->size() && (*routes_)[next].plan().goal.steps == steps[record];
    // Where the guide fails, plain histories may still have passed every check.
    const bool is_guided = has_guide && (readings[next][0].verdict == Verdict::reliable ||
                                         !may_be_plain || plain.verdict != Verdict::reliable);
    Reading reading = is_guided ? readings[next][0] : plain;
    reading.plain = plain.plain;
    reading.survival = plain.survival;
    append_time(result, reading);
    result.guided.push_back(is_guided);
    result.at_cutoff.push_back(has_guide
                                   ? meets_cutoff((*routes_)[next].plan())
                                   : plain.verdict == Verdict::reliable && meets_cutoff(plain));
    next += has_guide ? 1 : 0;
  }
}

void Summary::mark_past_limit(EnsembleResult& result) const {
  const std::vector<int>& steps = routes_->front().plan().records;
  const auto lacks_guide = [&](std::size_t record) {
    return !result.guided[record] && result.verdicts[record] != Verdict::reliable;
  };
  std::int64_t needed = 0;
  for (std::size_t record = 0; record < steps.size(); ++record) {
    needed += result.guided[record] || lacks_guide(record) ? steps[record] : 0;
  }
  for (std::size_t record = 0; record < steps.size(); ++record) {
    if (lacks_guide(record) && (steps[record] > kMaxGuidedSteps || needed > kMaxGuidedStepsInAll)) {
      result.verdicts[record] = Verdict::past_limit;
    }
  }
}

EnsembleResult Summary::of(std::span<const reduce::WideSum> sums, std::uint64_t histories) const {
  EnsembleResult result{.settings = *settings_};
  std::vector<Readings> readings;
  for (const Route& route : *routes_) {
    const RoutePlan& plan = route.plan();
    result.steps_per_history += plan.goal.steps * (plan.goal.end ? 2ULL : 1ULL);
    readings.push_back(readings_of(route, sums, histories));
    sums = sums.subspan(plan.records.size() * detail::sum_count(process_->components));
    for (Reading& reading : readings.back()) {
      if (plan.guide != nullptr) {
        judge_guided(reading, plan);
      }
      if (settings_->precision == Precision::fp32) {
        allow_for_single_precision(reading);
      }
    }
  }
  for (const int step : routes_->front().plan().records) {
    result.t.push_back(step * settings_->dt);
  }
  const bool is_constrained = settings_->end->has_value();
  if (is_constrained) {
    add_constrained_times(result, readings);
  } else {
    add_free_times(result, readings);
  }
  if (!settings_->guided->has_value() && can_be_guided(*process_)) {
    mark_past_limit(result);
  }
  result.digest = digest_of(estimates_of(result));

  withhold_unreliable(
      result, is_constrained ? std::span<const Reading>(readings[0]) : std::span<const Reading>(),
      histories);
  return result;
}

std::vector<Column> columns_of(const EnsembleResult& result) {
  std::vector<Column> columns = estimates_of(result);
  columns.push_back({"guided", {result.guided.begin(), result.guided.end()}, true});
  columns.push_back({"at_cutoff", {result.at_cutoff.begin(), result.at_cutoff.end()}, true});
  return columns;
}

}  // namespace lockstep::inflation
