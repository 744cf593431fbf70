/// The report of `inflation run`.
#include <fmt/format.h>

#include <cmath>

#include "inflation/commands/reports.hpp"
#include "inflation/run/formula_parameters.hpp"

namespace lockstep::inflation {
namespace {

/// Unless the user chose the times, the table shows about this many of them.
constexpr std::size_t kShownTimes = 16;

/// Says why a time has no weighted figures, or that they depend on the cut-off.
std::string note_at(const EnsembleResult& result, std::size_t i) {
  switch (result.verdicts[i]) {
    case Verdict::collapsed:
      return "too few histories hold the weight";
    case Verdict::unsampled:
      return "the weight lies with unsampled histories";
    case Verdict::declined:
      return "the guide can't follow the weight";
    case Verdict::not_finite:
      return "the model or its grid overflows";
    case Verdict::extinct:
      return "no history survives";
    case Verdict::past_limit:
      return "too many steps to guide";
    case Verdict::reliable:
      break;
  }
  if (!result.at_cutoff[i]) {
    return {};
  }
  return result.variables.empty() ? "the weight sits on the cut-off, r-min"
                                  : "the weight sits on the cut-off";
}

std::string estimate(double value, double error) {
  return std::isnan(value) ? "-" : io::with_error(value, error);
}

/// A table of the components after the first, and of the histories that survive.
void add_other_variables(io::Report& report, const EnsembleResult& result,
                         const std::vector<std::size_t>& shown) {
  io::Rows& rows = report.grids.emplace_back(io::Rows{{"t", "survival"}});
  for (const std::size_t i : shown) {
    rows.push_back(
        {fmt::format("{:.6g}", result.t[i]), io::formatted("{:.4g}", result.survival[i])});
  }
  for (std::size_t k = 1; k < result.variables.size(); ++k) {
    for (const auto& [kind, moments] :
         {std::pair{"", &result.plain[k]}, {"weighted ", &result.weighted[k]}}) {
      rows[0].insert(rows[0].end(),
                     {fmt::format("{}mean {}", kind, result.variables[k]), "variance"});
      for (std::size_t row = 0; row < shown.size(); ++row) {
        const std::size_t i = shown[row];
        rows[row + 1].insert(rows[row + 1].end(),
                             {estimate(moments->mean[i], moments->mean_error[i]),
                              io::formatted("{:.4e}", moments->variance[i])});
      }
    }
  }
}

std::vector<std::string> row_at(const EnsembleResult& result, std::size_t i) {
  const Moments& plain = result.plain.front();
  const Moments& efolds = result.plain.back();
  const Moments& weighted = result.weighted.front();
  return {fmt::format("{:.6g}", result.t[i]),
          estimate(plain.mean[i], plain.mean_error[i]),
          io::formatted("{:.4e}", plain.variance[i]),
          io::formatted("{:.8g}", efolds.mean[i]),
          io::formatted("{:.4g}", efolds.variance[i]),
          estimate(result.log_volume[i], result.log_volume_error[i]),
          estimate(weighted.mean[i], weighted.mean_error[i]),
          io::formatted("{:.4e}", weighted.variance[i]),
          io::formatted("{:.3g}", result.effective_samples[i]),
          note_at(result, i)};
}

void add_times(io::Report& report, const EnsembleResult& result, bool shows_all) {
  const std::size_t count = result.t.size();
  const std::size_t stride = shows_all ? 1 : (count + kShownTimes - 1) / kShownTimes;
  io::Rows& rows = report.grids.emplace_back();
  const std::string name = result.variables.empty() ? "r" : result.variables[0];
  std::vector<std::size_t> shown;
  rows.push_back({"t", "mean " + name, "variance", "e-folds", "variance", "ln<volume>",
                  "weighted mean " + name, "variance", "effective samples", "note"});
  for (std::size_t i = 0; i < count; ++i) {
    // The last reliable time is always shown.
    if ((i + 1) % stride == 0 || i + 1 == count ||
        (result.verdicts[i] == Verdict::reliable && result.verdicts[i + 1] != Verdict::reliable)) {
      rows.push_back(row_at(result, i));
      shown.push_back(i);
    }
  }
  if (rows.size() <= count) {
    report.table.push_back({"times", fmt::format("{} of {} shown; --json and --output have all",
                                                 rows.size() - 1, count)});
  }
  if (!result.variables.empty()) {
    add_other_variables(report, result, shown);
  }
}

}  // namespace

io::Report describe(const QuarticResult& result) {
  QuarticSettings problem = result.problem;  // Parameters can be bound only to a variable.
  const EnsembleSettings& settings = result.settings;
  io::Report report;
  add_columns(report, columns_of(result));
  add_times(report, result, !settings.times.empty() || settings.record_every.is_given());
  report.json["variables"] = result.variables;
  if (!result.variables.empty()) {
    report.table.push_back({"model", describe_model(parameters_of(problem.typed))});
    report.table.push_back({"dt", fmt::format("{}", *settings.dt)});
  }
  report.add("histories", settings.sampling.count->value_or(0));
  report.add("digest", result.digest.hex());
  report.add_run(result.effort, parameters_of(problem));
  return report;
}

}  // namespace lockstep::inflation
