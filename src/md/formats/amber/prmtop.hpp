/// The reader of Amber's prmtop files.
#pragma once

#include "lockstep/md/files.hpp"
#include "md/formats/contents.hpp"
#include "md/formats/input_text.hpp"

namespace lockstep::md {

/// `stated` names the options that are no mere defaults. If the system is periodic, the others take
/// the defaults of a periodic system.
SystemFile read_prmtop(const InputText& file, AmberOptions& options, const io::Names& stated,
                       const io::Log& log);

}  // namespace lockstep::md
