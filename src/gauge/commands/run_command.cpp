/// The command `gauge run`.
#include <fmt/format.h>

#include "gauge/commands/commands.hpp"
#include "gauge/commands/reports.hpp"
#include "lockstep/gauge/run.hpp"

namespace lockstep::gauge {
namespace {

io::Report run_report(RunResult result) {
  const RunSettings& settings = result.settings;
  const Theory theory = settings.theory;
  io::Report report;
  const io::Json stored = io::stored_parameters(parameters_of(result.settings));
  const bool is_hmc = settings.update == Update::hmc;
  const std::string update =
      is_hmc ? fmt::format("HMC, {} steps of {}, length {}", result.steps,
                           to_string(settings.hmc.integrator), *settings.hmc.length)
             : fmt::format("heatbath and {} overrelaxation sweeps", *settings.overrelax);
  report.table = {
      {"theory",
       fmt::format("{}, beta {}, c0 {:.6g}", describe_lattice(theory), theory.beta, theory.c0)},
      {"update", fmt::format("{}, {} precision", update, stored["precision"].get<std::string>())},
      {"updates", fmt::format("{}, of which {} discarded", *settings.updates, result.discarded)},
      {"grid", comm::to_string(settings.split.grid)}};
  report.add_estimate("plaquette", "plaquette", result.plaquette.mean, result.plaquette.error);
  if (result.discarded == settings.updates) {
    report.table.back().back() += " (no update is known to be in equilibrium)";
  }
  report.add_estimate("tau_int", "tau int", result.plaquette.tau, result.plaquette.tau_error);
  report.json["acceptance"] = result.acceptance;
  if (is_hmc) {
    report.table.push_back({"acceptance", io::formatted("{:.3f}", result.acceptance)});
    report.add_estimate("exp_minus_dH", "exp(-dH)", result.exp_minus_delta_h.mean,
                        result.exp_minus_delta_h.error);
  } else {
    report.json["exp_minus_dH"] = nullptr;
    report.json["exp_minus_dH_error"] = nullptr;
  }
  add_polyakov(report, result.polyakov);
  if (result.flow) {
    report.add_part("flow", flow_report(*result.flow, settings.flow_slices));
  }
  if (result.loops) {
    report.add_part("loops", loop_report(*result.loops));
  }
  report.add("digest", result.digest.hex());
  report.json["updates"] = *settings.updates;
  report.json["discarded"] = result.discarded;
  report.json["steps"] = is_hmc ? io::Json(result.steps) : io::Json();
  report.json["warm_up_updates"] = result.history.warm_up_updates;
  report.json["grid"] = settings.split.grid;
  report.add_run(result.effort, parameters_of(result.settings));
  return report;
}

}  // namespace

io::Command run_command() {
  return io::make_command<RunSettings>(
      {.name = "gauge run",
       .help = "Generate configurations",
       .parameters = [](RunSettings& settings) { return parameters_of(settings); },
       .run =
           [](const comm::Context& context, const RunSettings& settings,
              const io::Observer& observer) {
             return run_report(run(context, settings, observer));
           }});
}

}  // namespace lockstep::gauge
