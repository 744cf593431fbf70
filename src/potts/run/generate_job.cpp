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
  const io::OutputClaim alignment_claim(ranks, job.alignment, job.overwrite, log);
  std::optional<io::OutputClaim> contacts_claim;
  if (!job.contacts.empty()) {
    contacts_claim.emplace(ranks, job.contacts, job.overwrite, log);
  }
  PlantedAlignment planted = generate(context, job.planting);
  write_alignment(ranks, planted.alignment, job.alignment);
  if (contacts_claim) {
    write_contacts(ranks, planted.contacts, job.contacts);
  }
  planted.warnings = log.warnings();
  return planted;
}

}  // namespace lockstep::potts
