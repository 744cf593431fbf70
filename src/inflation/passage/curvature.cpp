/// Sums the histogram beyond a point. That point depends on the mean, which isn't known while the
/// runs are binned, so its own bin is divided by the mean and the variance of the runs in it.
#include "inflation/passage/curvature.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

namespace lockstep::inflation {
namespace {

/// A density exp(a t + b t^2) on a bin, where t runs from -1/2 to 1/2.
class BinShape {
 public:
  /// Fits the density of greatest entropy that has the mean, and the mean square if one is given,
  /// by Newton's method.
  BinShape(double mean, std::optional<double> square) {
    constexpr int kIterations = 40;
    for (int i = 0; i < kIterations; ++i) {
      const auto [total, m1, m2, m3, m4] = moments_from(-0.5);
      const double first = mean - m1 / total;
      const double second = square.value_or(0) - m2 / total;
      const double v11 = (m2 - m1 * m1 / total) / total;
      const double v12 = (m3 - m1 * m2 / total) / total;
      const double v22 = (m4 - m2 * m2 / total) / total;
      const double determinant = v11 * v22 - v12 * v12;
      const double da = square ? (v22 * first - v12 * second) / determinant : first / v11;
      const double db = square ? (v11 * second - v12 * first) / determinant : 0;
      // The damping keeps each step within the range of the quadratic model.
      const double decrement = std::sqrt(std::abs(da * first + db * second));
      a_ += da / (1 + decrement);
      b_ += db / (1 + decrement);
    }
  }

  [[nodiscard]] double share_above(double t) const {
    return moments_from(t)[0] / moments_from(-0.5)[0];
  }
  [[nodiscard]] double density_at(double t) const {
    return std::exp(t * (a_ + b_ * t)) / moments_from(-0.5)[0];
  }

 private:
  /// The integrals of t^k times the density from `from` to the bin's end, by Simpson's rule.
  [[nodiscard]] std::array<double, 5> moments_from(double from) const {
    constexpr int kIntervals = 64;
    std::array<double, 5> sums{};
    for (int i = 0; i <= kIntervals; ++i) {
      const double t = std::lerp(from, 0.5, double(i) / kIntervals);
      const double weight = i % kIntervals == 0 ? 1 : 2 + 2 * (i % 2);
      double term = weight * (0.5 - from) / (3 * kIntervals) * std::exp(t * (a_ + b_ * t));
      for (double& sum : sums) {
        sum += term;
        term *= t;
      }
    }
    return sums;
  }

  double a_ = 0;
  double b_ = 0;
};

class Exceedance {
 public:
  Exceedance(const PassageResult& result, const Totals& totals, std::uint64_t runs,
             const Bins& bins)
      : result_(&result),
        totals_(&totals),
        runs_(static_cast<double>(runs)),
        bins_(bins),
        later_(bins.count) {
    std::array<double, 2> sums{};
    const auto add = [&](std::int64_t slot) {
      sums = {sums[0] + sum_in(totals, slot, kBinW), sums[1] + sum_in(totals, slot, kBinW2)};
    };
    add(kCapped);
    add(kAbove);
    for (std::int64_t bin = bins.count; bin-- > 0;) {
      later_[bin] = sums;
      add(kFirstBin + bin);
    }
  }

  /// The probability of more e-folds than these, and its error. The error includes that of the
  /// mean, and the change that the bin's variance makes to its division.
  [[nodiscard]] std::array<double, 2> above(double efolds) const {
    constexpr double kNoEstimate = std::numeric_limits<double>::quiet_NaN();
    const double width = bins_.width();
    const double position = (efolds - bins_.lower) / width;
    if (std::isnan(result_->mean) || position < 0 || position >= static_cast<double>(bins_.count) ||
        !result_->reliable[static_cast<std::size_t>(position)]) {
      return {kNoEstimate, kNoEstimate};
    }
    const auto bin = static_cast<std::int64_t>(position);
    const auto sum = [&](BinSum kind) { return sum_in(*totals_, kFirstBin + bin, kind); };
    const double centre = static_cast<double>(bin) + 0.5;
    const double mean = sum(kBinWD) / sum(kBinW) / width;
    const double variance = sum(kBinWD2) / sum(kBinW) / (width * width) - mean * mean;
    const BinShape shape(mean - centre, variance + (mean - centre) * (mean - centre));
    const double t = position - centre;
    const double share = shape.share_above(t);
    const double doubt = share - BinShape(mean - centre, std::nullopt).share_above(t);
    const double weight = later_[bin][0] + share * sum(kBinW);
    const double probability = sum(kBinW) / runs_;
    const double error = std::hypot(
        error_of_mean(weight, later_[bin][1] + share * sum(kBinW2), runs_), doubt * probability,
        probability * shape.density_at(t) / width * result_->mean_error);
    return std::isfinite(error) ? std::array{weight / runs_, error}
                                : std::array{kNoEstimate, kNoEstimate};
  }

 private:
  const PassageResult* result_;
  const Totals* totals_;
  double runs_;
  Bins bins_;
  /// The sums of w and of w^2 over the runs that end after each bin.
  std::vector<std::array<double, 2>> later_;
};

}  // namespace

void estimate_curvature(PassageResult& result, const Totals& totals, std::uint64_t runs,
                        const Bins& bins) {
  const Exceedance exceedance(result, totals, runs, bins);
  for (const double efolds : result.efolds) {
    const auto [probability, error] = exceedance.above(efolds);
    result.zeta.push_back(efolds - result.mean);
    result.exceedance.push_back(probability);
    result.exceedance_error.push_back(error);
  }
  const io::Setting<double>& threshold = result.settings.threshold;
  const auto [probability, error] = exceedance.above(result.mean + threshold);
  result.threshold_probability = probability;
  result.threshold_probability_error = error;
  if (std::isnan(probability) && threshold.is_given() && runs > 0) {
    result.warnings.push_back(fmt::format("there is no probability above the threshold {}: {}",
                                          *threshold, explain_missing_threshold(result)));
  }
}

std::string explain_missing_threshold(const PassageResult& result) {
  const double efolds = result.mean + result.settings.threshold;
  if (std::isnan(efolds)) {
    return "there is no mean";
  }
  if (efolds >= result.edges.back()) {
    return fmt::format(
        "it lies past the histogram's end at zeta = {:.3g}; a lower --tail goes further",
        result.edges.back() - result.mean);
  }
  return efolds < result.edges.front() ? "it lies before the histogram's first edge"
                                       : "its bin has too few runs, or is too wide";
}

}  // namespace lockstep::inflation
