#include <fmt/format.h>

#include <algorithm>

#include "gauge/commands/common.hpp"
#include "lockstep/gauge/run.hpp"

namespace lockstep::app {
namespace {

Report describe(gauge::RunResult result) {
  const gauge::RunSettings& settings = result.settings;
  const gauge::Theory theory = settings.theory;
  Report report;
  const Json stored = stored_parameters(parameters_of(result.settings));
  const bool is_hmc = settings.update == gauge::Update::hmc;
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
    report.table.push_back({"acceptance", formatted("{:.3f}", result.acceptance)});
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
  report.json["steps"] = is_hmc ? Json(result.steps) : Json();
  report.json["warm_up_updates"] = result.history.warm_up_updates;
  report.json["grid"] = settings.split.grid;
  report.add_run(result.effort, parameters_of(result.settings));
  return report;
}

class GaugeRun final : public Command {
 public:
  io::Parameters parameters() override { return gauge::parameters_of(settings_); }

  Report run(const Invocation& invocation) override {
    return describe(gauge::run(*invocation.context, settings_, invocation.console));
  }

 private:
  gauge::RunSettings settings_;
};

}  // namespace

std::unique_ptr<Command> make_gauge_run() { return std::make_unique<GaugeRun>(); }

}  // namespace lockstep::app
