/// What the md commands share.
#pragma once

#include "lockstep/md/run.hpp"
#include "tools/old_command.hpp"

namespace lockstep::app {

std::vector<Argument> md_arguments(md::Inputs& inputs);

/// The system's size, and `terms` and `total`. Terms have the names of OpenMM's forces.
Report describe_energy(const md::System& system, const md::Energy& energy);

}  // namespace lockstep::app
