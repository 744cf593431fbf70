/// The inflation row: the classic run, from its first launch until its sums are on the host.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "bench.hpp"
#include "lockstep/error.hpp"
#include "lockstep/inflation/ensemble.hpp"

namespace lockstep::app {
namespace {

/// Every record's mean and variance of r must meet their closed forms.
void check_moments(const inflation::QuarticSettings& settings,
                   const inflation::EnsembleResult& result) {
  constexpr double kMostErrors = 5;
  const double h = settings.ensemble.dt;
  const double a2 = std::cbrt(8 * settings.lambda / (3 * std::numbers::pi * std::numbers::pi));
  const inflation::Moments& r = result.plain.front();
  for (std::size_t i = 0; i < result.t.size(); ++i) {
    const double growth = std::pow(1 + h, std::round(result.t[i] / h));
    const double variance = a2 * (growth * growth - 1) / (2 + h);
    if (!(std::abs(r.mean[i] - settings.r0 * growth) < kMostErrors * r.mean_error[i]) ||
        !(std::abs(r.variance[i] - variance) < kMostErrors * r.variance_error[i])) {
      throw Error(fmt::format("the benchmark's histories have mean {} and variance {} at t = {}",
                              r.mean[i], r.variance[i], result.t[i]));
    }
  }
}

}  // namespace

reduce::Digest bench_inflation(const comm::Context& context, std::vector<Result>& results) {
  constexpr int kSamples = 5;
  const inflation::Observer quiet;
  std::vector<double> rates;
  reduce::Digest digest;
  for (int sample = 0; sample <= kSamples; ++sample) {
    inflation::QuarticSettings settings;
    const inflation::EnsembleResult result = inflation::run(context, settings, quiet);
    check_moments(settings, result);
    digest = result.digest;
    const std::uint64_t steps =
        settings.ensemble.sampling.count.value_or(0) * result.steps_per_history;
    rates.push_back(static_cast<double>(steps) / result.effort.seconds / 1e9);
  }
  // The first is the warm-up.
  std::sort(rates.begin() + 1, rates.end());
  results.push_back({"inflation.steps", rates[1 + kSamples / 2], "G/s"});
  return digest;
}

}  // namespace lockstep::app
