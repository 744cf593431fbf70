#include "command.hpp"
#include "lockstep/io/output.hpp"
#include "lockstep/potts/contacts.hpp"
#include "outputs.hpp"

namespace lockstep::app {
namespace {

class PottsGenerate final : public Command {
 public:
  std::vector<Argument> arguments() override {
    return {{"ALIGNMENT", "The file to write, with one sequence on each line", &alignment_}};
  }

  io::Parameters parameters() override {
    io::Parameters parameters = parameters_of(planting_);
    parameters.insert(parameters.end(), {{"contacts", "Write the planted pairs here",
                                          io::text(contacts_, "a file's name")},
                                         io::overwrite_parameter(overwrite_)});
    return parameters;
  }

  Report run(const Invocation& invocation) override {
    const comm::Communicator& ranks = invocation.context->ranks();
    check_apart(invocation, {}, {alignment_, contacts_});
    io::check_output(ranks, alignment_, overwrite_);
    if (!contacts_.empty()) {
      io::check_output(ranks, contacts_, overwrite_);
    }
    if (invocation.unset.contains("pairs")) {
      planting_.pairs = std::min(planting_.pairs, planting_.columns / 2);
    }
    const potts::PlantedAlignment made = generate(*invocation.context, planting_);
    write_alignment(ranks, made.alignment, alignment_);
    if (!contacts_.empty()) {
      potts::write_contacts(ranks, made.contacts, contacts_);
    }
    Report report;
    report.add("sequences", planting_.sequences);
    report.add("columns", planting_.columns);
    report.add("pairs", planting_.pairs);
    report.add("digest", made.alignment.digest().hex());
    return report;
  }

 private:
  potts::Planting planting_;
  std::string alignment_;
  std::string contacts_;
  bool overwrite_ = false;
};

}  // namespace

std::unique_ptr<Command> make_potts_generate() { return std::make_unique<PottsGenerate>(); }

}  // namespace lockstep::app
