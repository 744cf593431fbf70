#include <fmt/format.h>

#include <cmath>
#include <string>

#include "md/commands/common.hpp"

namespace lockstep::app {
namespace {

void add_mean(Report& report, const std::string& key, const stats::Estimate& estimate) {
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

Report describe_run(md::RunResult result) {
  const md::Integration& integration = result.settings.integration;
  const Json stored = stored_parameters(parameters_of(result.settings));
  Report report = describe_energy(result.end.system, result.last.potential);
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
  if (integration.integrator == md::Integrator::verlet) {
    report.add_rounded("drift", "energy drift", result.drift, "{:.2g} kT/ns a degree of freedom");
  }
  if (!result.settings.trajectory.empty()) {
    report.add("frames", result.frames);
  }
  report.add_rounded("ns_per_day", "ns/day", result.ns_per_day, "{:.5g}");
  report.add("digest", result.digest.hex());
  report.json["degrees_of_freedom"] = degrees_of_freedom(result.end.system);
  report.json["state"] = or_null(result.settings.job.state);
  report.json["log"] = or_null(result.settings.log);
  report.json["trajectory"] = or_null(result.settings.trajectory);
  report.add_run(result.effort, parameters_of(result.settings));
  return report;
}

class MdRun final : public Command {
 public:
  std::vector<Argument> arguments() override { return md_arguments(settings_.job.inputs); }
  io::Parameters parameters() override { return md::parameters_of(settings_); }

  Report run(const Invocation& invocation) override {
    return describe_run(md::run(*invocation.context, settings_, invocation.console));
  }

 private:
  md::RunSettings settings_;
};

}  // namespace

std::unique_ptr<Command> make_md_run() { return std::make_unique<MdRun>(); }

}  // namespace lockstep::app
