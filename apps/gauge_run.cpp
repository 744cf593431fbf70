#include <fmt/format.h>

#include <algorithm>

#include "gauge_common.hpp"
#include "lockstep/gauge/run.hpp"
#include "outputs.hpp"

namespace lockstep::app {
namespace {

Report describe(gauge::RunResult result, bool with_slices) {
  const gauge::RunSettings& settings = result.settings;
  const gauge::Theory& theory = settings.theory;
  Report report;
  const Json stored = stored_parameters(parameters_of(result.settings));
  const bool is_hmc = settings.update == gauge::Update::hmc;
  const std::string update =
      is_hmc ? fmt::format("HMC, {} steps of {}, length {}", settings.hmc.steps,
                           stored["integrator"].get<std::string>(), settings.hmc.length)
             : fmt::format("heatbath and {} overrelaxation sweeps", settings.overrelax);
  report.table = {
      {"theory",
       fmt::format("{}, beta {}, c0 {:.6g}", describe_lattice(theory), theory.beta, theory.c0)},
      {"update", fmt::format("{}, {} precision", update, stored["precision"].get<std::string>())},
      {"updates", fmt::format("{}, of which {} discarded", settings.updates, settings.discard)},
      {"grid", comm::to_string(settings.split.grid)}};
  report.add_estimate("plaquette", "plaquette", result.plaquette.mean, result.plaquette.error);
  report.add_estimate("tau_int", "tau int", result.plaquette.tau, result.plaquette.tau_error);
  report.json["acceptance"] = result.acceptance;
  if (is_hmc) {
    report.table.push_back({"acceptance", in_form("{:.3f}", result.acceptance)});
    report.add_estimate("exp_minus_dH", "exp(-dH)", result.exp_minus_delta_h.mean,
                        result.exp_minus_delta_h.error);
  } else {
    report.json["exp_minus_dH"] = nullptr;
    report.json["exp_minus_dH_error"] = nullptr;
  }
  add_polyakov(report, result.polyakov);
  if (result.flow) {
    report.add_part("flow", flow_report(*result.flow, with_slices));
  }
  if (result.loops) {
    report.add_part("loops", loop_report(*result.loops));
  }
  report.add("digest", result.digest.hex());
  report.json["updates"] = settings.updates;
  report.json["warm_up_updates"] = result.history.warm_up_updates;
  report.json["grid"] = settings.split.grid;
  report.add_run(result.effort, parameters_of(result.settings));
  return report;
}

class GaugeRun final : public Command {
 public:
  io::Parameters parameters() override {
    io::Parameters all = gauge::parameters_of(settings_);
    all.push_back({"flow-slices", "Report the flow's time slices too", io::on_off(with_slices_)});
    return all;
  }

  Report run(const Invocation& invocation) override {
    prepare_run(invocation, settings_.checkpoints,
                {gauge::names_file(settings_.start) ? settings_.start : ""});
    const auto is_unset = [&](const char* name) { return invocation.unset.contains(name); };
    if (is_unset("update") && !std::ranges::all_of(gauge::kHmcParameters, is_unset)) {
      settings_.update = gauge::Update::hmc;
    }
    return describe(gauge::run(*invocation.context, settings_, invocation.console), with_slices_);
  }

 private:
  gauge::RunSettings settings_{.update = gauge::Update::automatic};
  bool with_slices_ = false;
};

}  // namespace

std::unique_ptr<Command> make_gauge_run() { return std::make_unique<GaugeRun>(); }

}  // namespace lockstep::app
