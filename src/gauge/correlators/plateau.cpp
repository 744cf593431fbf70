/// Solves for effective masses, chooses a plateau's window, and fits it.
#include "gauge/correlators/plateau.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace lockstep::gauge {
namespace {

class PlateauFitter {
 public:
  explicit PlateauFitter(const MassCurve& curve) : curve_(&curve) {
    for (int t = 0; t <= curve.last; ++t) {
      effective_.push_back(estimate([&](auto means) { return curve.at(means, t); }));
    }
  }

  [[nodiscard]] const TimeSeries& effective() const { return effective_; }
  [[nodiscard]] std::size_t configurations() const {
    return curve_->samples.values.size() / curve_->width;
  }

  /// The last time up to which each mass after `from` is defined, with any configuration left out.
  [[nodiscard]] int last_defined(int from) const {
    int to = from;
    while (to < curve_->last && std::isfinite(effective_[to + 1].mean) &&
           std::isfinite(effective_[to + 1].error) == std::isfinite(effective_[to].error)) {
      ++to;
    }
    return to;
  }

  [[nodiscard]] stats::Estimate mean(int from, int to) const {
    return estimate([&](auto means) { return weighted_mean(means, from, to); });
  }

  /// The first time whose mass agrees with the mean of the later ones, if there is one.
  [[nodiscard]] std::optional<int> first_level(int to) const {
    constexpr double kAgreement = 1.5;
    for (int t = curve_->first; t + 1 < to; ++t) {
      const stats::Estimate excess = estimate(
          [&](auto means) { return curve_->at(means, t) - weighted_mean(means, t + 1, to); });
      if (std::abs(excess.mean) <= kAgreement * excess.error) {
        return t;
      }
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] stats::Estimate estimate(const stats::Derived& derived) const {
    return stats::estimate(curve_->samples.values, curve_->width, derived, curve_->samples.lengths);
  }

  [[nodiscard]] double weighted_mean(std::span<const double> means, int from, int to) const {
    const bool has_errors =
        std::ranges::all_of(std::span(effective_).subspan(from, to - from + 1),
                            [](const stats::Estimate& mass) { return mass.error > 0; });
    double sum = 0;
    double weights = 0;
    for (int t = from; t <= to; ++t) {
      const double weight = has_errors ? 1 / (effective_[t].error * effective_[t].error) : 1;
      sum += weight * curve_->at(means, t);
      weights += weight;
    }
    return sum / weights;
  }

  const MassCurve* curve_;
  TimeSeries effective_;
};

}  // namespace

double effective_mass(double ratio, std::optional<int> to_middle) {
  if (!std::isfinite(ratio) || ratio <= 1) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  double low = std::log(ratio);
  if (!to_middle) {
    return low;
  }
  // The backward wave lowers the ratio of the cosines by a factor of two at most.
  constexpr int kBisections = 50;
  double high = low + 1;
  for (int i = 0; i < kBisections; ++i) {
    const double m = (low + high) / 2;
    const double fitted = std::exp(m) * (1 + std::exp(-2 * m * *to_middle)) /
                          (1 + std::exp(-2 * m * (*to_middle - 1)));
    (fitted > ratio ? high : low) = m;
  }
  return (low + high) / 2;
}

PlateauFit fit_plateau(const MassCurve& curve, const FitWindow& window) {
  constexpr std::size_t kFewestToTell = 8;
  const PlateauFitter fitter(curve);
  PlateauFit fit{.plateau = {.effective = fitter.effective()}};
  int from = std::max(curve.first, static_cast<int>(window.from.value_or(0)));
  if (std::cmp_greater(from, window.to.value_or(std::max(0, curve.last))) ||
      fitter.configurations() == 0) {
    return fit;
  }
  const int to = window.to ? static_cast<int>(*window.to) : fitter.last_defined(from);
  if (!window.from) {
    const std::optional<int> level =
        fitter.configurations() >= kFewestToTell ? fitter.first_level(to) : std::nullopt;
    from = level ? *level + 1 : to - (to - from) / 4;
    fit.is_level = level.has_value();
  }
  fit.plateau.mass = fitter.mean(from, to);
  if (std::isfinite(fit.plateau.mass.mean)) {
    fit.plateau.from = from;
    fit.plateau.to = to;
  }
  return fit;
}

}  // namespace lockstep::gauge
