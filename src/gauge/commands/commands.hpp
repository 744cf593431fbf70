/// The commands that begin with `lockstep gauge`.
#pragma once

#include "lockstep/io/command.hpp"

namespace lockstep::gauge {

io::Command run_command();
io::Command measure_command();
io::Command flow_command();
io::Command loops_command();
io::Command correlators_command();
io::Command convert_command();

/// A chain that its user updates and measures, call by call.
io::Steered steered_field();

/// All of them, in the order of `--help`.
io::CommandGroup commands();

}  // namespace lockstep::gauge
