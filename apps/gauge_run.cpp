#include <fmt/format.h>

#include <utility>

#include "command.hpp"
#include "lockstep/gauge/run.hpp"
#include "progress.hpp"

namespace lockstep::app {
namespace {

Report describe(gauge::RunResult result, double seconds) {
  const gauge::RunSettings& settings = result.settings;
  const gauge::Theory& theory = settings.theory;
  Report report;
  const Json stored = stored_parameters(parameters_of(result.settings));
  report.table = {
      {"theory", fmt::format("{} on {}, beta {}, c0 {:.6g}", to_string(theory.group),
                             comm::to_string(theory.size), theory.beta, theory.c0)},
      {"trajectory", fmt::format("{} steps of {}, length {}, {} precision", settings.hmc.steps,
                                 stored["integrator"].get<std::string>(), settings.hmc.length,
                                 stored["precision"].get<std::string>())},
      {"updates", fmt::format("{}, of which {} discarded", settings.updates, settings.discard)},
      {"grid", comm::to_string(settings.split.grid)}};
  report.add_estimate("plaquette", "plaquette", result.plaquette.mean, result.plaquette.error);
  report.add_estimate("tau_int", "tau int", result.plaquette.tau, result.plaquette.tau_error);
  report.json["acceptance"] = result.acceptance;
  report.table.push_back({"acceptance", settings.updates > settings.discard
                                            ? fmt::format("{:.3f}", result.acceptance)
                                            : "-"});
  report.add_estimate("exp_minus_dH", "exp(-dH)", result.exp_minus_delta_h.mean,
                      result.exp_minus_delta_h.error);
  report.add("digest", result.digest.hex());
  report.json["updates"] = settings.updates;
  report.json["warm_up_updates"] = result.history.warm_up_updates;
  report.json["resumed_at"] = result.resumed_at;
  report.json["seconds"] = seconds;
  report.json["grid"] = settings.split.grid;
  report.json["parameters"] = stored;
  return report;
}

class GaugeRun final : public Command {
 public:
  io::Parameters parameters() override { return gauge::parameters_of(settings_); }

  Report run(const Invocation& invocation) override {
    settings_.unset = invocation.unset;
    Progress progress(invocation.context->ranks().is_root(), "updates");
    bool first = true;
    const auto show = [&](const gauge::History& history, std::uint64_t total) {
      const std::uint64_t done = history.size();
      if (std::exchange(first, false) && done > 0) {
        invocation.notify(fmt::format("going on from update {}", done));
      }
      progress.show(done, total,
                    done == 0 ? ""
                              : fmt::format("plaquette {:.6f}, dH {:+.3g}",
                                            history.plaquette.back(), history.delta_h.back()));
    };
    gauge::RunResult result =
        gauge::run(*invocation.context, settings_,
                   {.notify = [&](const std::string& notice) { invocation.notify(notice); },
                    .progress = show});
    return describe(std::move(result), progress.seconds());
  }

 private:
  gauge::RunSettings settings_;
};

}  // namespace

std::unique_ptr<Command> make_gauge_run() { return std::make_unique<GaugeRun>(); }

}  // namespace lockstep::app
