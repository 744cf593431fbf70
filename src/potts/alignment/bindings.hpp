/// The bindings of the options for alignments that several commands have.
#pragma once

#include <optional>
#include <string>

#include "lockstep/potts/alignment.hpp"

namespace lockstep::potts {

/// Sets the type that `--help` shows for a value.
io::Binding with_type(const char* type, io::Binding binding);

io::Binding alphabet_binding(Alphabet& alphabet);
/// The text "auto" leaves the alphabet empty.
io::Binding alphabet_binding(std::optional<Alphabet>& alphabet);
io::Binding format_binding(io::Setting<Format>& format);
io::Binding focus_binding(std::string& focus);

}  // namespace lockstep::potts
