/// Calls the Potts library as the commands do, so that the command-line tests can compare digests.
#include "programs/library_calls.hpp"
#include "lockstep/error.hpp"
#include "lockstep/potts/job.hpp"

namespace lockstep::test {

/// The cases are "generate", "fit FILE", "fit-in-memory FILE", "resume FILE RUN" and "start FILE
/// MODEL".
reduce::Digest call_potts(const comm::Context& context, const Words& words) {
  const std::string& name = words.at(0);
  if (name == "generate") {
    return potts::generate(context, {}).alignment.digest();
  }
  if (name == "fit-in-memory") {
    return fit(context, potts::read_alignment(context, words.at(1)).alignment, {}).digest;
  }
  potts::FitJob job{.alignment = words.at(1)};
  if (name == "resume") {
    job.settings = {.iterations = 250, .checkpoints = {.output = words.at(2), .resume = true}};
  } else if (name == "start") {
    job.settings.start = words.at(2);
  } else if (name != "fit") {
    throw Error("no such case: " + name);
  }
  return fit(context, job).digest;
}

}  // namespace lockstep::test
