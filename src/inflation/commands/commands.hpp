/// The commands that begin with `lockstep inflation`.
#pragma once

#include "lockstep/io/command.hpp"

namespace lockstep::inflation {

io::CommandGroup commands();

}  // namespace lockstep::inflation
