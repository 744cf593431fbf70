/// The command `lockstep md energy`.
#include "md/commands/commands.hpp"
#include "md/commands/common.hpp"
#include "md/formats/arrays.hpp"

namespace lockstep::md {
namespace {

io::Report describe_single_point(SinglePointResult result) {
  io::Report report =
      describe_energy(result.molecule.system, result.energy, result.molecule.state.box);
  report.add("rms_force", result.rms_force);
  report.add("digest", result.digest.hex());
  report.json["parameters"] = io::stored_parameters(parameters_of(result.settings));
  report.data["forces"] = [forces = std::move(result.forces)] {
    return io::Data::of(rows_of_three(forces));
  };
  return report;
}

}  // namespace

io::Command energy_command() {
  return io::make_command<SinglePointSettings>(
      {.name = "md energy",
       .help = "Compute a structure's energy, term by term, and its forces",
       .parameters = [](SinglePointSettings& settings) { return parameters_of(settings); },
       .arguments = [](SinglePointSettings& settings) { return input_arguments(settings.inputs); },
       .run =
           [](const comm::Context& context, const SinglePointSettings& settings,
              const io::Observer& observer) {
             return describe_single_point(single_point(context, settings, observer));
           }});
}

}  // namespace lockstep::md
