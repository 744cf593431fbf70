/// Guards a command's inputs from its outputs, and those from each other.
#pragma once

#include <string>
#include <vector>

#include "command.hpp"

namespace lockstep::app {

/// Throws an `InputError` if an output is also an input or another output, or is named as if it
/// were gzipped. Empty names don't count.
void check_apart(const Invocation& invocation, std::vector<std::string> inputs,
                 std::vector<std::string> outputs);

}  // namespace lockstep::app
