/// The reader of OpenMM's State XML. The writer is the public `write_state`.
#pragma once

#include "lockstep/md/system.hpp"
#include "md/formats/input_text.hpp"

namespace lockstep::md {

State read_state_xml(const InputText& file);

}  // namespace lockstep::md
