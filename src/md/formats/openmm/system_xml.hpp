/// The reader of OpenMM's System XML.
#pragma once

#include "md/formats/contents.hpp"
#include "md/formats/input_text.hpp"

namespace lockstep::md {

/// `globals` replace the defaults of the global parameters that the system has.
SystemFile read_system_xml(const InputText& text, const GlobalParameters& globals);

}  // namespace lockstep::md
