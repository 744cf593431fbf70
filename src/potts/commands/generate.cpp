/// The command `lockstep potts generate`.
#include "lockstep/error.hpp"
#include "lockstep/potts/job.hpp"
#include "potts/commands/commands.hpp"
#include "potts/formats/arrays.hpp"

namespace lockstep::potts {
namespace {

std::vector<io::Argument> generate_arguments(GenerateJob& job) {
  return {{.name = "ALIGNMENT",
           .help = "The file to write, with one sequence on each line",
           .value = &job.alignment,
           .is_optional_output = true}};
}

io::Report describe_planted(const PlantedAlignment& planted) {
  io::Report report;
  report.add("sequences", planted.alignment.depth());
  report.add("columns", planted.alignment.length());
  report.add("pairs", planted.contacts.size());
  report.add("digest", planted.alignment.digest().hex());
  report.data["alignment"] = [alignment = planted.alignment] { return data_of(alignment); };
  report.data["contacts"] = [pairs = planted.contacts] { return data_of(pairs); };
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
             if (job.alignment.empty() && !observer.takes_data) {
               throw InputError("ALIGNMENT is required");
             }
             return describe_planted(generate_files(context, job, observer));
           }});
}

}  // namespace lockstep::potts
