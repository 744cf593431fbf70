#include "outputs.hpp"

#include <algorithm>
#include <filesystem>

#include "lockstep/error.hpp"

namespace lockstep::app {
void check_apart(const Invocation& invocation, std::vector<std::string> inputs,
                 std::vector<std::string> outputs) {
  io::check_apart(invocation.context->ranks(), inputs, outputs);
}

void prepare_run(const Invocation& invocation, io::CheckpointSettings& run,
                 const std::vector<std::string>& inputs, std::vector<std::string> outputs) {
  run.unset = invocation.unset;
  outputs.push_back(run.output);
  check_apart(invocation, inputs, outputs);
  // One at a time, since a kill while the generations rotate leaves them as links to one file.
  if (!run.output.empty()) {
    outputs.back() = io::previous_path(run.output);
    check_apart(invocation, inputs, outputs);
  }
}

}  // namespace lockstep::app
