/// Tests error estimates and thermalisation cuts on autoregressive series, whose answers are known.

#include "lockstep/stats/estimate.hpp"

#include <algorithm>
#include <random>
#include <vector>

#include "lockstep/stats/thermalisation.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

/// Returns an AR(1) series with mean 3, variance 1 and autocorrelation rho^t, so that tau = (1 +
/// rho) / (2 (1 - rho)).
std::vector<double> autoregressive(double rho, int count, std::mt19937& random) {
  std::normal_distribution<double> normal;
  std::vector<double> series(count);
  double x = normal(random);
  for (double& value : series) {
    x = rho * x + std::sqrt(1 - rho * rho) * normal(random);
    value = 3 + x;
  }
  return series;
}

/// Returns an AR(1) series whose start is displaced by `offset`, and relaxes with the time constant
/// `time`.
std::vector<double> relaxing(int count, double offset, double time, std::mt19937& random) {
  std::vector<double> series = autoregressive(0.6, count, random);
  for (int i = 0; i < count; ++i) {
    series[i] += offset * std::exp(-i / time);
  }
  return series;
}

/// Returns the series of several replicas, end to end.
std::vector<double> autoregressive_replicas(double rho, stats::Lengths lengths,
                                            std::mt19937& random) {
  std::vector<double> all;
  for (const std::size_t length : lengths) {
    const std::vector<double> own = autoregressive(rho, static_cast<int>(length), random);
    all.insert(all.end(), own.begin(), own.end());
  }
  return all;
}

TEST_CASE("replicas give the exact error and tau, and a uniform Q", "[stats]") {
  constexpr int kTrials = 400;
  constexpr double kRho = 0.8;
  constexpr double kTau = (1 + kRho) / (2 * (1 - kRho));
  using Sizes = std::vector<std::size_t>;
  const Sizes lengths = GENERATE(Sizes{2000, 2000}, Sizes{300, 0, 900, 2800}, Sizes(16, 250));
  std::mt19937 random(11);
  double error = 0;
  double tau = 0;
  std::vector<double> agreements;
  for (int trial = 0; trial < kTrials; ++trial) {
    const stats::Estimate found =
        stats::estimate(autoregressive_replicas(kRho, lengths, random), lengths);
    error += found.error / kTrials;
    tau += found.tau / kTrials;
    agreements.push_back(found.agreement);
  }
  check_near(error / std::sqrt(2 * kTau / 4000), 1, 0.04);
  check_near(tau / kTau, 1, 0.07);
  // Kolmogorov's statistic is below 1.95 / sqrt(n) in all but one sample in a thousand.
  std::ranges::sort(agreements);
  double distance = 0;
  for (int i = 0; i < kTrials; ++i) {
    distance = std::max(distance, std::abs(agreements[i] - (i + 0.5) / kTrials));
  }
  CHECK(distance < 1.95 / std::sqrt(kTrials));
}

TEST_CASE("replicas that are stuck apart disagree, and get the error of their scatter", "[stats]") {
  std::mt19937 random(12);
  const std::vector<std::size_t> lengths(4, 500);
  std::vector<double> series = autoregressive_replicas(0.5, lengths, random);
  std::transform(series.begin(), series.begin() + 1000, series.begin(),
                 [](double x) { return x + 6; });
  const stats::Estimate found = stats::estimate(series, lengths);
  CHECK(replicas_disagree(found));
  CHECK_FALSE(found.reliable);
  CHECK(found.error > 0.95 * 3 / std::sqrt(3));
  CHECK(std::isnan(stats::estimate(series).agreement));
}

TEST_CASE("what is left after thermalisation has the true mean, within its error", "[stats]") {
  constexpr int kTrials = 100;
  const double offset = GENERATE(0, -20, 1000);
  const double time = GENERATE(1, 20);
  CAPTURE(offset, time);
  std::mt19937 random(7);
  std::vector<double> pulls;
  std::vector<double> squares;
  double discarded = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const std::vector<double> series = relaxing(1000, offset, time, random);
    const stats::Thermalisation found = stats::thermalisation(series);
    REQUIRE(found.is_settled);
    const stats::Estimate rest = stats::estimate(std::span(series).subspan(found.discard));
    pulls.push_back((rest.mean - 3) / rest.error);
    squares.push_back(pulls.back() * pulls.back());
    discarded += static_cast<double>(found.discard) / kTrials;
  }
  check_near(stats::estimate(pulls).mean, 0, 3.5 / std::sqrt(kTrials));
  check_near(stats::estimate(squares).mean, 1, 0.5);
  // The bound is twice the time for the offset to decay to a tenth of the scatter, plus 2% of the
  // series for false alarms.
  CHECK(discarded <= 2 * time * std::log1p(10 * std::abs(offset)) + 20);
}

