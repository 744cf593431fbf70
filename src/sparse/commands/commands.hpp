/// The commands that begin with `lockstep sparse`.
#pragma once

#include "lockstep/io/command.hpp"

namespace lockstep::sparse {

io::CommandGroup commands();

}  // namespace lockstep::sparse
