#include <fmt/format.h>

#include <array>

#include "gauge/commands/common.hpp"

namespace lockstep::app {
namespace {

class GaugeMeasure final : public Command {
 public:
  std::vector<Argument> arguments() override { return {{"FILE", kGaugeFileHelp, &path_}}; }

  io::Parameters parameters() override { return with_file_parameters({}, hints_, split_); }

  Report run(const Invocation& invocation) override {
    const gauge::LoadedFile file =
        gauge::read_configuration(*invocation.context, path_, split_, hints_);
    invocation.log().warn(file.warnings);
    const gauge::Observables& found = file.observables;
    const double re = found.polyakov.real();
    const double im = found.polyakov.imag();
    Report report;
    report.add("format", file.format);
    add_lattice(report, theory_of(file.configuration));
    report.add("plaquette", found.plaquette);
    if (file.configuration.geometry.boundary == gauge::Boundary::open) {
      report.add("plaquette_weighted", found.plaquette_weighted);
    }
    report.add("plaquette_spatial", found.plaquette_spatial);
    report.add("plaquette_temporal", found.plaquette_temporal);
    report.add("rectangle", found.rectangle);
    report.add("link_trace", found.link_trace);
    report.json["polyakov"] = {re, im};
    report.table.push_back({"polyakov", fmt::format("{:.14g} {:+.14g}i", re, im)});
    report.add("unitarity_deviation", found.unitarity_deviation);
    report.add("checksum", file.checksum.empty() ? Json() : Json(file.checksum));
    report.add("digest", file.digest(*invocation.context).hex());
    return report;
  }

 private:
  std::string path_;
  gauge::FileHints hints_;
  comm::Split split_;
};

}  // namespace

std::unique_ptr<Command> make_gauge_measure() { return std::make_unique<GaugeMeasure>(); }

}  // namespace lockstep::app
