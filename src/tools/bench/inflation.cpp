/// The inflation rows: the classic run, built in and typed, from its first launch until its sums
/// are on the host.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "lockstep/error.hpp"
#include "lockstep/inflation/ensemble.hpp"
#include "tools/bench/bench.hpp"
#include "tools/bench/plain/plain.hpp"

namespace lockstep::tools {
namespace {

constexpr double kMaxErrors = 5;

/// The square of the amplitude A in dr = r dt + A dW.
double noise_squared(const inflation::QuarticSettings& settings) {
  return std::cbrt(8 * settings.lambda / (3 * std::numbers::pi * std::numbers::pi));
}

double exact_variance(const inflation::QuarticSettings& settings, double steps) {
  const double h = settings.ensemble.dt;
  return noise_squared(settings) * (std::pow(1 + h, 2 * steps) - 1) / (2 + h);
}

/// Every record's mean and variance of r must meet their closed forms.
void check_moments(const inflation::QuarticSettings& settings,
                   const inflation::EnsembleResult& result) {
  const double h = settings.ensemble.dt;
  const inflation::Moments& r = result.plain.front();
  for (std::size_t i = 0; i < result.t.size(); ++i) {
    const double steps = std::round(result.t[i] / h);
    const double growth = std::pow(1 + h, steps);
    const double variance = exact_variance(settings, steps);
    if (!(std::abs(r.mean[i] - settings.r0 * growth) < kMaxErrors * r.mean_error[i]) ||
        !(std::abs(r.variance[i] - variance) < kMaxErrors * r.variance_error[i])) {
      throw Error(fmt::format("the benchmark's histories have mean {} and variance {} at t = {}",
                              r.mean[i], r.variance[i], result.t[i]));
    }
  }
}

/// The rate of the plain serial loop, in billions of steps a second.
double plain_rate() {
  const inflation::QuarticSettings settings;
  const plain::Langevin run{
      .histories = 20'000,
      .steps = 256,
      .dt = static_cast<float>(settings.ensemble.dt),
      .noise = static_cast<float>(std::sqrt(noise_squared(settings))),
      .rate = static_cast<float>(3 * std::numbers::pi /
                                 std::cbrt(8 * std::numbers::pi * settings.lambda / 3))};
  const double ms = plain_ms([&] {
    require_close("plain histories' variance over the exact one",
                  plain::langevin_variance(run) / exact_variance(settings, run.steps), 1,
                  kMaxErrors * std::sqrt(2.0 / run.histories));
  });
  return 1e-6 * run.histories * run.steps / ms;
}

/// The same run, with the quartic's equation typed as a user would type it.
inflation::QuarticSettings typed_quartic(const inflation::QuarticSettings& built_in) {
  using std::numbers::pi;
  const double lambda = built_in.lambda;
  return {.ensemble = built_in.ensemble,
          .typed = {.phi0 = *built_in.r0,
                    .phi_end = std::cbrt(64 * pi * pi) * std::pow(lambda / 3, 1.0 / 6),
                    .formulas = {.fields = {"r"},
                                 .constants = {{"a", std::sqrt(noise_squared(built_in))}},
                                 .drift = "r",
                                 .noise = "a"},
                    .weight_rate = "3/a^2/r"}};
}

/// The median rate of five runs after a warm-up, in billions of steps a second.
double step_rate(const comm::Context& context, const inflation::QuarticSettings& settings,
                 reduce::Digest& digest) {
  constexpr int kSamples = 5;
  std::vector<double> rates;
  for (int sample = 0; sample <= kSamples; ++sample) {
    const inflation::EnsembleResult result = inflation::run(context, settings);
    check_moments(settings, result);
    digest = result.digest;
    const std::uint64_t steps =
        result.settings.sampling.count->value_or(0) * result.steps_per_history;
    rates.push_back(static_cast<double>(steps) / result.effort.seconds / 1e9);
  }
  std::sort(rates.begin() + 1, rates.end());
  return rates[1 + kSamples / 2];
}

}  // namespace

reduce::Digest bench_inflation(const comm::Context& context, const RowChoice& rows,
                               std::vector<Result>& results) {
  const inflation::QuarticSettings settings = inflation::classic_run(
      context.device().backend() == exec::Backend::cuda ? 81'920'000 : 819'200);
  reduce::Digest digest;
  const double rate = step_rate(context, settings, digest);
  results.push_back({"inflation.steps", rate, "G/s"});
  if (times_plain(context)) {
    results.back().plain = plain_rate();
  }
  if (rows.has("inflation.typed_ratio")) {
    reduce::Digest typed;
    results.push_back({"inflation.typed_ratio",
                       step_rate(context, typed_quartic(settings), typed) / rate, "ratio"});
  }
  return digest;
}

}  // namespace lockstep::tools
