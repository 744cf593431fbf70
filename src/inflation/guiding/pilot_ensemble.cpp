/// The criteria by which the pilot ensemble asks for guiding and for double precision.
#include "inflation/guiding/pilot_ensemble.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "inflation/ensemble/history_sampler.hpp"
#include "inflation/sampling/limits.hpp"

namespace lockstep::inflation {
namespace {

constexpr std::uint64_t kPilotHistories = 2 * kCommonChunk;

/// An unnecessary guide costs only time, so this test is much stricter than that of a verdict.
bool suggests_guiding(const GridPrediction& expected, const RecordEstimate& estimate) {
  constexpr double kErrors = 2.5;
  constexpr double kNegligibleShift = 1e-3;
  const Guide::GridSolution& grid = expected.grid;
  return expected.contradicts(estimate, kErrors) ||
         std::abs(grid.mean_shift) > kNegligibleShift * std::sqrt(grid.variance) ||
         std::abs(grid.variance_shift) > kNegligibleShift * grid.variance;
}

/// Keeps the last step that can be guided, and every k-th step before it, for the least k that fits
/// the limit.
std::vector<int> within_guided_limits(std::vector<int> steps) {
  std::erase_if(steps, [](int step) { return step > kMaxGuidedSteps; });
  for (std::size_t stride = 1;; ++stride) {
    std::vector<int> kept;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if ((steps.size() - 1 - i) % stride == 0) {
        kept.push_back(steps[i]);
      }
    }
    if (std::reduce(kept.begin(), kept.end(), std::int64_t{0}) <= kMaxTotalGuidedSteps) {
      return kept;
    }
  }
}

}  // namespace

PilotEnsemble::PilotEnsemble(const comm::Context& context, const MonteCarloDriver& driver,
                             const detail::Process& process, double dt, std::vector<int> steps)
    : context_(&context), driver_(&driver), process_(&process), dt_(dt), steps_(std::move(steps)) {
  std::tie(estimates_, max_magnitude_) = sample(Precision::fp64);
}

std::pair<std::vector<RecordEstimate>, double> PilotEnsemble::sample(Precision precision) const {
  std::vector<ReferencePath> paths;
  paths.emplace_back(context_->device(), *process_,
                     EulerScheme{dt_, precision, random::make_key(0, "inflation.pilot")},
                     EnsemblePlan{{steps_.back(), true}, steps_});
  const HistorySampler sampler(*context_, *process_, paths, kPilotHistories);
  const Totals totals = driver_->pilot(
      {&sampler.tally(), kCommonChunk, sampler.batch_size(), std::cref(sampler)}, kPilotHistories);
  return {estimates_at_records(paths[0], totals, kPilotHistories), paths[0].max_magnitude()};
}

/// The terms of a typed formula may cancel, overflow or underflow in single precision, whatever the
/// size of its result. The tolerance is about a tenth of the default count's error.
bool PilotEnsemble::agrees_in_single_precision() const {
  constexpr double kTolerance = 2e-4;
  const auto is_close = [](const MomentEstimate& wide, const MomentEstimate& narrow) {
    return std::abs(narrow.mean - wide.mean) <= kTolerance * std::sqrt(wide.variance) &&
           std::abs(narrow.variance - wide.variance) <= kTolerance * wide.variance;
  };
  return std::ranges::equal(estimates_, sample(Precision::fp32).first,
                            [&](const RecordEstimate& wide, const RecordEstimate& narrow) {
                              return std::ranges::equal(wide.plain, narrow.plain, is_close);
                            });
}

std::vector<int> PilotEnsemble::steps_to_guide(GridPredictions& predictions) const {
  const auto has_even_weights = [&](std::size_t record) {
    return estimates_[record].verdict == Verdict::reliable &&
           2 * estimates_[record].effective_samples >= static_cast<double>(kPilotHistories);
  };
  std::vector<std::size_t> even;
  for (std::size_t record = 0; record < steps_.size(); ++record) {
    if (has_even_weights(record) && steps_[record] <= kMaxGuidedSteps) {
      even.push_back(record);
    }
  }
  const std::size_t first_outweighed = predictions.first_failing(
      steps_, even, [&](std::size_t record, const GridPrediction& expected) {
        return suggests_guiding(expected, estimates_[record]);
      });
  std::vector<int> failing;
  for (std::size_t record = 0; record < steps_.size(); ++record) {
    if (record >= first_outweighed || !has_even_weights(record)) {
      failing.push_back(steps_[record]);
    }
  }
  return within_guided_limits(std::move(failing));
}

Precision PilotEnsemble::precision_for(std::span<const Guide> guides) const {
  // Between these variances, the sums of fourth powers stay between 1e-32 and 1e36.
  constexpr double kMinVariance = 1e-16;
  constexpr double kMaxVariance = 1e14;
  const auto is_far = [](double x) { return std::abs(x) > kMaxSinglePrecisionPath; };
  const auto is_extreme = [&](const MomentEstimate& moments) {
    return moments.variance > kMaxVariance ||
           (moments.variance > 0 && moments.variance < kMinVariance);
  };
  const bool needs_double =
      is_far(max_magnitude_) ||
      std::ranges::any_of(
          guides, [&](const Guide& guide) { return std::ranges::any_of(guide.path, is_far); }) ||
      std::ranges::any_of(estimates_, [&](const RecordEstimate& estimate) {
        return std::ranges::any_of(estimate.plain, is_extreme);
      });
  return needs_double || (process_->is_typed && !agrees_in_single_precision()) ? Precision::fp64
                                                                               : Precision::fp32;
}

}  // namespace lockstep::inflation
