#include "md/commands/common.hpp"

namespace lockstep::app {
namespace {

class MdEnergy final : public Command {
 public:
  std::vector<Argument> arguments() override { return md_arguments(settings_.inputs); }
  io::Parameters parameters() override { return md::parameters_of(settings_); }

  Report run(const Invocation& invocation) override {
    md::SinglePointResult result =
        md::single_point(*invocation.context, settings_, invocation.console);
    Report report = describe_energy(result.molecule.system, result.energy);
    report.add("rms_force", result.rms_force);
    report.add("digest", result.digest.hex());
    report.json["parameters"] = stored_parameters(parameters_of(result.settings));
    return report;
  }

 private:
  md::SinglePointSettings settings_;
};

}  // namespace

std::unique_ptr<Command> make_md_energy() { return std::make_unique<MdEnergy>(); }

}  // namespace lockstep::app
