/// Plain ensembles, against a serial loop with the same noise and against closed forms.
#include "inflation/ensemble/record_estimate.hpp"
#include "inflation/ensemble/reference_path.hpp"
#include "inflation/models/quartic.hpp"
#include "inflation/reference.hpp"
#include "inflation/sampling/driver.hpp"
#include "inflation/user_models.hpp"
#include "lockstep/error.hpp"
#include "lockstep/inflation/kernels/launch.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

using inflation::EnsembleResult;
using inflation::QuarticSettings;
using inflation::Verdict;

/// `tolerance` is relative to the standard deviation, or to the variance.
void check_moments(const inflation::Moments& found, langevin::MeanAndVariance expected,
                   double tolerance) {
  check_near(found.mean.back(), expected.mean,
             tolerance * std::sqrt(expected.variance) + 1e-13 * std::abs(expected.mean));
  check_near(found.variance.back() / expected.variance, 1, tolerance);
}

void check_averages(const EnsembleResult& found, const langevin::Averages& expected,
                    double tolerance) {
  REQUIRE(found.plain.size() == expected.plain.size());
  for (std::size_t k = 0; k < expected.plain.size(); ++k) {
    CAPTURE(k);
    check_moments(found.plain[k], expected.plain[k], tolerance);
  }
  REQUIRE(found.verdicts.back() == Verdict::reliable);
  for (std::size_t k = 0; k < expected.plain.size(); ++k) {
    CAPTURE(k);
    check_moments(found.weighted[k], expected.weighted[k], 10 * tolerance);
  }
  check_near(found.log_volume.back(), expected.log_volume, 10 * tolerance);
  check_near(found.effective_samples.back() / expected.effective_samples, 1, 10 * tolerance);
  check_near(found.survival.back(), expected.survival, 1e-12);
}

TEST_CASE("both precisions give what a serial loop does with the same noise",
          "[inflation][kernels]") {
  // The first has a log-weight of 4e4 and a variance of 2e-7. In the second, a third are absorbed.
  const auto [lambda, r0, r_min, steps] =
      GENERATE(std::tuple{1e-14, 0.8, 0.1, 2}, std::tuple{1.0, 0.6, 0.4, 30},
               std::tuple{1e-14, 3.0, 0.1, 8});
  const std::uint64_t count = GENERATE(501, 4099);
  CAPTURE(lambda, r0, count);
  for (const auto& [precision, tolerance] :
       {std::pair{inflation::Precision::fp32, 2e-6}, {inflation::Precision::fp64, 1e-9}}) {
    const QuarticSettings settings{
        lambda,
        r0,
        r_min,
        {.steps = steps, .guided = false, .precision = precision, .sampling = {count}}};
    const EnsembleResult found = run(world(), settings);
    check_averages(
        found,
        langevin::simulate(langevin::quartic(lambda, r0, r_min), steps, found.random_key, 0, count),
        tolerance);
  }
}

/// The estimates at the last step of one chunk of the classic model, whatever their verdict is.
inflation::RecordEstimate estimate_plain_chunk(double r0, int steps,
                                               inflation::detail::SampleRange range) {
  const auto model = inflation::Quartic::with(1e-12, r0, 1e-6);
  const auto process = inflation::detail::ensemble_process(world().device(), model);
  const inflation::ReferencePath path(
      world().device(), process, {0.005, inflation::Precision::fp32, 1}, {{steps, true}, {steps}});
  const int count = inflation::detail::sum_count(1);
  const exec::Buffer<double> partials(world().device(), count + 1);
  process.integrate_histories(path.batch(range, partials.data()));
  const std::vector<double> row = partials.download();
  std::vector<reduce::WideSum> sums(count);
  for (int i = 0; i < count; ++i) {
    sums[i].add(row[i], inflation::detail::weight_power(i) * static_cast<std::int64_t>(row[count]));
  }
  return {sums, path.record_values()[0], static_cast<std::uint64_t>(range.count)};
}

TEST_CASE("single precision holds a log-weight of 4e4 and a variance of 1e-5", "[inflation]") {
  const inflation::RecordEstimate found = estimate_plain_chunk(0.9, 256, {0, 301});
  const langevin::Averages expected =
      langevin::simulate(langevin::quartic(1e-12, 0.9, 0), 256, 1, 0, 301);
  CHECK(expected.log_volume > 3.7e4);
  check_near(found.log_weight, expected.log_volume, 1e-3);
  for (const auto& [k, unit] : {std::pair{0, 1.0}, {1, 3.0}}) {
    const inflation::MomentEstimate& moments = found.plain[k];
    check_moments({.mean = {moments.mean / unit}, .variance = {moments.variance / (unit * unit)}},
                  expected.plain[k], 2e-6);
  }
}

