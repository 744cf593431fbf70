/// The library calls that the command-line tests compare with the inflation commands.
#include <string>

#include "lockstep/error.hpp"
#include "lockstep/inflation/ensemble.hpp"
#include "lockstep/inflation/passage.hpp"
#include "programs/library_calls.hpp"

namespace lockstep::test {

/// The words are the command, and then optionally a run file to resume and a count to reach.
reduce::Digest call_inflation(const comm::Context& context, const Words& words) {
  inflation::Sampling sampling;
  if (words.size() > 1) {
    sampling.checkpoints = {.output = words.at(1), .resume = true};
    sampling.count = std::stoull(words.at(2));
  }
  if (words.at(0) == "run") {
    const inflation::QuarticSettings settings{.ensemble = {.sampling = sampling}};
    return run(context, settings).digest;
  }
  if (words.at(0) == "passage") {
    const inflation::PassageProblem problem{.passage = {.sampling = sampling}};
    return passage(context, problem).digest;
  }
  throw Error("no such case: " + words.at(0));
}

}  // namespace lockstep::test
