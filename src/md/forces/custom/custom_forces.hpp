/// The forces of typed expressions.
#pragma once

#include <memory>

#include "lockstep/expression/program.hpp"
#include "md/forces/force.hpp"

namespace lockstep::md {

/// Returns the names that a custom force's expression may use, with the variables in the order that
/// the kernels give them.
expression::Scope scope_of(const CustomForce& force, const System& system);

/// Compiles a force's energy and its derivatives. Throws an `InputError` for a mistake in the text.
expression::Program program_of(const CustomForce& force, const System& system);

std::unique_ptr<Force> make_custom_force(const ForceSetup& setup, const CustomForce& force);

}  // namespace lockstep::md
