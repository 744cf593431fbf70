/// Self-normalised importance-sampling estimates, with errors by the delta method.
#include "inflation/ensemble/record_estimate.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace lockstep::inflation {
namespace {

constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

/// Whether the weights are even enough for the errors to be trusted. The errors come from the
/// squared weights, which therefore need a large effective sample size too. A sample that misses
/// the largest weights looks better than it is, so the effective size that the squares of
/// log-normal weights would have must also be large.
bool has_enough_effective_samples(double effective, double effective_squares, double survivors) {
  constexpr double kMinEffective = 100;
  constexpr double kMinEffectiveSquares = 25;
  constexpr double kMinLogNormalSquares = 400;
  return effective >= kMinEffective && effective_squares >= kMinEffectiveSquares &&
         (3 * effective >= survivors || effective * effective / survivors >= kMinLogNormalSquares);
}

/// Rounding may take a difference of sums below zero. A NaN passes through.
double not_negative(double value) { return value < 0 ? 0 : value; }

/// `first` holds the sums of w d and w d^2, and `second` those of w^2 d^k for k from 0 to 4, where
/// the weights w add up to 1 and d is the deviation from `reference`. The errors are those of
/// ratios of sums, to first order.
MomentEstimate moments_from_sums(double reference, std::array<double, 2> first,
                                 std::array<double, 5> second) {
  const double m = first[0];
  const double v = not_negative(first[1] - m * m);
  const auto [s0, s1, s2, s3, s4] = second;
  const double central2 = s2 - m * (2 * s1 - m * s0);
  const double central4 = s4 - m * (4 * s3 - m * (6 * s2 - m * (4 * s1 - m * s0)));
  // Bessel's correction uses the effective sample size, 1 / s0.
  const double bessel = s0 < 1 - 1e-6 ? 1 / (1 - s0) : kUndefined;
  return {reference + m, std::sqrt(not_negative(central2) * bessel),
          std::isnan(bessel) ? v : v * bessel,
          std::sqrt(not_negative(central4 - v * (2 * central2 - v * s0))) * bessel};
}

}  // namespace

RecordEstimate::RecordEstimate(std::span<const reduce::WideSum> sums,
                               const ReferenceValues& reference, std::uint64_t histories) {
  using namespace detail;
  const auto n = static_cast<double>(histories);
  const reduce::Wide total = sums[kWeight].value();
  // A sum with the weights scaled to add up to 1. In an unweighted sum each history counts 1 / n.
  const auto normalized = [&](int sum) {
    const int power = weight_power(sum);
    return sums[sum].value().scaled(power * total.exponent) /
           (power == 0 ? n : std::pow(total.mantissa, power));
  };
  // The square is written out, because an optimiser may or may not turn `std::pow` with a constant
  // exponent into a product, and the two round differently.
  const double squares =
      sums[kWeight2].value().scaled(2 * total.exponent) / (total.mantissa * total.mantissa);
  for (std::size_t k = 0; k < reference.observables.size(); ++k) {
    const auto of = [&](MomentSum moment) {
      return normalized(kCommonSums + static_cast<int>(k) * kMomentSums + moment);
    };
    plain.push_back(moments_from_sums(reference.observables[k], {of(kD), of(kD2)},
                                      {1 / n, of(kD) / n, of(kD2) / n, of(kD3) / n, of(kD4) / n}));
    weighted.push_back(moments_from_sums(reference.observables[k], {of(kWD), of(kWD2)},
                                         {squares, of(kW2D), of(kW2D2), of(kW2D3), of(kW2D4)}));
  }
  survival = normalized(kSurvivors);
  log_weight = reference.log_weight + std::log(total.mantissa / n) +
               static_cast<double>(total.exponent) * std::numbers::ln2;
  log_weight_error = n > 1 ? std::sqrt(not_negative(n * squares - 1) / (n - 1)) : kUndefined;
  effective_samples = std::min(1 / squares, n);
  verdict = has_enough_effective_samples(effective_samples,
                                         squares * squares / normalized(kWeight4), survival * n)
                ? Verdict::reliable
                : Verdict::collapsed;
  if (total.mantissa == 0) {
    invalidate(Verdict::extinct);
  } else if (std::ranges::any_of(weighted, [](const MomentEstimate& moments) {
               return !std::isfinite(moments.mean + moments.variance);
             })) {
    invalidate(Verdict::not_finite);
  }
}

void RecordEstimate::invalidate(Verdict reason) {
  verdict = reason;
  std::ranges::fill(weighted, MomentEstimate{kUndefined, kUndefined, kUndefined, kUndefined});
  log_weight = log_weight_error = kUndefined;
  effective_samples = 0;
}

std::vector<RecordEstimate> estimates_at_records(const ReferencePath& path,
                                                 std::span<const reduce::WideSum> sums,
                                                 std::uint64_t histories) {
  std::vector<RecordEstimate> estimates;
  for (const ReferenceValues& reference : path.record_values()) {
    const std::size_t count = detail::sum_count(static_cast<int>(reference.observables.size()) - 1);
    estimates.emplace_back(sums.subspan(estimates.size() * count, count), reference, histories);
  }
  return estimates;
}

}  // namespace lockstep::inflation
