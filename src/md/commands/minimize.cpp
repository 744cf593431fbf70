/// The command `lockstep md minimize`.
#include "md/commands/commands.hpp"
#include "md/commands/common.hpp"

namespace lockstep::md {
namespace {

io::Report describe_minimization(MinimizeResult result) {
  io::Report report = describe_energy(result.end.system, result.energy, result.end.state.box);
  report.add("total_start", result.start.total());
  report.add("rms_force", result.rms_force);
  report.add("iterations", result.status.iterations);
  report.add("evaluations", result.status.evaluations);
  report.add("stop", to_string(result.status.stop));
  report.add("precision", result.precision == Precision::fp64 ? "double" : "mixed");
  if (!result.settings.job.state.empty()) {
    report.add("state", result.settings.job.state);
  }
  report.add("digest", result.digest.hex());
  report.add_run(result.effort, parameters_of(result.settings));
  add_coordinates(report, std::move(result.end.state));
  report.data["history"] = [energies = std::move(result.energies)] {
    return io::Data{"series", {{"potential", io::Tensor::of(energies)}}};
  };
  return report;
}

}  // namespace

io::Command minimize_command() {
  return io::make_command<MinimizeSettings>(
      {.name = "md minimize",
       .help = "Relax a structure to a local minimum of its energy",
       .parameters = [](MinimizeSettings& settings) { return parameters_of(settings); },
       .arguments = [](MinimizeSettings& settings) { return input_arguments(settings.job.inputs); },
       .run =
           [](const comm::Context& context, MinimizeSettings settings,
              const io::Observer& observer) {
             settings.needs_a_file = !observer.takes_data;
             return describe_minimization(minimize(context, settings, observer));
           }});
}

}  // namespace lockstep::md
