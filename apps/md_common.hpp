/// What the md commands share.
#pragma once

#include "command.hpp"
#include "lockstep/md/run.hpp"

namespace lockstep::app {

std::vector<Argument> md_arguments(md::Inputs& inputs);

/// Notes which of the inputs' parameters were given, and guards their files from the outputs.
void prepare(const Invocation& invocation, md::Inputs& inputs,
             const std::vector<std::string>& outputs);
/// The same for a job, and its own outputs.
void prepare(const Invocation& invocation, md::Job& job, std::vector<std::string> more_outputs);

/// The system's size, and `terms` and `total`. Terms have the names of OpenMM's forces.
Report describe_energy(const md::System& system, const md::Energy& energy);

}  // namespace lockstep::app
