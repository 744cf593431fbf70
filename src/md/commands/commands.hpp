/// The commands that begin with `lockstep md`.
#pragma once

#include "lockstep/io/command.hpp"

namespace lockstep::md {

io::CommandGroup commands();

}  // namespace lockstep::md
