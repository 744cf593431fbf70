/// Calls the library functions of the `md` commands, so that tests can compare their digests with
/// the program's.
#include "programs/library_calls.hpp"
#include "lockstep/error.hpp"
#include "lockstep/md/run.hpp"

namespace lockstep::test {

/// The words are COMMAND SYSTEM COORDINATES, followed by a run file and the steps to resume.
reduce::Digest call_md(const comm::Context& context, const Words& words) {
  const md::Job job{.inputs = {words.at(1), words.at(2)}};
  const auto resumed = [&](auto settings) {
    if (words.size() > 3) {
      settings.job.checkpoints = {.output = words[3], .resume = true};
      settings.steps = std::stoul(words.at(4));
    }
    return settings;
  };
  if (words[0] == "energy") {
    return md::single_point(context, {job.inputs}).digest;
  }
  if (words[0] == "minimize") {
    return md::minimize(context, resumed(md::MinimizeSettings{job})).digest;
  }
  if (words[0] == "run") {
    return md::run(context, resumed(md::RunSettings{job})).digest;
  }
  throw Error("no such case: " + words[0]);
}

}  // namespace lockstep::test
