/// The commands `gauge flow`, `gauge loops` and `gauge correlators`, which measure one
/// configuration or a list of them.
#include <utility>

#include "gauge/commands/commands.hpp"
#include "gauge/commands/file_options.hpp"
#include "gauge/commands/reports.hpp"
#include "lockstep/gauge/ensemble.hpp"

namespace lockstep::gauge {
namespace {

struct FlowOptions {
  EnsembleSettings settings{.flow = FlowSettings()};
  bool with_slices =
      false;  ///< Whether the report shows each time slice, which the result holds in any case.
};

struct LoopOptions {
  EnsembleSettings settings{.loops = LoopSettings()};
};

struct CorrelatorOptions {
  EnsembleSettings settings{.correlators = CorrelatorSettings()};
};

/// The parameters of all three commands, around a command's `own`.
io::Parameters ensemble_parameters(EnsembleSettings& settings, io::Parameters own = {}) {
  return io::joined(io::joined(parameters_of(settings), std::move(own)),
                    file_parameters(settings.hints, settings.split),
                    io::parameters_of(settings.checkpoints, "files"));
}

template <class Options>
std::vector<io::Argument> ensemble_arguments(Options& options) {
  return {{.name = "FILE",
           .help = std::string(kConfigurationHelp) + ". Several give means and errors",
           .values = &options.settings.paths,
           .holds = kConfigurationKind}};
}

io::Report ensemble_report(const EnsembleResult& result, bool with_slices = false) {
  io::Report report;
  if (result.flow) {
    report = flow_report(*result.flow, with_slices);
  } else if (result.loops) {
    report = loop_report(*result.loops);
    add_polyakov(report, result.polyakov);
  } else if (result.correlators) {
    report = correlator_report(*result.correlators);
  }
  report.add("discarded", result.discarded);
  add_lattice(report, result.theory);
  report.add_run(result.effort, {});
  return report;
}

/// A command that has no options but those of its measurement.
template <class Options>
io::Command plain_ensemble_command(const char* name, const char* help) {
  return io::make_command<Options>(
      {.name = name,
       .help = help,
       .parameters = [](Options& options) { return ensemble_parameters(options.settings); },
       .arguments = ensemble_arguments<Options>,
       .run =
           [](const comm::Context& context, const Options& options, const io::Observer& observer) {
             return ensemble_report(measure_files(context, options.settings, observer));
           }});
}

}  // namespace

io::Command flow_command() {
  return io::make_command<FlowOptions>(
      {.name = "gauge flow",
       .help = "The gradient flow of configurations: t0, w0 and topology",
       .parameters =
           [](FlowOptions& options) {
             return ensemble_parameters(options.settings, {slices_parameter(options.with_slices)});
           },
       .arguments = ensemble_arguments<FlowOptions>,
       .run =
           [](const comm::Context& context, const FlowOptions& options,
              const io::Observer& observer) {
             return ensemble_report(measure_files(context, options.settings, observer),
                                    options.with_slices);
           }});
}

io::Command loops_command() {
  return plain_ensemble_command<LoopOptions>(
      "gauge loops", "Wilson and Polyakov loops, the static potential and r0");
}

io::Command correlators_command() {
  return plain_ensemble_command<CorrelatorOptions>(
      "gauge correlators",
      "Pion, rho and axial correlators of Wilson or clover quarks, and masses");
}

}  // namespace lockstep::gauge
