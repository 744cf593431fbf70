#include <fmt/format.h>

#include "md_common.hpp"
#include "progress.hpp"

namespace lockstep::app {
namespace {

class MdMinimize final : public Command {
 public:
  std::vector<Argument> arguments() override { return md_arguments(settings_.job.inputs); }
  io::Parameters parameters() override { return md::parameters_of(settings_); }

  Report run(const Invocation& invocation) override {
    prepare(invocation, settings_.job, {});
    if (settings_.job.state.empty() && settings_.job.checkpoints.output.empty()) {
      invocation.notify("without --state or --output, the minimised positions aren't kept");
    }
    Progress progress(invocation.context->ranks().is_root(), "iterations");
    const auto show = [&](std::uint64_t done, std::uint64_t limit, double energy, double force) {
      progress.show(done, limit, fmt::format("energy {:.8g}, rms force {:.3g}", energy, force));
    };
    md::MinimizeResult result =
        md::minimize(*invocation.context, settings_,
                     {.notify = [&](const std::string& notice) { invocation.notify(notice); },
                      .progress = show});
    Report report = describe_energy(result.end.system, result.energy);
    report.add("total_start", result.start.total());
    report.add("rms_force", result.rms_force);
    report.add("iterations", result.status.iterations);
    report.add("evaluations", result.status.evaluations);
    report.add("stop", to_string(result.status.stop));
    report.add("digest", result.digest.hex());
    report.json["seconds"] = progress.seconds();
    report.json["parameters"] = stored_parameters(parameters_of(result.settings));
    return report;
  }

 private:
  md::MinimizeSettings settings_;
};

}  // namespace

std::unique_ptr<Command> make_md_minimize() { return std::make_unique<MdMinimize>(); }

}  // namespace lockstep::app