TEST_CASE("a model of several components, noises and barriers follows its formulas",
          "[inflation][kernels]") {
  using langevin::Vector;
  const langevin::Chain chain{
      {1, 0.5, -0.3},
      2,
      [](const Vector& x) -> Vector {
        return {std::sin(x[1]) - x[0] * x[0] / 2, std::cos(x[0]) / (2 + x[2]),
                std::tanh(x[1] - x[0])};
      },
      [](const Vector& x) -> Vector { return {0.4 * std::hypot(1, x[1]), 0.2 / std::exp(x[0])}; },
      [](const Vector& x) { return 9 * std::log(2 + x[1]) + 5 * std::pow(std::hypot(1, x[0]), 3); },
      0.7,
      1.2};
  inflation::EnsembleSettings settings{.steps = 41, .sampling = {1500}};
  const EnsembleResult single = run_tangle(world(), settings);
  const langevin::Averages expected = langevin::simulate(chain, 41, single.random_key, 0, 1500);
  CHECK(expected.survival < 0.95);
  CHECK(single.settings.precision == inflation::Precision::fp32);
  check_averages(single, expected, 5e-6);
  settings.precision = inflation::Precision::fp64;
  check_averages(run_tangle(world(), settings), expected, 1e-10);
  settings.guided = true;
  check_mentions(message_of<InputError>([&] { run_tangle(world(), settings); }),
                 "without a reflecting barrier");
}

