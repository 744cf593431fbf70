#include "inflation/reading.hpp"

#include <numbers>

namespace lockstep::inflation {
namespace {

constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

/// Whether weights are even enough for their errors to hold. Those come from the squared weights,
/// which must be spread over many histories too. A sample that misses the largest ones looks better
/// than it is, so the count that log-normal weights' squares would have must pass as well.
bool is_spread(double effective, double effective_squares, double survivors) {
  return effective >= 100 && effective_squares >= 25 &&
         (3 * effective >= survivors || effective * effective / survivors >= 400);
}

/// Rounding may take a difference of sums below zero. NaN stays.
double not_negative(double value) { return value < 0 ? 0 : value; }

/// From sums of w d and w d^2, and of w^2 d^k for k from 0 to 4, with weights that add up to 1.
/// The errors are those of ratios of sums, to first order.
Spread spread_of(double centre, std::array<double, 2> first, std::array<double, 5> second) {
  const double m = first[0];
  const double v = not_negative(first[1] - m * m);
  const auto [s0, s1, s2, s3, s4] = second;
  const double central2 = s2 - m * (2 * s1 - m * s0);
  const double central4 = s4 - m * (4 * s3 - m * (6 * s2 - m * (4 * s1 - m * s0)));
  // Bessel's correction, for the effective number of samples.
  const double unbias = s0 < 1 - 1e-6 ? 1 / (1 - s0) : kUndefined;
  return {centre + m, std::sqrt(not_negative(central2) * unbias),
          std::isnan(unbias) ? v : v * unbias,
          std::sqrt(not_negative(central4 - v * (2 * central2 - v * s0))) * unbias};
}

}  // namespace

Reading::Reading(std::span<const reduce::WideSum> sums, const Centre& centre,
                 std::uint64_t histories) {
  using namespace detail;
  const auto n = static_cast<double>(histories);
  const reduce::Wide total = sums[kWeight].value();
  // With the weights scaled to add up to 1, or else each history counted as 1 / n.
  const auto share = [&](int sum) {
    const int power = weight_power(sum);
    return sums[sum].value().scaled(power * total.exponent) /
           (power == 0 ? n : std::pow(total.mantissa, power));
  };
  const double squares = share(kWeight2);
  for (std::size_t k = 0; k < centre.observables.size(); ++k) {
    const auto of = [&](Moment moment) {
      return share(kCommonSums + static_cast<int>(k) * kMoments + moment);
    };
    plain.push_back(spread_of(centre.observables[k], {of(kD), of(kD2)},
                              {1 / n, of(kD) / n, of(kD2) / n, of(kD3) / n, of(kD4) / n}));
    weighted.push_back(spread_of(centre.observables[k], {of(kWD), of(kWD2)},
                                 {squares, of(kW2D), of(kW2D2), of(kW2D3), of(kW2D4)}));
  }
  survival = share(kSurvivors);
  log_weight = centre.log_weight + std::log(total.mantissa / n) +
               static_cast<double>(total.exponent) * std::numbers::ln2;
  log_weight_error = n > 1 ? std::sqrt(not_negative(n * squares - 1) / (n - 1)) : kUndefined;
  effective_samples = std::min(1 / squares, n);
  verdict = is_spread(effective_samples, squares * squares / share(kWeight4), survival * n)
                ? Verdict::reliable
                : Verdict::collapsed;
  if (total.mantissa == 0) {
    withdraw(Verdict::extinct);
  } else if (std::ranges::any_of(weighted, [](const Spread& spread) {
               return !std::isfinite(spread.mean + spread.variance);
             })) {
    withdraw(Verdict::not_finite);
  }
}

void Reading::withdraw(Verdict reason) {
  verdict = reason;
  std::ranges::fill(weighted, Spread{kUndefined, kUndefined, kUndefined, kUndefined});
  log_weight = log_weight_error = kUndefined;
  effective_samples = 0;
}

std::vector<Reading> readings_of(const Route& route, std::span<const reduce::WideSum> sums,
                                 std::uint64_t histories) {
  std::vector<Reading> readings;
  for (const Centre& centre : route.centres()) {
    const std::size_t count = detail::sum_count(static_cast<int>(centre.observables.size()) - 1);
    readings.emplace_back(sums.subspan(readings.size() * count, count), centre, histories);
  }
  return readings;
}

}  // namespace lockstep::inflation
