/// The library call behind each gauge command.
#include "programs/library_calls.hpp"
#include "lockstep/gauge/convert.hpp"
#include "lockstep/gauge/ensemble.hpp"
#include "lockstep/gauge/measure.hpp"
#include "lockstep/gauge/run.hpp"

namespace lockstep::test {

/// The words are a command, a run file to resume or "-", and the command's files. A run's file is
/// its start.
reduce::Digest call_gauge(const comm::Context& context, const Words& words) {
  const std::string& command = words.at(0);
  const bool resumes = words.at(1) != "-";
  const io::CheckpointSettings checkpoints{.output = resumes ? words[1] : "", .resume = resumes};
  const Words files(words.begin() + 2, words.end());
  if (command == "run") {
    gauge::RunSettings settings{.checkpoints = checkpoints};
    if (!files.empty()) {
      settings.start = files[0];
    }
    return gauge::run(context, settings).digest;
  }
  if (command == "measure") {
    return gauge::measure_file(context, {.path = files.at(0)}).digest;
  }
  if (command == "convert") {
    return gauge::convert(context, {.from = files.at(0), .to = files.at(1)}).digest;
  }
  gauge::EnsembleSettings settings{.paths = files, .checkpoints = checkpoints};
  if (command == "flow") {
    settings.flow.emplace();
    return gauge::measure_files(context, settings).flow.value_or(gauge::FlowResult{}).digest;
  }
  settings.loops.emplace();
  return gauge::measure_files(context, settings).loops.value_or(gauge::LoopResult{}).digest;
}

}  // namespace lockstep::test
