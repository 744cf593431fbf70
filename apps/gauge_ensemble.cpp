/// `gauge flow` and `gauge loops`, which measure one file or a list.
#include "gauge_common.hpp"
#include "outputs.hpp"

namespace lockstep::app {
namespace {

class GaugeEnsemble : public Command {
 public:
  std::vector<Argument> arguments() final {
    return {{.name = "FILE",
             .help = std::string(kGaugeFileHelp) +
                     ". Several, in their chain's order, give means and errors",
             .values = &settings_.paths}};
  }

  io::Parameters parameters() final {
    return io::joined(with_file_parameters(own_parameters(), settings_.hints, settings_.split),
                      io::parameters_of(settings_.checkpoints, "files"));
  }

  Report run(const Invocation& invocation) final {
    prepare_run(invocation, settings_.checkpoints, settings_.paths);
    choose(settings_);
    const gauge::EnsembleResult result =
        gauge::measure_files(*invocation.context, settings_, invocation.console);
    Report report = describe(result);
    add_lattice(report, result.theory);
    report.add_run(result.effort, {});
    return report;
  }

 private:
  virtual io::Parameters own_parameters() = 0;
  virtual void choose(gauge::EnsembleSettings& settings) const = 0;
  [[nodiscard]] virtual Report describe(const gauge::EnsembleResult& result) const = 0;

  gauge::EnsembleSettings settings_;
};

class GaugeFlow final : public GaugeEnsemble {
  io::Parameters own_parameters() override {
    io::Parameters own = parameters_of(flow_);
    own.push_back({"slices", "Report each time slice too", io::on_off(with_slices_)});
    return own;
  }

  void choose(gauge::EnsembleSettings& settings) const override { settings.flow = flow_; }

  [[nodiscard]] Report describe(const gauge::EnsembleResult& result) const override {
    return result.flow ? flow_report(*result.flow, with_slices_) : Report();
  }

  gauge::FlowSettings flow_;
  bool with_slices_ = false;
};

class GaugeLoops final : public GaugeEnsemble {
  io::Parameters own_parameters() override { return parameters_of(loops_); }

  void choose(gauge::EnsembleSettings& settings) const override { settings.loops = loops_; }

  [[nodiscard]] Report describe(const gauge::EnsembleResult& result) const override {
    Report report = result.loops ? loop_report(*result.loops) : Report();
    add_polyakov(report, result.polyakov);
    return report;
  }

  gauge::LoopSettings loops_;
};

}  // namespace

std::unique_ptr<Command> make_gauge_flow() { return std::make_unique<GaugeFlow>(); }
std::unique_ptr<Command> make_gauge_loops() { return std::make_unique<GaugeLoops>(); }

}  // namespace lockstep::app
