/// The commands that begin with `lockstep potts`.
#pragma once

#include "lockstep/io/command.hpp"

namespace lockstep::potts {

io::Command fit_command();
io::Command score_command();
io::Command sample_command();
io::Command generate_command();

io::CommandGroup commands();

}  // namespace lockstep::potts
