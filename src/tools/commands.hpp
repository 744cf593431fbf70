/// The commands that serve all applications: `bench`, `check`, `info` and `traffic`.
#pragma once

#include "lockstep/io/command.hpp"

namespace lockstep::tools {

io::CommandGroup commands();

io::Command bench_command();
io::Command check_command();
io::Command info_command();
io::Command traffic_command();

}  // namespace lockstep::tools