TEST_CASE("unweighted moments meet their closed forms, for any lambda", "[inflation]") {
  const double lambda = GENERATE(1e-14, 1e-7, 1.0);
  const QuarticSettings settings{
      lambda, 1, 0.5, {.steps = 80, .record_every = 20, .guided = false, .sampling = {20'001, 3}}};
  const EnsembleResult result = run(world(), settings);
  const inflation::Moments& r = result.plain[0];
  const double a = langevin::quartic(lambda, 1, 0).noise({1})[0];
  for (std::size_t i = 0; i < 4; ++i) {
    const double growth = std::pow(1.005, 20 * (i + 1));
    const double variance = a * a * 0.005 * (growth * growth - 1) / (1.005 * 1.005 - 1);
    check_within_errors(r.mean[i], r.mean_error[i], growth);
    check_within_errors(r.variance[i], r.variance_error[i], variance);
    check_near(r.mean_error[i] / std::sqrt(variance / 20'001), 1, 0.03);
    check_near(r.variance_error[i] / (variance * std::sqrt(2.0 / 20'001)), 1, 0.1);
    CHECK(std::isfinite(result.log_volume[i]) == (result.verdicts[i] == Verdict::reliable));
  }
}

TEST_CASE("plain histories give no weighted figure that they can't estimate", "[inflation]") {
  QuarticSettings settings{
      .ensemble = {.times = {0.01, 0.32}, .guided = false, .sampling = {10'000}}};
  const EnsembleResult collapsed = run(world(), settings);
  CHECK(collapsed.verdicts == std::vector{Verdict::reliable, Verdict::collapsed});
  for (const inflation::Column& column : columns_of(collapsed)) {
    CAPTURE(column.name);
    CHECK(std::isfinite(column.values[0]));
    CHECK(std::isnan(column.values[1]) ==
          (column.name.starts_with("weighted") || column.name.starts_with("log_volume")));
  }
  REQUIRE(collapsed.warnings.size() == 1);
  check_mentions(collapsed.warnings[0], "1 of 2 times, first at t = 0.32: too few histories");

  // The weights are even, but a dive to r_min, which no history makes, outweighs them all.
  settings = {1e-3, 3, 0.01, {.times = {0.02, 0.32}, .guided = false, .sampling = {10'000}}};
  const EnsembleResult unaware = run(world(), settings);
  CHECK(unaware.effective_samples[1] > 9000);
  CHECK(unaware.verdicts == std::vector{Verdict::reliable, Verdict::unsampled});
  CHECK(std::isnan(unaware.weighted[0].mean[1]));
}

TEST_CASE("histories too long for a grid of their own are still checked", "[.long]") {
  for (const auto& [r_min, verdict] :
       {std::pair{1.0, Verdict::reliable}, {0.01, Verdict::past_limit}}) {
    const QuarticSettings settings{
        1e-3, 3, r_min, {.dt = 5e-5, .times = {0.64}, .sampling = {4000}}};
    CHECK(run(world(), settings).verdicts == std::vector{verdict});
  }
}

TEST_CASE("what an absorbed history becomes doesn't spoil the weighted figures", "[inflation]") {
  inflation::EnsembleSettings settings{
      .dt = 0.05, .times = {0.8}, .guided = false, .sampling = {3000}};
  const EnsembleResult result = run_geometric(world(), 1, settings);
  CHECK(std::isnan(result.plain[0].mean[0]));
  check_mentions(result.warnings.back(), "some plain moments have overflowed");
  CHECK(result.verdicts[0] == Verdict::reliable);
  CHECK(result.weighted[0].mean[0] > 0.5);
  settings.times = {2};
  check_mentions(message_of<InputError>([&] { run_geometric(world(), 1, settings); }),
                 "isn't finite on its reference path");
}

TEST_CASE("histories past 2^32 have their own part of the stream", "[inflation][kernels]") {
  constexpr std::uint64_t kFirst = (std::uint64_t{1} << 40) + 4096;
  check_near(estimate_plain_chunk(3, 3, {kFirst, 99}).plain[0].mean,
             langevin::simulate(langevin::quartic(1e-12, 3, 1), 3, 1, kFirst, 99).plain[0].mean,
             1e-9);
}

TEST_CASE("a count past 2^32 is sharded once over, in whole chunks", "[inflation]") {
  constexpr std::uint64_t kCount = (std::uint64_t{1} << 33) + 12'345;
  inflation::Sampling sampling{kCount};
  io::LongRun long_run(world(), sampling.checkpoints, {"inflation", "histories", "run"}, {});
  inflation::MonteCarloDriver driver(
      {.context = &world(), .run = &long_run}, sampling,
      inflation::detail::process_of(inflation::Quartic::with(1, 1, 0.5)));
  driver.resolve_count(1);
  const inflation::Tally tally(world(), 1, 1);
  std::uint64_t taken = 0;
  std::uint64_t squares = 0;
  const auto sample = [&](inflation::detail::SampleRange range) {
    CHECK(range.first % 4096 == 0);
    taken += range.count;
    squares +=
        (range.first + range.count) * (range.first + range.count) - range.first * range.first;
  };
  driver.collect({&tally, 4096, 1 << 28, sample});
  CHECK(world().ranks().sum(taken) == kCount);
  CHECK(world().ranks().sum(squares) == kCount * kCount);
}

TEST_CASE("an ensemble's memory doesn't grow with its count", "[inflation]") {
  const bool on_gpu = world().device().backend() == exec::Backend::cuda;
  const auto peak = [&](std::uint64_t count) {
    const comm::Context context = alone(1);
    const QuarticSettings settings{
        .ensemble = {.steps = 2, .sampling = {count * (on_gpu ? 2000 : 1)}}};
    run(context, settings);
    return context.device().peak_bytes();
  };
  const auto small = peak(20'000);
  CHECK(small > 0);
  CHECK(peak(200'000) == small);
}

TEST_CASE("an ensemble that makes no sense is refused by name", "[inflation]") {
  const auto refusal = [](const QuarticSettings& settings) {
    return message_of<InputError>([&] { run(world(), settings); });
  };
  check_mentions(refusal({.lambda = 0}), "lambda cannot be");
  check_mentions(refusal({.r0 = 0.5, .r_min = 0.6}), "no history has any weight");
  check_mentions(refusal({.lambda = 1}), "at 7.14452 (--r-min, the Planck radius)");
  check_mentions(refusal({.ensemble = {.guided = true, .end = 1.2}}), "--guided has no effect");
  check_mentions(refusal({.ensemble = {.steps = 30, .times = {0.1}}}), "--steps has no effect");
  check_mentions(refusal({.ensemble = {.sampling = {0}}}), "histories cannot be");
  check_mentions(refusal({.ensemble = {.times = {0.0123}}}), "the next one is 0.015");
  check_mentions(refusal({.ensemble = {.steps = 9, .times = {0.1}}}), "more than the 9");
  check_mentions(refusal({.ensemble = {.record_every = 2, .times = {0.1}}}), "give one of them");
  check_mentions(refusal({.ensemble = {.steps = 100'000, .record_every = 2}}),
                 "raise --record-every");
  check_mentions(
      refusal(
          {.ensemble = {.steps = 5000, .guided = false, .precision = inflation::Precision::fp32}}),
      "leave out --precision");
  check_mentions(refusal({.ensemble = {.steps = 9000, .guided = true}}), "up to 8192 steps");
  check_mentions(refusal({.ensemble = {.end = 0.01}}), "end at 0.01");
}

}  // namespace
}  // namespace lockstep::test