TEST_CASE("a series that still drifts has nothing to keep", "[stats]") {
  std::mt19937 random(8);
  for (const int count : {8, 12, 30, 200}) {
    CAPTURE(count);
    const stats::Thermalisation found =
        stats::thermalisation(relaxing(count, 500, count / 3.0, random));
    CHECK((!found.is_settled && found.discard == static_cast<std::size_t>(count)));
  }
  CHECK(stats::thermalisation(std::vector(50, 1.0)).discard == 0);
}

TEST_CASE("the autocorrelation time and error match an autoregressive chain's", "[stats]") {
  constexpr int kCount = 100'000;
  const double rho = GENERATE(0.0, 0.6, 0.9);
  const double tau = (1 + rho) / (2 * (1 - rho));
  std::mt19937 random(6);
  const stats::Estimate found = stats::estimate(autoregressive(rho, kCount, random));
  check_near(found.tau, tau, 3 * found.tau_error);
  CHECK(found.tau_error < 0.06 * tau);
  check_near(found.error / std::sqrt(2 * tau / kCount), 1, 0.07);
  check_near(found.mean, 3, 4 * found.error);
  CHECK(found.reliable);
}

TEST_CASE("two errors cover the true mean 95% of the time", "[stats]") {
  std::mt19937 random(7);
  int covered = 0;
  for (int trial = 0; trial < 400; ++trial) {
    const stats::Estimate found = stats::estimate(autoregressive(0.8, 2000, random));
    covered += std::abs(found.mean - 3) < 2 * found.error ? 1 : 0;
  }
  check_near(covered / 400.0, 0.95, 0.035);
}

TEST_CASE("short, constant and broken series say what they can't give", "[stats]") {
  CHECK(std::isnan(stats::estimate({}).mean));
  CHECK(stats::estimate(std::vector{1.0, 2.0}).mean == 1.5);
  CHECK(std::isnan(stats::estimate(std::vector{1.0, 2.0}).error));
  CHECK(std::isnan(stats::estimate(std::vector(10, 0.1)).error));
  CHECK(std::isnan(stats::estimate(std::vector{1.0, 2.0, std::nan(""), 4.0}).mean));
  CHECK(stats::estimate(std::vector{1.0, -1.0, 1.0, -1.0, 1.0, -1.0}).error > 0);
  CHECK_FALSE(stats::estimate(std::vector{1.0, 2.0, 3.0, 4.0, 5.0}).reliable);
}

TEST_CASE("a function of means gets its error from each series' autocorrelation", "[stats]") {
  // Each value of the first series comes 8 times, and the second is independent.
  constexpr int kCount = 40000;
  std::mt19937 random(5);
  std::normal_distribution<double> normal;
  std::vector<double> pairs;
  double slow = 0;
  for (int i = 0; i < kCount; ++i) {
    slow = i % 8 == 0 ? 3 + normal(random) : slow;
    pairs.insert(pairs.end(), {slow, 2 + normal(random)});
  }
  const auto ratio = stats::estimate(pairs, 2, [](auto means) { return means[0] / means[1]; });
  const double error = 1.5 * std::sqrt((8.0 / 9 + 1.0 / 4) / kCount);
  check_near(ratio.mean, 1.5, 4 * error);
  check_near(ratio.error / error, 1, 0.1);

  const auto first = [](auto means) { return means[0]; };
  check_near(stats::estimate(std::vector{1.0, 2.0, 6.0}, 1, first).error, std::sqrt(7.0 / 3),
             1e-14);
  CHECK(std::isnan(stats::estimate(std::vector{1.0}, 1, first).error));
  CHECK(std::isnan(stats::estimate({}, 1, first).mean));
}

}  // namespace
}  // namespace lockstep::test
