/// The reader of Amber's prmtop files.
#pragma once

#include "lockstep/md/files.hpp"
#include "md/formats/contents.hpp"
#include "md/formats/input_text.hpp"

namespace lockstep::md {

/// Explicit water and a box are refused unless the solvent model was chosen, and is no mere
/// default.
SystemFile read_prmtop(const InputText& file, const AmberOptions& options, bool is_solvent_chosen,
                       const io::Log& log);

}  // namespace lockstep::md
