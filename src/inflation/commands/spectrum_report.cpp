/// The report of `inflation spectrum`.
#include <fmt/format.h>

#include "inflation/commands/reports.hpp"
#include "inflation/run/parameters.hpp"

namespace lockstep::inflation {

io::Report describe(const BuiltInSpectrumResult& result) {
  SpectrumProblem problem = result.problem;  // Parameters can be bound only to a variable.
  io::Report report;
  io::Rows& rows = report.grids.emplace_back();
  rows.push_back({"e-folds before the end, from", "to", "power", "error", "variance", "error",
                  "runs that last"});
  for (std::size_t i = 0; i < result.power.size(); ++i) {
    rows.push_back(
        {fmt::format("{:.8g}", result.edges[i]), fmt::format("{:.8g}", result.edges[i + 1]),
         io::formatted("{:.4e}", result.power[i]), io::formatted("{:.1e}", result.power_error[i]),
         io::formatted("{:.4e}", result.variance[i]),
         io::formatted("{:.1e}", result.variance_error[i]),
         io::formatted("{:.3g}", result.lasting[i])});
  }
  report.table.push_back({"model", describe_model(model_parameters(problem.model))});
  add_columns(report, columns_of(result));
  report.add("runs", result.settings.sampling.count->value_or(0));
  report.add("dt", result.settings.dt->value_or(0));
  report.add("max_steps", result.settings.max_steps->value_or(0));
  report.add("digest", result.digest.hex());
  report.add_run(result.effort, parameters_of(problem));
  return report;
}

}  // namespace lockstep::inflation
