#include "lockstep/gauge/convert.hpp"
#include "gauge/commands/common.hpp"
#include "lockstep/gauge/run.hpp"

namespace lockstep::app {
namespace {

class GaugeConvert final : public Command {
 public:
  std::vector<Argument> arguments() override {
    return {{"IN", kGaugeFileHelp, &settings_.from}, {"OUT", "The file to write", &settings_.to}};
  }

  io::Parameters parameters() override {
    return with_file_parameters(
        {{"format", "The format to write; auto goes by OUT's ending, and is otherwise nersc",
          io::choice_or_auto(settings_.format, {{"nersc", gauge::Format::nersc},
                                                {"ildg", gauge::Format::ildg},
                                                {"openqcd", gauge::Format::openqcd}})},
         {"precision", "Of the numbers written", gauge::bind(settings_.precision)},
         {"compact", "Leave out each matrix's last row, in NERSC", io::on_off(settings_.compact)},
         io::overwrite_parameter(settings_.overwrite)},
        settings_.hints, settings_.split);
  }

  Report run(const Invocation& invocation) override {
    const gauge::ConvertResult result =
        gauge::convert(*invocation.context, settings_, invocation.console);
    Report report;
    report.add("output", settings_.to);
    report.add("format", to_string(result.format));
    add_lattice(report, result.theory);
    report.add("plaquette", result.plaquette);
    report.add("digest", result.digest.hex());
    return report;
  }

 private:
  gauge::ConvertSettings settings_;
};

}  // namespace

std::unique_ptr<Command> make_gauge_convert() { return std::make_unique<GaugeConvert>(); }

}  // namespace lockstep::app
