/// The checks of each recorded time, and the choice between its plain and its guided estimate.
#include "inflation/ensemble/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "inflation/sampling/driver.hpp"
#include "inflation/sampling/limits.hpp"

namespace lockstep::inflation {
namespace {

constexpr double kWithheld = std::numeric_limits<double>::quiet_NaN();

void append_moment(Moments& moments, const MomentEstimate& moment, double unit) {
  moments.mean.push_back(moment.mean / unit);
  moments.mean_error.push_back(moment.mean_error / unit);
  moments.variance.push_back(moment.variance / (unit * unit));
  moments.variance_error.push_back(moment.variance_error / (unit * unit));
}

void append_observables(std::vector<Moments>& moments,
                        const std::vector<MomentEstimate>& observables) {
  constexpr double kLogWeightPerEfold = 3;
  moments.resize(observables.size());
  for (std::size_t k = 0; k < observables.size(); ++k) {
    append_moment(moments[k], observables[k], k + 1 == observables.size() ? kLogWeightPerEfold : 1);
  }
}

void append_time(EnsembleResult& result, const RecordEstimate& estimate) {
  append_observables(result.plain, estimate.plain);
  append_observables(result.weighted, estimate.weighted);
  result.survival.push_back(estimate.survival);
  result.log_volume.push_back(estimate.log_weight);
  result.log_volume_error.push_back(estimate.log_weight_error);
  result.effective_samples.push_back(estimate.effective_samples);
  result.verdicts.push_back(estimate.verdict);
}

/// Combines the two ensembles of constrained histories. The plain moments are the weighted moments
/// of the bridge, whose only weight is its likelihood ratio.
RecordEstimate constrained_estimate(const RecordEstimate& bridge, RecordEstimate weighted,
                                    bool is_last) {
  weighted.plain = bridge.weighted;
  weighted.survival = kWithheld;
  weighted.log_weight = is_last ? weighted.log_weight - bridge.log_weight : kWithheld;
  weighted.log_weight_error =
      is_last ? std::hypot(weighted.log_weight_error, bridge.log_weight_error) : kWithheld;
  weighted.verdict = std::max(weighted.verdict, bridge.verdict);
  return weighted;
}

/// With the same noise, single precision reproduces double precision to a fraction `kRounding` of a
/// standard deviation, or of a variance. Beyond about 2e11 histories this exceeds the statistical
/// error, and replaces it.
void add_single_precision_floor(RecordEstimate& estimate) {
  constexpr double kRounding = 2e-6;
  for (std::vector<MomentEstimate>* observables : {&estimate.plain, &estimate.weighted}) {
    for (MomentEstimate& moment : *observables) {
      if (moment.mean_error > 0 && moment.variance_error > 0) {
        moment.mean_error = std::max(moment.mean_error, kRounding * std::sqrt(moment.variance));
        moment.variance_error = std::max(moment.variance_error, kRounding * moment.variance);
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

/// Makes the figures of unreliable times NaN. `bridge` holds the estimates behind the plain moments
/// of constrained histories, and is otherwise empty.
void withhold_unreliable(EnsembleResult& result, std::span<const RecordEstimate> bridge,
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
std::vector<Column> digested_columns(const EnsembleResult& result) {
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

void EnsembleSummary::check_guided(RecordEstimate& estimate, const EnsemblePlan& plan) const {
  constexpr double kMaxMissed = 0.02;
  const Guide::GridSolution& grid = plan.guide->grid;
  MomentEstimate& moment = estimate.weighted[0];
  const bool is_contradicted = estimate.verdict == Verdict::reliable &&
                               GridPrediction{grid, plan.target}.contradicts(estimate);
  if (!(grid.missed_fraction <= kMaxMissed) || is_contradicted) {
    estimate.invalidate(std::isfinite(grid.log_weight) ? Verdict::declined : Verdict::not_finite);
    return;
  }
  // The weights are so even that their rounding at every step can exceed the statistical error.
  const double rounding = settings_->precision == Precision::fp32
                              ? std::numeric_limits<float>::epsilon()
                              : std::numeric_limits<double>::epsilon();
  estimate.log_weight_error =
      std::hypot(estimate.log_weight_error, grid.missed_fraction, rounding * plan.target.steps);
  if (!plan.target.end) {
    moment.mean_error = std::hypot(moment.mean_error, grid.mean_shift);
    moment.variance_error = std::hypot(moment.variance_error, grid.variance_shift);
  }
}

void EnsembleSummary::check_plain(Estimates& estimates) const {
  const std::vector<int>& steps = paths_->front().plan().records;
  std::vector<std::size_t> trusted;
  for (std::size_t record = 0; record < estimates.size(); ++record) {
    if (estimates[record].verdict == Verdict::reliable) {
      trusted.push_back(record);
    }
  }
  const std::size_t first = predictions_->first_failing(
      steps, trusted, [&](std::size_t record, const GridPrediction& expected) {
        return expected.contradicts(estimates[record]);
      });
  for (RecordEstimate& estimate : std::span(estimates).subspan(first)) {
    estimate.verdict =
        estimate.verdict == Verdict::reliable ? Verdict::unsampled : estimate.verdict;
  }
}

bool EnsembleSummary::is_at_cutoff(const EnsemblePlan& plan) const {
  const Barrier& barrier = process_->barriers.lower;
  return process_->components > 1 ? plan.guide->is_at_cutoff
                                  : barrier.absorbs() && !process_->ends_below &&
                                        plan.guide->reaches_barrier(barrier.at);
}

/// Reliable plain weights are nearly even, so the absorbed histories would have contributed.
bool EnsembleSummary::is_at_cutoff(const RecordEstimate& plain) const {
  constexpr double kNearSigmas = 3;
  constexpr double kNearlyAll = 0.99;
  const MomentEstimate& moment = plain.weighted[0];
  const auto is_near = [&](const Barrier& barrier) {
    return barrier.absorbs() &&
           std::abs(moment.mean - barrier.at) < kNearSigmas * std::sqrt(moment.variance);
  };
  if (process_->has_end) {
    return !process_->ends_below && is_near(process_->barriers.lower);
  }
  return plain.survival < kNearlyAll || is_near(process_->barriers.lower) ||
         is_near(process_->barriers.upper);
}

void EnsembleSummary::add_constrained_times(EnsembleResult& result,
                                            const std::vector<Estimates>& estimates) const {
  const std::size_t count = estimates[0].size();
  for (std::size_t record = 0; record < count; ++record) {
    append_time(result, constrained_estimate(estimates[0][record], estimates[1][record],
                                             record + 1 == count));
  }
  result.guided.assign(count, true);
  result.at_cutoff.assign(count, is_at_cutoff(paths_->back().plan()));
}

void EnsembleSummary::add_unconstrained_times(EnsembleResult& result,
                                              std::vector<Estimates>& estimates) const {
  const bool may_be_plain = settings_->guided != true;
  if (may_be_plain && can_be_guided(*process_)) {
    check_plain(estimates[0]);
  }
  const std::vector<int>& steps = paths_->front().plan().records;
  std::size_t next = 1;  // The index of the next guided path.
  for (std::size_t record = 0; record < steps.size(); ++record) {
    RecordEstimate& plain = estimates[0][record];
    if (process_->starts_absorbed()) {
      plain.plain.back() = {};
    }
    const bool has_guide =
        next < paths_->size() && (*paths_)[next].plan().target.steps == steps[record];
    // Where the guide fails, plain histories may still have passed every check.
    const bool is_guided = has_guide && (estimates[next][0].verdict == Verdict::reliable ||
                                         !may_be_plain || plain.verdict != Verdict::reliable);
    RecordEstimate estimate = is_guided ? estimates[next][0] : plain;
    estimate.plain = plain.plain;
    estimate.survival = plain.survival;
    append_time(result, estimate);
    result.guided.push_back(is_guided);
    result.at_cutoff.push_back(has_guide
                                   ? is_at_cutoff((*paths_)[next].plan())
                                   : plain.verdict == Verdict::reliable && is_at_cutoff(plain));
    next += has_guide ? 1 : 0;
  }
}

void EnsembleSummary::mark_past_limit(EnsembleResult& result) const {
  const std::vector<int>& steps = paths_->front().plan().records;
  const auto lacks_guide = [&](std::size_t record) {
    return !result.guided[record] && result.verdicts[record] != Verdict::reliable;
  };
  std::int64_t needed = 0;
  for (std::size_t record = 0; record < steps.size(); ++record) {
    needed += result.guided[record] || lacks_guide(record) ? steps[record] : 0;
  }
  for (std::size_t record = 0; record < steps.size(); ++record) {
    if (lacks_guide(record) && (steps[record] > kMaxGuidedSteps || needed > kMaxTotalGuidedSteps)) {
      result.verdicts[record] = Verdict::past_limit;
    }
  }
}

EnsembleResult EnsembleSummary::of(std::span<const reduce::WideSum> sums,
                                   std::uint64_t histories) const {
  EnsembleResult result{.settings = *settings_, .variables = process_->names};
  std::vector<Estimates> estimates;
  for (const ReferencePath& path : *paths_) {
    const EnsemblePlan& plan = path.plan();
    result.steps_per_history += plan.target.steps * (plan.target.end ? 2ULL : 1ULL);
    estimates.push_back(estimates_at_records(path, sums, histories));
    sums = sums.subspan(plan.records.size() * detail::sum_count(process_->components));
    for (RecordEstimate& estimate : estimates.back()) {
      if (plan.guide != nullptr) {
        check_guided(estimate, plan);
      }
      if (settings_->precision == Precision::fp32) {
        add_single_precision_floor(estimate);
      }
    }
  }
  for (const int step : paths_->front().plan().records) {
    result.t.push_back(step * settings_->dt);
  }
  const bool is_constrained = settings_->end->has_value();
  if (is_constrained) {
    add_constrained_times(result, estimates);
  } else {
    add_unconstrained_times(result, estimates);
  }
  if (!settings_->guided->has_value() && can_be_guided(*process_)) {
    mark_past_limit(result);
  }
  for (Moments* first : {&result.plain.front(), &result.weighted.front()}) {
    std::ranges::for_each(first->mean, [&](double& mean) { mean *= process_->orientation; });
  }
  result.digest = digest_of(digested_columns(result));

  withhold_unreliable(result,
                      is_constrained ? std::span<const RecordEstimate>(estimates[0])
                                     : std::span<const RecordEstimate>(),
                      histories);
  return result;
}

std::vector<Column> columns_of(const EnsembleResult& result) {
  std::vector<Column> columns = digested_columns(result);
  columns.push_back({"guided", {result.guided.begin(), result.guided.end()}, true});
  columns.push_back({"at_cutoff", {result.at_cutoff.begin(), result.at_cutoff.end()}, true});
  return columns;
}

}  // namespace lockstep::inflation
