/// Writes a synthetic alignment and its planted contacts to files.
#include <optional>

#include "lockstep/io/output.hpp"
#include "lockstep/potts/job.hpp"

namespace lockstep::potts {

PlantedAlignment generate_files(const comm::Context& context, const GenerateJob& job,
                                const io::Observer& observer) {
  const comm::Communicator& ranks = context.ranks();
  const io::Log log(observer);
  io::check_apart(ranks, {}, {job.alignment, job.contacts});
  const auto claim = [&](const std::string& path) {
    return path.empty() ? std::nullopt
                        : std::optional(io::OutputClaim(ranks, path, job.overwrite, log));
  };
  const std::optional<io::OutputClaim> alignment_claim = claim(job.alignment);
  const std::optional<io::OutputClaim> contacts_claim = claim(job.contacts);
  PlantedAlignment planted = generate(context, job.planting);
  if (alignment_claim) {
    write_alignment(ranks, planted.alignment, job.alignment);
  }
  if (contacts_claim) {
    write_contacts(ranks, planted.contacts, job.contacts);
  }
  planted.warnings = log.warnings();
  return planted;
}

}  // namespace lockstep::potts
