/// Plain ensembles.
#include "inflation/campaign.hpp"
#include "inflation/custom.hpp"
#include "inflation/kernels.hpp"
#include "inflation/reference.hpp"
#include "inflation/route.hpp"
#include "lockstep/error.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

using inflation::EnsembleResult;
using inflation::QuarticSettings;
using inflation::Verdict;

/// `tolerance` is relative to a spread, or to a variance.
void check_pair(const inflation::Moments& found, langevin::Pair expected, double tolerance) {
  check_near(found.mean.back(), expected.mean,
             tolerance * std::sqrt(expected.variance) + 1e-13 * std::abs(expected.mean));
  check_near(found.variance.back() / expected.variance, 1, tolerance);
}

void check_averages(const EnsembleResult& found, const langevin::Averages& expected,
                    double tolerance) {
  REQUIRE(found.plain.size() == expected.plain.size());
  for (std::size_t k = 0; k < expected.plain.size(); ++k) {
    CAPTURE(k);
    check_pair(found.plain[k], expected.plain[k], tolerance);
    check_pair(found.weighted[k], expected.weighted[k], 10 * tolerance);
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
               std::tuple{1e-14, 3.0, 0.1, 15});
  const std::uint64_t count = GENERATE(501, 4099);
  CAPTURE(lambda, r0, count);
  const langevin::Averages expected =
      langevin::simulate(langevin::quartic(lambda, r0, r_min), steps, 0, count);
  for (const auto& [precision, tolerance] :
       {std::pair{inflation::Precision::fp32, 2e-6}, {inflation::Precision::fp64, 1e-9}}) {
    QuarticSettings settings{
        lambda, r0, r_min, {.steps = steps, .precision = precision, .sampling = {count}}};
    check_averages(run(world(), settings), expected, tolerance);
  }
}

TEST_CASE("single precision holds a log-weight of 4e4 and a variance of 1e-5", "[inflation]") {
  QuarticSettings settings{.r0 = 0.9, .ensemble = {.sampling = {301}}};
  const EnsembleResult found = run(world(), settings);
  const langevin::Averages expected =
      langevin::simulate(langevin::quartic(1e-12, 0.9, 0), 256, 0, 301);
  CHECK(expected.log_volume > 3.7e4);
  check_near(found.log_volume.back(), expected.log_volume, 1e-3);
  check_pair(found.plain[0], expected.plain[0], 2e-6);
  check_pair(found.plain[1], expected.plain[1], 2e-6);
  CHECK(found.t.size() == 128);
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
  const langevin::Averages expected = langevin::simulate(chain, 41, 0, 1500);
  CHECK(expected.survival < 0.95);
  inflation::EnsembleSettings settings{.steps = 41, .sampling = {1500}};
  check_averages(run_tangle(world(), settings), expected, 5e-6);
  settings.precision = inflation::Precision::fp64;
  check_averages(run_tangle(world(), settings), expected, 1e-10);
  settings.guided = true;
  check_mentions(message_of<InputError>([&] { run_tangle(world(), settings); }), "one component");
}

