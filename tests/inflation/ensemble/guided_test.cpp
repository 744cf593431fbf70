/// Guided and constrained ensembles, against the chain's transfer operator.
#include "inflation/reference.hpp"
#include "inflation/user_models.hpp"
#include "lockstep/inflation/kernels/truncated_normal.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

using inflation::EnsembleResult;
using inflation::QuarticSettings;
using inflation::Verdict;

/// `grid_error` is the reference's own error in the logarithm of the mean volume.
void check_weighted(const EnsembleResult& result, const langevin::Transfer& transfer, int steps,
                    double grid_error) {
  const langevin::Vector density = transfer.forward(steps);
  const langevin::MeanAndVariance expected = transfer.moments(density);
  const inflation::Moments& r = result.weighted[0];
  CHECK(result.verdicts.back() == Verdict::reliable);
  check_within_errors(r.mean.back(), r.mean_error.back(), expected.mean);
  check_within_errors(r.variance.back(), r.variance_error.back(), expected.variance);
  check_within_errors(result.log_volume.back(), result.log_volume_error.back(),
                      transfer.log_total(density), grid_error);
}

/// A coarse chain, whose weight follows a saddle-point path until t = 0.4, and lies at the barrier
/// from t = 0.48 on.
QuarticSettings coarse(double time, std::uint64_t histories) {
  return {1e-7, 1, 0.6, {.dt = 0.04, .times = {time}, .guided = true, .sampling = {histories}}};
}

langevin::Transfer coarse_transfer() {
  langevin::Chain chain = langevin::quartic(1e-7, 1, 0.6);
  chain.dt = 0.04;
  return {chain, 1.8, 5e-4, 22};
}

TEST_CASE("guided histories find the saddle, and the pile-up that takes over from it",
          "[inflation][kernels]") {
  const auto [steps, is_at_barrier] =
      GENERATE(std::pair{1, false}, std::pair{8, false}, std::pair{14, true});
  QuarticSettings settings = coarse(0.04 * steps, 5000);
  settings.ensemble.precision =
      steps == 8 ? inflation::Precision::fp64 : inflation::Precision::fp32;
  const EnsembleResult result = run(world(), settings);
  CHECK((result.weighted[0].mean[0] < 0.8) == is_at_barrier);
  CHECK(result.effective_samples[0] > 4000);
  check_weighted(result, coarse_transfer(), steps, is_at_barrier ? 0.1 : 1e-5);
}

TEST_CASE("a guided time doesn't depend on the other times, and keeps the plain moments",
          "[inflation]") {
  const QuarticSettings one = coarse(0.32, 1000);
  QuarticSettings two = coarse(0.32, 1000);
  two.ensemble.times = {0.32, 0.08};
  const EnsembleResult both = run(world(), two);
  CHECK(both.t == std::vector{0.08, 0.32});
  CHECK(run(world(), one).log_volume[0] == both.log_volume[1]);
  two.ensemble.guided = false;
  CHECK(run(world(), two).plain[0].variance == both.plain[0].variance);
}

TEST_CASE("noise that depends on the state is guided too", "[inflation][kernels]") {
  using langevin::Vector;
  const double tilt = GENERATE(-300.0, 150.0);
  const langevin::Chain chain{{1},
                              1,
                              [](const Vector& x) { return Vector{-x[0]}; },
                              [](const Vector& x) { return Vector{0.3 * x[0]}; },
                              [tilt](const Vector& x) { return tilt * x[0]; },
                              0.5,
                              HUGE_VAL,
                              0.02};
  check_weighted(run_geometric(world(), tilt,
                               {.dt = 0.02, .times = {0.2}, .guided = true, .sampling = {5000}}),
                 {chain, 2.5, 1e-3, 10}, 10, 0.01);
}

TEST_CASE("constrained histories are a Gaussian bridge, and weighted ones meet the grid",
          "[inflation][kernels]") {
  constexpr double kEnd = 1.1;
  const QuarticSettings settings{
      1e-7, 1, 0.6, {.dt = 0.04, .steps = 7, .record_every = 3, .end = kEnd, .sampling = {5000}}};
  const EnsembleResult result = run(world(), settings);
  REQUIRE(result.verdicts == std::vector(3, Verdict::reliable));
  const double a = langevin::quartic(1e-7, 1, 0).noise({1})[0];
  const auto growth = [](int steps) { return std::pow(1.04, steps); };
  const auto variance = [&](int steps) { return a * a * (growth(2 * steps) - 1) / 2.04; };
  const double miss = kEnd - growth(7);
  const double log_density =
      -miss * miss / (2 * variance(7)) - std::log(2 * std::numbers::pi * variance(7)) / 2;
  const langevin::Transfer transfer = coarse_transfer();
  for (const int record : {0, 1}) {
    const int steps = 3 * (record + 1);
    const double link = variance(steps) * growth(7 - steps);
    const inflation::Moments& plain = result.plain[0];
    check_within_errors(plain.mean[record], plain.mean_error[record],
                        growth(steps) + link / variance(7) * miss);
    check_within_errors(plain.variance[record], plain.variance_error[record],
                        variance(steps) - link * link / variance(7));

    langevin::Vector both = transfer.forward(steps);
    std::ranges::transform(both, transfer.backward(7 - steps, kEnd), both.begin(), std::plus<>());
    const inflation::Moments& weighted = result.weighted[0];
    check_within_errors(weighted.mean[record], weighted.mean_error[record],
                        transfer.moments(both).mean);
    check_within_errors(weighted.variance[record], weighted.variance_error[record],
                        transfer.moments(both).variance);
    check_within_errors(result.log_volume[2], result.log_volume_error[2],
                        transfer.log_total(both) - log_density);
  }
  CHECK(result.weighted[0].mean[2] == kEnd);
  CHECK(result.plain[0].variance[2] == 0);
}

