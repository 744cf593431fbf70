#include <cmath>
#include <numeric>

#include "lockstep/io/output.hpp"
#include "md_common.hpp"

namespace lockstep::app {
namespace {

class MdEnergy final : public Command {
 public:
  std::vector<Argument> arguments() override { return md_arguments(inputs_); }

  io::Parameters parameters() override {
    io::Parameters parameters{md::precision_parameter(precision_),
                              {"forces", "Write each atom's force here, in kJ/mol/nm",
                               io::text(forces_, "a file name such as forces.txt")},
                              io::overwrite_parameter(overwrite_)};
    return io::joined(std::move(parameters), parameters_of(inputs_));
  }

  Report run(const Invocation& invocation) override {
    const comm::Context& context = *invocation.context;
    prepare(invocation, inputs_, {forces_});
    if (!forces_.empty()) {
      io::check_output(context.ranks(), forces_, overwrite_);
    }
    const auto [system, state] = load(context, inputs_, invocation.console.notify);
    const auto [energy, forces] = evaluate(context, system, state.positions, precision_);
    if (!forces_.empty()) {
      md::write_vectors(context.ranks(), forces_, forces);
    }
    Report report = describe_energy(system, energy);
    report.add("rms_force",
               std::sqrt(std::inner_product(forces.begin(), forces.end(), forces.begin(), 0.0) /
                         static_cast<double>(forces.size())));
    report.add("digest", (reduce::Digest::of("forces", forces) +
                          reduce::Digest::of("total", std::array{energy.total()}))
                             .hex());
    return report;
  }

 private:
  md::Inputs inputs_;
  md::Precision precision_ = md::Precision::mixed;
  std::string forces_;
  bool overwrite_ = false;
};

}  // namespace

std::unique_ptr<Command> make_md_energy() { return std::make_unique<MdEnergy>(); }

}  // namespace lockstep::app
