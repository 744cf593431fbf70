#include "md/commands/common.hpp"

namespace lockstep::app {
namespace {

class MdMinimize final : public Command {
 public:
  std::vector<Argument> arguments() override { return md_arguments(settings_.job.inputs); }
  io::Parameters parameters() override { return md::parameters_of(settings_); }

  Report run(const Invocation& invocation) override {
    md::MinimizeResult result = md::minimize(*invocation.context, settings_, invocation.console);
    Report report = describe_energy(result.end.system, result.energy);
    report.add("total_start", result.start.total());
    report.add("rms_force", result.rms_force);
    report.add("iterations", result.status.iterations);
    report.add("evaluations", result.status.evaluations);
    report.add("stop", to_string(result.status.stop));
    report.add("precision", result.precision == md::Precision::fp64 ? "double" : "mixed");
    if (!result.settings.job.state.empty()) {
      report.add("state", result.settings.job.state);
    }
    report.add("digest", result.digest.hex());
    report.add_run(result.effort, parameters_of(result.settings));
    return report;
  }

 private:
  md::MinimizeSettings settings_{.needs_a_file = true};
};

}  // namespace

std::unique_ptr<Command> make_md_minimize() { return std::make_unique<MdMinimize>(); }

}  // namespace lockstep::app
