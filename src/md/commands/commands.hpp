/// The commands that begin with `lockstep md`.
#pragma once

#include "lockstep/io/command.hpp"

namespace lockstep::md {

io::Command energy_command();
io::Command minimize_command();
io::Command dynamics_command();

/// Dynamics that their user steps, call by call.
io::Steered steered_dynamics();

io::CommandGroup commands();

}  // namespace lockstep::md
