/// The report of `inflation passage`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <span>

#include "inflation/commands/reports.hpp"
#include "inflation/passage/curvature.hpp"
#include "inflation/run/parameters.hpp"
#include "io/text/strings.hpp"

namespace lockstep::inflation {
namespace {

/// Unless the user chose the bins, the table shows about this many of them.
constexpr std::size_t kShownBins = 20;

std::string reason_for(Doubt doubt) {
  using enum Doubt;
  switch (doubt) {
    case few_runs:
      return "too few runs";
    case capped:
      return "runs were stopped at the cap";
    case endless:
      return "some runs may never end";
    case step_bias:
      return "the step is too long";
    case bad_steering:
      return "the steering failed";
    case none:
      break;
  }
  return {};
}

void add_mean(io::Report& report, const PassageResult& result) {
  report.add_estimate("mean", "mean e-folds", result.mean, result.mean_error);
  if (result.mean_doubt != Doubt::none) {
    report.table.back().back() = fmt::format("- ({})", reason_for(result.mean_doubt));
  }
  report.add_rounded("variance", "variance", result.variance, "{:.5g}");
}

void add_bins(io::Report& report, const PassageResult& result, bool shows_all) {
  const std::size_t count = result.density.size();
  const std::size_t stride = shows_all ? 1 : (count + kShownBins - 1) / kShownBins;
  io::Rows& rows = report.grids.emplace_back();
  rows.push_back({"e-folds from", "to", "density", "error", "effective samples", "note"});
  for (std::size_t i = 0; i < count; ++i) {
    if (i % stride == 0 || i + 1 == count) {
      rows.push_back(
          {fmt::format("{:.12g}", result.edges[i]), fmt::format("{:.12g}", result.edges[i + 1]),
           io::formatted("{:.4e}", result.density[i]),
           io::formatted("{:.1e}", result.density_error[i]),
           io::formatted("{:.3g}", result.effective_samples[i]), reason_for(result.doubts[i])});
    }
  }
  if (rows.size() <= count) {
    report.table.push_back({"bins", fmt::format("{} of {} shown; --json and --output have all",
                                                rows.size() - 1, count)});
  }
}

void add_threshold(io::Report& report, const PassageResult& result) {
  const double threshold = result.settings.threshold;
  const double probability = result.threshold_probability;
  report.json["threshold"] = threshold;
  report.json["threshold_probability"] = probability;
  report.json["threshold_probability_error"] = result.threshold_probability_error;
  report.table.push_back(
      {fmt::format("P(zeta > {})", threshold),
       std::isnan(probability)
           ? fmt::format("- ({})", explain_missing_threshold(result))
           : fmt::format("{:.4g} +- {:.2g}", probability, result.threshold_probability_error)});
}

}  // namespace

std::string describe_model(const io::Parameters& parameters) {
  std::string text = io::to_text(parameters[0].binding.value());
  for (const io::Parameter& parameter : std::span(parameters).subspan(1)) {
    if (has_value(parameter)) {
      text += fmt::format(", {} {}", parameter.name,
                          io::printable(io::to_text(parameter.binding.value())));
    }
  }
  return text;
}

io::Report describe(const BuiltInPassageResult& result) {
  PassageProblem problem = result.problem;  // Parameters can be bound only to a variable.
  const PassageSettings& settings = result.settings;
  io::Report report;
  add_bins(report, result, settings.bins.is_given());
  report.table.push_back({"model", describe_model(model_parameters(problem))});
  report.json["ends"] = result.ends;
  if (result.ends.size() > 1 || (!result.ends.empty() && !problem.formulas.end_when.empty())) {
    report.table.push_back({"ends at", fmt::format("{:.7g}", fmt::join(result.ends, " and "))});
  }
  add_mean(report, result);
  add_threshold(report, result);
  add_columns(report, columns_of(result));
  report.add("runs", settings.sampling.count->value_or(0));
  report.add("dt", settings.dt->value_or(0));
  report.add("max_steps", settings.max_steps->value_or(0));
  report.add("steered", result.is_steered);
  report.add("capped", result.capped);
  report.json["capped_share"] = result.capped_share;
  report.json["share_below"] = result.share_below;
  report.json["share_above"] = result.share_above;
  report.add("digest", result.digest.hex());
  report.add_run(result.effort, parameters_of(problem));
  return report;
}

}  // namespace lockstep::inflation