TEST_CASE("unweighted moments meet their closed forms, for any lambda", "[inflation]") {
  const double lambda = GENERATE(1e-14, 1e-7, 1.0);
  QuarticSettings settings{
      lambda, 1, 0.5, {.steps = 80, .record_every = 20, .sampling = {20'001, 3}}};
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
    CHECK(std::isfinite(result.log_volume[i]));
    CHECK(result.weighted[0].variance[i] >= 0);
  }
}

TEST_CASE("weighted figures are marked where they can't be trusted", "[inflation]") {
  QuarticSettings settings{.ensemble = {.times = {0.01, 0.32}, .sampling = {10'000}}};
  CHECK(run(world(), settings).verdicts == std::vector{Verdict::reliable, Verdict::collapsed});
  check_mentions(explain(Verdict::collapsed, {}), "--guided --times");

  // The weights are even, but a dive to r_min, which no history makes, outweighs them all.
  settings = {1e-3, 3, 0.01, {.times = {0.02, 0.32}, .sampling = {10'000}}};
  const EnsembleResult unaware = run(world(), settings);
  CHECK(unaware.effective_samples[1] > 9000);
  CHECK(unaware.verdicts == std::vector{Verdict::reliable, Verdict::unsampled});

  settings = {.lambda = 1, .ensemble = {.steps = 3, .sampling = {100}}};
  const EnsembleResult extinct = run(world(), settings);
  CHECK(extinct.verdicts == std::vector(2, Verdict::extinct));
  CHECK(std::isnan(extinct.weighted[0].mean[0]));
  CHECK(extinct.plain[1].mean[1] == 0);
  check_near(settings.r_min.value_or(0), 7.14, 0.01);
}

TEST_CASE("what an absorbed history becomes doesn't spoil the weighted figures", "[inflation]") {
  inflation::EnsembleSettings settings{.dt = 0.05, .times = {0.8}, .sampling = {3000}};
  const EnsembleResult result = run_geometric(world(), 1, settings);
  CHECK(std::isnan(result.plain[0].mean[0]));
  CHECK(result.verdicts[0] == Verdict::reliable);
  CHECK(result.weighted[0].mean[0] > 0.5);
  settings.times = {2};
  check_mentions(message_of<InputError>([&] { run_geometric(world(), 1, settings); }),
                 "isn't finite on its reference path");
}

TEST_CASE("histories past 2^32 have their own part of the stream", "[inflation][kernels]") {
  constexpr std::uint64_t kFirst = (std::uint64_t{1} << 40) + 4096;
  const auto model = inflation::Quartic::with(1e-3, 3, 1);
  const inflation::Route route(world().device(), inflation::detail::process_of(model), {},
                               {{3, true}, {3}});
  const int sums = inflation::detail::sum_count(1);
  const exec::Buffer<double> partials(world().device(), sums + 1);
  launch(world().device(), inflation::QuarticWalk<float>{
                               model, std::get<0>(route.walk({kFirst, 99}, partials.data()))});
  const double deviations = partials.download()[inflation::detail::kCommonSums];
  check_near(route.centres()[0].observables[0] + deviations / 99,
             langevin::simulate(langevin::quartic(1e-3, 3, 1), 3, kFirst, 99).plain[0].mean, 1e-7);
}

TEST_CASE("a count past 2^32 is sharded once over, in whole chunks", "[inflation]") {
  constexpr std::uint64_t kCount = (std::uint64_t{1} << 33) + 12'345;
  inflation::Sampling sampling{kCount};
  const io::Parameters none;
  const io::Observer observer;
  inflation::Campaign campaign(world(), {"inflation", "histories", "run"}, sampling, none,
                               observer);
  campaign.settle_count(1, 1);
  const inflation::Tally tally(world(), 1, 1);
  std::uint64_t taken = 0;
  std::uint64_t squares = 0;
  const auto sample = [&](inflation::detail::Batch batch) {
    CHECK(batch.first % 4096 == 0);
    taken += batch.count;
    squares +=
        (batch.first + batch.count) * (batch.first + batch.count) - batch.first * batch.first;
  };
  campaign.collect({&tally, 4096, 1 << 28, sample});
  CHECK(world().ranks().sum(taken) == kCount);
  CHECK(world().ranks().sum(squares) == kCount * kCount);
}

TEST_CASE("an ensemble's memory doesn't grow with its count", "[inflation]") {
  const bool on_gpu = world().device().backend() == exec::Backend::cuda;
  const auto peak = [&](std::uint64_t count) {
    const comm::Context context = alone(1);
    QuarticSettings settings{.ensemble = {.steps = 2, .sampling = {count * (on_gpu ? 2000 : 1)}}};
    run(context, settings);
    return context.device().peak_bytes();
  };
  CHECK(peak(20'000) == peak(200'000));
}

TEST_CASE("an ensemble that makes no sense is refused by name", "[inflation]") {
  const auto refusal = [](const QuarticSettings& given) {
    QuarticSettings settings = given;
    return message_of<InputError>([&] { run(world(), settings); });
  };
  check_mentions(refusal({.lambda = 0}), "lambda cannot be");
  check_mentions(refusal({.r0 = 0.5, .r_min = 0.6}), "below r-min");
  check_mentions(refusal({.lambda = 1, .ensemble = {.guided = true}}), "Planck radius");
  check_mentions(refusal({.ensemble = {.sampling = {0}}}), "histories cannot be");
  check_mentions(refusal({.ensemble = {.times = {0.0123}}}), "the next one is 0.015");
  check_mentions(refusal({.ensemble = {.steps = 9, .times = {0.1}}}), "more than the 9");
  check_mentions(refusal({.ensemble = {.record_every = 2, .times = {0.1}}}), "give one of them");
  check_mentions(refusal({.ensemble = {.steps = 100'000}}), "raise --record-every");
  check_mentions(refusal({.ensemble = {.steps = 5000}}), "--precision fp64");
  check_mentions(refusal({.ensemble = {.steps = 9000, .guided = true}}), "up to 8192 steps");
  check_mentions(refusal({.ensemble = {.end = 0.01}}), "end at 0.01");
}

}  // namespace
}  // namespace lockstep::test
