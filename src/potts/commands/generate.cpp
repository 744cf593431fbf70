#include "lockstep/potts/alignment.hpp"
#include "tools/old_command.hpp"

namespace lockstep::app {
namespace {

class PottsGenerate final : public Command {
 public:
  std::vector<Argument> arguments() override {
    return {{"ALIGNMENT", "The file to write, with one sequence on each line", &files_.alignment}};
  }

  io::Parameters parameters() override {
    io::Parameters parameters = parameters_of(planting_);
    parameters.insert(parameters.end(), {{"contacts", "Write the planted pairs here",
                                          io::text(files_.contacts, "a file's name")},
                                         io::overwrite_parameter(files_.overwrite)});
    return parameters;
  }

  Report run(const Invocation& invocation) override {
    const potts::PlantedAlignment made =
        generate(*invocation.context, planting_, files_, invocation.console);
    Report report;
    report.add("sequences", planting_.sequences);
    report.add("columns", planting_.columns);
    report.add("pairs", made.contacts.size());
    report.add("digest", made.alignment.digest().hex());
    return report;
  }

 private:
  potts::Planting planting_;
  potts::PlantedFiles files_;
};

}  // namespace

std::unique_ptr<Command> make_potts_generate() { return std::make_unique<PottsGenerate>(); }

}  // namespace lockstep::app
