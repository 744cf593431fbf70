/// The command `gauge convert`.
#include "gauge/commands/commands.hpp"
#include "gauge/commands/file_options.hpp"
#include "gauge/commands/reports.hpp"
#include "lockstep/gauge/convert.hpp"

namespace lockstep::gauge {
namespace {

io::Parameters convert_parameters(ConvertSettings& settings) {
  return io::joined(
      io::in_group(
          "Output",
          {{"format", "The format to write; auto goes by the ending of OUT, and is otherwise nersc",
            io::choice_or_auto(settings.format, {{"nersc", Format::nersc},
                                                 {"ildg", Format::ildg},
                                                 {"openqcd", Format::openqcd},
                                                 {"milc", Format::milc}})},
           {"precision",
            "The precision of the numbers that are written; MILC's format has only single",
            io::tracked(settings.precision, bind(settings.precision.storage()))},
           {"compact", "Leave out the last row of each matrix, which NERSC files allow",
            io::on_off(settings.compact)},
           io::overwrite_parameter(settings.overwrite)}),
      file_parameters(settings.hints, settings.split));
}

io::Report convert_report(const ConvertResult& result, const std::string& output) {
  io::Report report;
  report.add("output", output);
  report.add("format", to_string(result.format));
  add_lattice(report, result.theory);
  report.add("plaquette", result.plaquette);
  report.add("digest", result.digest.hex());
  return report;
}

}  // namespace

io::Command convert_command() {
  return io::make_command<ConvertSettings>(
      {.name = "gauge convert",
       .help = "Write a configuration in another format",
       .parameters = convert_parameters,
       .arguments = [](ConvertSettings& settings) -> std::vector<io::Argument> {
         return {{.name = "IN",
                  .help = kConfigurationHelp,
                  .value = &settings.from,
                  .holds = kConfigurationKind},
                 {"OUT", "The file to write", &settings.to}};
       },
       .run =
           [](const comm::Context& context, const ConvertSettings& settings,
              const io::Observer& observer) {
             return convert_report(convert(context, settings, observer), settings.to);
           }});
}

}  // namespace lockstep::gauge
