/// The commands that begin with `lockstep potts`.
#pragma once

#include "lockstep/io/command.hpp"

namespace lockstep::potts {

io::CommandGroup commands();

}  // namespace lockstep::potts
