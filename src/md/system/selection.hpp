/// Selections of atoms, as `--restrain` takes them.
#pragma once

#include <string>
#include <vector>

#include "lockstep/md/system.hpp"

namespace lockstep::md {

/// Marks the atoms that a selection names: "all", "heavy", or atoms and ranges such as "0-21,40".
/// Throws an `InputError` for any other text.
std::vector<bool> select_atoms(const std::string& selection, const System& system);

}  // namespace lockstep::md
