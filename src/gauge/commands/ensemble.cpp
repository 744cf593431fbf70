/// `gauge flow` and `gauge loops`, which measure one file or a list.
#include "gauge/commands/common.hpp"

namespace lockstep::app {
namespace {

class GaugeEnsemble final : public Command {
 public:
  explicit GaugeEnsemble(gauge::EnsembleSettings settings) : settings_(std::move(settings)) {}

  std::vector<Argument> arguments() override {
    return {{.name = "FILE",
             .help = std::string(kGaugeFileHelp) + ". Several give means and errors",
             .values = &settings_.paths}};
  }

  io::Parameters parameters() override {
    io::Parameters own = parameters_of(settings_);
    if (settings_.flow) {
      own.push_back({"slices", "Report each time slice too", io::on_off(with_slices_)});
    }
    return io::joined(with_file_parameters(own, settings_.hints, settings_.split),
                      io::parameters_of(settings_.checkpoints, "files"));
  }

  Report run(const Invocation& invocation) override {
    const gauge::EnsembleResult result =
        gauge::measure_files(*invocation.context, settings_, invocation.console);
    Report report;
    if (result.flow) {
      report = flow_report(*result.flow, with_slices_);
    } else if (result.loops) {
      report = loop_report(*result.loops);
      add_polyakov(report, result.polyakov);
    }
    report.add("discarded", result.discarded);
    add_lattice(report, result.theory);
    report.add_run(result.effort, {});
    return report;
  }

 private:
  gauge::EnsembleSettings settings_;
  bool with_slices_ = false;
};

}  // namespace

std::unique_ptr<Command> make_gauge_flow() {
  return std::make_unique<GaugeEnsemble>(gauge::EnsembleSettings{.flow = gauge::FlowSettings()});
}
std::unique_ptr<Command> make_gauge_loops() {
  return std::make_unique<GaugeEnsemble>(gauge::EnsembleSettings{.loops = gauge::LoopSettings()});
}

}  // namespace lockstep::app