TEST_CASE("the truncated normal distribution is drawn as its density says", "[inflation]") {
  const double limit = GENERATE(-2.0, 0.0, 3.0, 24.9, 25.1, 1e6);
  const double scale = 1 / std::max(1.0, limit);
  double total = 0;
  double mean = 0;
  for (int i = 0; i < 30'000; ++i) {
    const double excess = (i + 0.5) * 1e-3 * scale;
    const double probability = std::exp(inflation::detail::log_truncated_density(limit, excess)) *
                               1e-3 * scale / std::sqrt(2 * std::numbers::pi);
    total += probability;
    mean += probability * excess;
  }
  check_near(total, 1, 1e-7);
  const random::Stream stream(1, "test");
  double drawn = 0;
  for (std::uint64_t i = 0; i < 10'000; ++i) {
    drawn += inflation::detail::sample_truncated_excess(limit, stream, {i}) / 10'000;
  }
  check_within_errors(drawn, scale / 100, mean);
}

TEST_CASE("where two families share the weight, the answer is both or none", "[.long]") {
  // Between these starts, the barrier takes over from the saddle-point path.
  langevin::Chain chain = langevin::quartic(1e-8, 1, 0.3);
  chain.dt = 0.04;
  int declined = 0;
  int mixed = 0;
  for (int i = 0; i < 12; ++i) {
    chain.start[0] = 0.848 + 0.004 * i;
    const QuarticSettings settings{
        1e-8,
        chain.start[0],
        0.3,
        {.dt = 0.04, .times = {0.32}, .guided = true, .sampling = {100'000}}};
    const EnsembleResult result = run(world(), settings);
    const langevin::Transfer transfer(chain, 1.3, 4e-4, 35);
    const langevin::MeanAndVariance expected = transfer.moments(transfer.forward(8));
    CAPTURE(chain.start[0], expected.mean, expected.variance);
    mixed += expected.variance > 2e-3 ? 1 : 0;
    if (result.verdicts[0] == Verdict::reliable) {
      check_within_errors(result.weighted[0].mean[0], result.weighted[0].mean_error[0],
                          expected.mean, 1e-4);
      check_near(result.weighted[0].variance[0] / expected.variance, 1, 0.1);
    } else {
      ++declined;
    }
  }
  CHECK(mixed > 0);
  CHECK(declined <= 5);
}

/// Checks the fractions of z within 1 and within 2 of zero, each to four binomial errors.
void check_coverage(const std::vector<double>& z) {
  const auto n = static_cast<double>(z.size());
  for (const double bound : {1, 2}) {
    const double expected = std::erf(bound / std::numbers::sqrt2);
    const auto inside = std::ranges::count_if(z, [&](double x) { return std::abs(x) < bound; });
    check_within_errors(static_cast<double>(inside) / n, std::sqrt(expected * (1 - expected) / n),
                        expected);
  }
}

TEST_CASE("over many seeds, error bars cover the truth as often as they should", "[.long]") {
  const auto [steps, guided] = GENERATE(std::pair{2, false}, std::pair{10, true});
  const langevin::Transfer transfer = coarse_transfer();
  const langevin::Vector density = transfer.forward(steps);
  const langevin::MeanAndVariance truth = transfer.moments(density);
  std::array<std::vector<double>, 4> z;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    QuarticSettings settings = coarse(0.04 * steps, 3000);
    settings.ensemble.guided = guided;
    settings.ensemble.sampling.seed = seed;
    const EnsembleResult result = run(world(), settings);
    const inflation::Moments& r = result.weighted[0];
    REQUIRE(result.verdicts[0] == Verdict::reliable);
    z[0].push_back((r.mean[0] - truth.mean) / r.mean_error[0]);
    z[1].push_back((r.variance[0] - truth.variance) / r.variance_error[0]);
    z[2].push_back((result.log_volume[0] - transfer.log_total(density)) /
                   result.log_volume_error[0]);
    z[3].push_back((result.plain[0].mean[0] - std::pow(1.04, steps)) /
                   result.plain[0].mean_error[0]);
  }
  for (std::size_t kind = 0; kind < z.size(); ++kind) {
    CAPTURE(guided, kind);
    check_coverage(z[kind]);
  }
}

TEST_CASE("guided histories meet every row of the quartic model's table",
          "[.data][inflation-data]") {
  const auto rows = read_table(environment("LOCKSTEP_TEST_DATA") + "/inflation/expected.tsv");
  if (rows.empty()) {
    skip("LOCKSTEP_TEST_DATA has no inflation/expected.tsv");
  }
  for (const auto& row : rows) {
    const auto cell = [&](const char* name) { return std::stod(row.at(name)); };
    CAPTURE(cell("lambda"), cell("r0"), cell("t"));
    const std::uint64_t histories = cell("weighted_variance") > 0.01 ? 450'000 : 100'000;
    const QuarticSettings settings{
        cell("lambda"),
        cell("r0"),
        cell("r_min"),
        {.dt = cell("dt"), .times = {cell("t")}, .guided = true, .sampling = {histories}}};
    const EnsembleResult result = run(world(), settings);
    const inflation::Moments& r = result.weighted[0];
    CHECK(result.verdicts[0] == Verdict::reliable);
    CHECK(r.mean_error[0] < 1e-3);
    check_within_errors(r.mean[0], r.mean_error[0], cell("weighted_mean"));
    check_within_errors(r.variance[0], r.variance_error[0], cell("weighted_variance"));
    check_near(r.variance[0] / cell("weighted_variance"), 1, 0.03);
    check_near(result.log_volume[0], cell("log_volume"), 0.05);
  }
}

}  // namespace
}  // namespace lockstep::test
