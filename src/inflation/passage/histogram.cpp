/// Importance-sampling estimates of the density and the moments of the passage time.
#include "inflation/passage/histogram.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "inflation/sampling/driver.hpp"
#include "io/text/strings.hpp"

namespace lockstep::inflation {
namespace {

/// Whether a bin's error can be trusted. Where its weights are uneven, the largest may not have
/// been sampled yet.
bool is_well_sampled(double effective, double runs) {
  constexpr double kMinEffective = 10;
  constexpr double kMinLogNormalSquares = 25;
  return effective >= kMinEffective &&
         (3 * effective >= runs || effective * effective / runs >= kMinLogNormalSquares);
}

/// Rounds to 15 digits, which removes the rounding error of a product.
double nearest_decimal(double value) {
  return io::parse_real(fmt::format("{:.15g}", value)).value_or(value);
}

/// Rounds a width up to two significant digits, or to three if two would add over 2%.
double round_width(double width) {
  const double unit = std::pow(10.0, std::floor(std::log10(width)) - 1);
  const double coarse = std::ceil(width / unit) * unit;
  return coarse < 1.02 * width ? coarse : std::ceil(10 * width / unit) * unit / 10;
}

double sum_over_slots(const Totals& totals, BinSum sum) {
  reduce::WideSum all;
  for (std::size_t i = sum; i < totals.size(); i += kBinSums) {
    all.merge(totals[i]);
  }
  return all.value().scaled();
}

/// The columns that the digest covers. Those of the curvature perturbation follow from them.
std::vector<Column> histogram_columns(const PassageResult& result) {
  return {{"edges", result.edges},
          {"efolds", result.efolds},
          {"density", result.density},
          {"density_error", result.density_error},
          {"effective_samples", result.effective_samples},
          {"reliable", {result.reliable.begin(), result.reliable.end()}, true}};
}

}  // namespace

double sum_in(const Totals& totals, std::int64_t slot, BinSum sum) {
  return totals[slot * kBinSums + sum].value().scaled();
}

std::pair<double, double> choose_range(const PassageSettings& settings,
                                       const ForwardSolution& forward, double tail,
                                       double trapped) {
  constexpr double kOverTrapped = 1.2;
  const auto bins = static_cast<double>(*settings.bins);
  const double early = settings.efolds_min->value_or(forward.inverse_cdf(tail));
  const double rough_width = std::abs(forward.inverse_survival(tail) - early) / bins;
  const double late = settings.efolds_max->value_or(forward.inverse_survival(
      std::max(tail * std::clamp(rough_width, 1e-6, 1.0) / 10, kOverTrapped * trapped)));
  if (!(early < late)) {
    // The forward solution has no probability on the open side of the given edge.
    return {settings.efolds_min->value_or(0), settings.efolds_max->value_or(2 * early)};
  }
  if (settings.efolds_max->has_value()) {
    const double lower = settings.efolds_min->value_or(
        early < late / bins ? 0
                            : nearest_decimal(late - bins * round_width((late - early) / bins)));
    return {std::max(0.0, lower), late};
  }
  const double width = round_width((late - early) / std::max(1.0, bins - 1));
  const double lower =
      settings.efolds_min->value_or(nearest_decimal(std::floor(early / width) * width));
  return {lower, nearest_decimal(lower + bins * width)};
}

std::pair<double, double> total_probability(const Totals& totals, std::uint64_t runs) {
  const auto n = static_cast<double>(runs);
  const double sum = sum_over_slots(totals, kBinW);
  return {sum / n, error_of_mean(sum, sum_over_slots(totals, kBinW2), n)};
}

PassageResult estimate_histogram(const Bins& bins, const Totals& totals, std::uint64_t runs) {
  constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
  const auto n = static_cast<double>(runs);
  const auto all = [&](BinSum sum) { return sum_over_slots(totals, sum); };
  const double w = all(kBinW);
  const double m = all(kBinWD) / w;
  const double scatter = all(kBinW2D2) - m * (2 * all(kBinW2D) - m * all(kBinW2));
  PassageResult result{
      .mean = bins.lower + m,
      .mean_error = n > 1 ? std::sqrt(std::max(scatter, 0.0) * n / (n - 1)) / w : kNone,
      .variance = std::max(all(kBinWD2) / w - m * m, 0.0),
      .capped = static_cast<std::uint64_t>(sum_in(totals, kCapped, kRuns)),
      .capped_share = sum_in(totals, kCapped, kBinW) / n,
      .share_below = sum_in(totals, kBelow, kBinW) / n,
      .share_above = sum_in(totals, kAbove, kBinW) / n,
      .edges = {bins.lower}};
  const double width = bins.width();
  for (std::int64_t bin = 0; bin < bins.count; ++bin) {
    const double sum = sum_in(totals, kFirstBin + bin, kBinW);
    const double squares = sum_in(totals, kFirstBin + bin, kBinW2);
    const double effective = squares > 0 ? sum * sum / squares : 0;
    result.edges.push_back(bin + 1 < bins.count ? bins.lower + static_cast<double>(bin + 1) * width
                                                : bins.upper);
    result.efolds.push_back(bins.lower + (static_cast<double>(bin) + 0.5) * width);
    result.density.push_back(sum / n / width);
    result.density_error.push_back(sum > 0 ? error_of_mean(sum, squares, n) / width : kNone);
    result.effective_samples.push_back(effective);
    Doubt doubt = is_well_sampled(effective, sum_in(totals, kFirstBin + bin, kRuns))
                      ? Doubt::none
                      : Doubt::few_runs;
    if (result.capped > 0 && result.edges.back() > bins.cap) {
      doubt = Doubt::capped;
    }
    result.doubts.push_back(doubt);
    result.reliable.push_back(doubt == Doubt::none);
  }
  result.digest = digest_of(histogram_columns(result));
  for (const auto& [name, value] : scalars_of(result)) {
    result.digest = result.digest + reduce::Digest::of(name, {&value, 1});
  }
  return result;
}

std::vector<std::pair<std::string, double>> scalars_of(const PassageResult& result) {
  return {{"mean", result.mean},
          {"mean_error", result.mean_error},
          {"variance", result.variance},
          {"capped", result.capped},
          {"capped_share", result.capped_share},
          {"share_below", result.share_below},
          {"share_above", result.share_above}};
}

std::vector<Column> columns_of(const PassageResult& result) {
  std::vector<Column> columns = histogram_columns(result);
  columns.insert(columns.end(), {{"zeta", result.zeta},
                                 {"exceedance", result.exceedance},
                                 {"exceedance_error", result.exceedance_error}});
  return columns;
}

}  // namespace lockstep::inflation
