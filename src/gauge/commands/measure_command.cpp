/// The command `gauge measure`.
#include <fmt/format.h>

#include "gauge/commands/commands.hpp"
#include "gauge/commands/file_options.hpp"
#include "gauge/commands/reports.hpp"
#include "lockstep/gauge/measure.hpp"

namespace lockstep::gauge {

io::Report measure_report(const MeasureResult& result) {
  const Observables& found = result.observables;
  const double re = found.polyakov.real();
  const double im = found.polyakov.imag();
  io::Report report;
  report.add("format", result.format);
  add_lattice(report, result.theory);
  report.add("plaquette", found.plaquette);
  if (result.has_boundary_weights) {
    report.add("plaquette_weighted", found.plaquette_weighted);
  }
  report.add("plaquette_spatial", found.plaquette_spatial);
  report.add("plaquette_temporal", found.plaquette_temporal);
  report.add("rectangle", found.rectangle);
  report.add("link_trace", found.link_trace);
  report.json["polyakov"] = {re, im};
  report.table.push_back({"polyakov", fmt::format("{:.14g} {:+.14g}i", re, im)});
  report.add("unitarity_deviation", found.unitarity_deviation);
  report.add("checksum", io::or_null(result.checksum));
  report.add("digest", result.digest.hex());
  if (result.links) {
    report.data["links"] = [links = result.links] { return data_of(links); };
  }
  return report;
}

io::Command measure_command() {
  return io::make_command<MeasureSettings>(
      {.name = "gauge measure",
       .help = "Verify a configuration and measure its smallest loops",
       .parameters =
           [](MeasureSettings& settings) {
             return file_parameters(settings.hints, settings.split);
           },
       .arguments = [](MeasureSettings& settings) -> std::vector<io::Argument> {
         return {{.name = "FILE",
                  .help = kConfigurationHelp,
                  .value = &settings.path,
                  .holds = kConfigurationKind}};
       },
       .run =
           [](const comm::Context& context, const MeasureSettings& settings,
              const io::Observer& observer) {
             return measure_report(measure_file(context, settings, observer));
           }});
}

}  // namespace lockstep::gauge
