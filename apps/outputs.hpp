/// Guards a command's inputs from its outputs, and those from each other.
#pragma once

#include <string>
#include <vector>

#include "command.hpp"
#include "lockstep/io/long_run.hpp"

namespace lockstep::app {

/// Throws an `InputError` if an output is also an input or another output, or is named as if it
/// were gzipped. Empty names don't count.
void check_apart(const Invocation& invocation, std::vector<std::string> inputs,
                 std::vector<std::string> outputs);

/// The same for a long run, whose run file and the generation before it are outputs too. It also
/// tells the run which parameters are unset.
void prepare_run(const Invocation& invocation, io::CheckpointSettings& run,
                 const std::vector<std::string>& inputs, std::vector<std::string> outputs = {});

}  // namespace lockstep::app
