/// The command `lockstep md run`.
#include <fmt/format.h>

#include <cmath>
#include <string>

#include "md/commands/commands.hpp"
#include "md/commands/common.hpp"

namespace lockstep::md {
namespace {

/// Adds a mean with its error, and says in the table why an error is missing or rough.
void add_mean(io::Report& report, const std::string& key, const stats::Estimate& estimate) {
  report.add_estimate(key, "mean " + key, estimate.mean, estimate.error);
  report.json[key + "_reliable"] = estimate.reliable;
  std::string& cell = report.table.back().back();
  if (std::isnan(estimate.mean)) {
    cell = "- (no report in equilibrium)";
  } else if (std::isnan(estimate.error)) {
    cell += " (too short a run for an error)";
  } else if (!estimate.reliable) {
    cell += " (a rough error, from under 50 autocorrelation times)";
  }
}

io::Report describe_run(RunResult result) {
  const Integration& integration = result.settings.integration;
  const io::Json stored = io::stored_parameters(parameters_of(result.settings));
  io::Report report = describe_energy(result.end.system, result.last.potential);
  report.add_rounded("kinetic", "kinetic", result.last.kinetic, "{:.6f} kJ/mol");
  report.json["steps"] = *result.settings.steps;
  report.json["time"] = result.end.state.time;
  report.table.push_back(
      {"steps", fmt::format("{} of {} ps, {}, {} precision", *result.settings.steps,
                            *integration.dt, stored["integrator"].get<std::string>(),
                            stored["precision"].get<std::string>())});
  report.add("discarded", result.discarded);
  add_mean(report, "temperature", result.temperature);
  add_mean(report, "potential", result.potential);
  if (integration.integrator == Integrator::verlet) {
    report.add_rounded("drift", "energy drift", result.drift, "{:.2g} kT/ns per degree of freedom");
  }
  if (!result.settings.trajectory.empty()) {
    report.add("frames", result.frames);
  }
  report.add_rounded("ns_per_day", "ns/day", result.ns_per_day, "{:.5g}");
  report.add("digest", result.digest.hex());
  report.json["degrees_of_freedom"] = degrees_of_freedom(result.end.system);
  report.json["state"] = io::or_null(result.settings.job.state);
  report.json["log"] = io::or_null(result.settings.log);
  report.json["trajectory"] = io::or_null(result.settings.trajectory);
  report.add_run(result.effort, parameters_of(result.settings));
  return report;
}

}  // namespace

io::Command dynamics_command() {
  return io::make_command<RunSettings>(
      {.name = "md run",
       .help = "Run Langevin or Verlet dynamics",
       .parameters = [](RunSettings& settings) { return parameters_of(settings); },
       .arguments = [](RunSettings& settings) { return input_arguments(settings.job.inputs); },
       .run =
           [](const comm::Context& context, const RunSettings& settings,
              const io::Observer& observer) {
             return describe_run(run(context, settings, observer));
           }});
}

}  // namespace lockstep::md
