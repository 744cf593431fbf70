/// The command `lockstep potts generate`.
#include "lockstep/potts/job.hpp"
#include "potts/commands/commands.hpp"

namespace lockstep::potts {
namespace {

std::vector<io::Argument> generate_arguments(GenerateJob& job) {
  return {{"ALIGNMENT", "The file to write, with one sequence on each line", &job.alignment}};
}

io::Report describe_planted(const PlantedAlignment& planted) {
  io::Report report;
  report.add("sequences", planted.alignment.depth());
  report.add("columns", planted.alignment.length());
  report.add("pairs", planted.contacts.size());
  report.add("digest", planted.alignment.digest().hex());
  return report;
}

}  // namespace

io::Command generate_command() {
  return io::make_command<GenerateJob>(
      {.name = "potts generate",
       .help = "Make an alignment with planted contacts",
       .parameters = [](GenerateJob& job) { return parameters_of(job); },
       .arguments = generate_arguments,
       .run =
           [](const comm::Context& context, const GenerateJob& job, const io::Observer& observer) {
             return describe_planted(generate_files(context, job, observer));
           }});
}

}  // namespace lockstep::potts
