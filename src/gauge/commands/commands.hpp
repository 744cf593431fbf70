/// The commands that begin with `lockstep gauge`.
#pragma once

#include "lockstep/io/command.hpp"

namespace lockstep::gauge {

io::CommandGroup commands();

}  // namespace lockstep::gauge
