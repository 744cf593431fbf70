#include <fmt/format.h>

#include <array>

#include "command.hpp"
#include "lockstep/gauge/files.hpp"
#include "lockstep/gauge/run.hpp"

namespace lockstep::app {
namespace {

class GaugeMeasure final : public Command {
 public:
  std::vector<Argument> arguments() override {
    return {{"FILE", "A NERSC file, gzip or not, or a run file", &path_}};
  }

  io::Parameters parameters() override { return {gauge::grid_parameter(split_)}; }

  Report run(const Invocation& invocation) override {
    const gauge::LoadedFile file = gauge::read_configuration(*invocation.context, path_, split_);
    for (const std::string& notice : file.notices) {
      invocation.notify(notice);
    }
    const gauge::Observables& found = file.observables;
    const double re = found.polyakov.real();
    const double im = found.polyakov.imag();
    Report report;
    report.add("format", file.format);
    report.add("group", to_string(file.configuration.group));
    report.add("size", file.configuration.lattice.global());
    report.add("plaquette", found.plaquette);
    report.add("plaquette_spatial", found.plaquette_spatial);
    report.add("plaquette_temporal", found.plaquette_temporal);
    report.add("rectangle", found.rectangle);
    report.add("link_trace", found.link_trace);
    report.json["polyakov"] = {re, im};
    report.table.push_back({"polyakov", fmt::format("{:.14g} {:+.14g}i", re, im)});
    report.add("unitarity_deviation", found.unitarity_deviation);
    report.add("checksum", file.checksum.empty() ? Json() : Json(file.checksum));
    const std::array means{found.plaquette, found.rectangle, found.link_trace, re, im};
    report.add("digest", (file.configuration.digest(*invocation.context) +
                          reduce::Digest::of("observables", means))
                             .hex());
    return report;
  }

 private:
  std::string path_;
  comm::Split split_;
};

}  // namespace

std::unique_ptr<Command> make_gauge_measure() { return std::make_unique<GaugeMeasure>(); }

}  // namespace lockstep::app
