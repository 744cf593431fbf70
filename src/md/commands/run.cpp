/// The command `lockstep md run`.
#include <fmt/format.h>

#include <cmath>
#include <string>

#include "lockstep/io/replica_set.hpp"
#include "lockstep/md/replicas.hpp"
#include "md/commands/commands.hpp"
#include "md/commands/common.hpp"
#include "md/run/reporter.hpp"

namespace lockstep::md {
namespace {

std::string cell_of(const stats::Estimate& estimate) {
  return estimate.error > 0 ? io::with_error(estimate.mean, estimate.error)
                            : io::formatted("{:.6g}", estimate.mean);
}

/// Adds a mean with its error, and says in the table why an error is missing or rough.
void add_mean(io::Report& report, const std::string& key, const stats::Estimate& estimate) {
  report.add_estimate(key, "mean " + key, estimate.mean, estimate.error);
  report.json[key + "_reliable"] = estimate.reliable;
  std::string& cell = report.table.back().back();
  if (std::isnan(estimate.mean)) {
    cell = "- (no report in equilibrium)";
  } else if (std::isnan(estimate.error)) {
    cell = cell_of(estimate) + " (too short a run for an error)";
  } else if (!estimate.reliable) {
    cell += " (a rough error, from under 50 autocorrelation times)";
  }
}

void add_history(io::Report& report, const std::string& key, History history) {
  report.data[key] = [history = std::move(history)] {
    io::Data data{"series"};
    for (const auto& [name, column] : history_columns(!history.volume.empty())) {
      data.arrays[name] = io::Tensor::of(history.*column);
    }
    return data;
  };
}

std::string ensemble_of(const RunSettings& settings) {
  const Integration& integration = settings.integration;
  if (integration.integrator != Integrator::langevin || integration.friction == 0) {
    return "NVE";
  }
  const std::optional<double> pressure = *settings.pressure;
  return pressure ? fmt::format("NPT, at {:g} K and {:g} bar", *integration.temperature, *pressure)
                  : fmt::format("NVT, at {:g} K", *integration.temperature);
}

io::Report describe_run(RunResult result) {
  const Integration& integration = result.settings.integration;
  const io::Json stored = io::stored_parameters(parameters_of(result.settings));
  io::Report report = describe_energy(result.end.system, result.last.potential, result.last.box);
  report.add_rounded("kinetic", "kinetic", result.last.kinetic, "{:.6f} kJ/mol");
  report.json["steps"] = *result.settings.steps;
  report.json["time"] = result.end.state.time;
  report.table.push_back(
      {"steps", fmt::format("{} of {} ps, {}, {} precision", *result.settings.steps,
                            *integration.dt, stored["integrator"].get<std::string>(),
                            stored["precision"].get<std::string>())});
  if (result.last.box.exists()) {
    report.table.push_back({"ensemble", ensemble_of(result.settings)});
  }
  report.add("discarded", result.discarded);
  add_mean(report, "temperature", result.temperature);
  add_mean(report, "potential", result.potential);
  if (result.settings.pressure->has_value()) {
    add_mean(report, "density", result.density);
  }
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
  add_history(report, "history", std::move(result.history));
  add_coordinates(report, std::move(result.end.state));
  return report;
}

void add_replicas(io::Report& report, const std::vector<ReplicaResult>& replicas) {
  io::Rows& rows = report.grids.emplace_back(
      io::Rows{{"replica", "temperature, K", "potential, kJ/mol", "discarded", "digest"}});
  for (const ReplicaResult& replica : replicas) {
    const RunSettings& settings = replica.settings;
    io::Report own{.json = {{"name", replica.name}, {"replica_index", *settings.replica_index}}};
    add_mean(own, "temperature", replica.temperature);
    add_mean(own, "potential", replica.potential);
    if (settings.pressure->has_value()) {
      add_mean(own, "density", replica.density);
    }
    own.json.update({{"drift", replica.drift},
                     {"discarded", replica.discarded},
                     {"frames", replica.frames},
                     {"digest", replica.digest.hex()},
                     {"output", io::or_null(replica.run_file)},
                     {"state", io::or_null(settings.job.state)},
                     {"log", io::or_null(settings.log)},
                     {"trajectory", io::or_null(settings.trajectory)}});
    add_history(report, fmt::format("replicas/{}/history", report.json["replicas"].size()),
                replica.history);
    report.json["replicas"].push_back(own.json);
    rows.push_back({replica.name, cell_of(replica.temperature), cell_of(replica.potential),
                    std::to_string(replica.discarded), replica.digest.hex()});
  }
}

io::Report describe_set(ReplicaSetResult result) {
  ReplicaSettings& settings = result.settings;
  settings.run = result.replicas.front().settings;
  io::Report report;
  report.json["steps"] = *settings.run.steps;
  report.table.push_back(
      {"replicas", fmt::format("{}, of {} steps of {} ps each", *settings.replicas,
                               *settings.run.steps, *settings.run.integration.dt)});
  for (const auto& [key, mean] :
       {std::pair<std::string, stats::Estimate>{"temperature", result.temperature},
        {"potential", result.potential}}) {
    add_mean(report, key, mean);
    report.add_rounded(key + "_agreement", "agreement on " + key, mean.agreement, "{:.2g}");
  }
  if (settings.run.pressure->has_value()) {
    add_mean(report, "density", result.density);
  }
  report.add_rounded("ns_per_day", "ns/day, in all", result.ns_per_day, "{:.5g}");
  report.add("digest", result.digest.hex());
  add_replicas(report, result.replicas);
  report.add_run(result.effort, parameters_of(settings));
  return report;
}

io::Report run_one_or_many(const comm::Context& context, ReplicaSettings settings,
                           const io::Observer& observer) {
  if (settings.replicas.is_given() || io::resumes_replicas(context, settings.run.job.checkpoints)) {
    return describe_set(run_replicas(context, settings, observer));
  }
  io::refuse_unused(parameters_of(settings), {"concurrent"}, "without --replicas");
  return describe_run(run(context, settings.run, observer));
}

}  // namespace

io::Command dynamics_command() {
  return io::make_command<ReplicaSettings>(
      {.name = "md run",
       .help = "Run Langevin or Verlet dynamics",
       .parameters = [](ReplicaSettings& settings) { return parameters_of(settings); },
       .arguments =
           [](ReplicaSettings& settings) { return input_arguments(settings.run.job.inputs); },
       .run = run_one_or_many});
}

}  // namespace lockstep::md
