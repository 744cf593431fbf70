/// The reader of Amber's inpcrd and ASCII restart files.
#pragma once

#include <string_view>

#include "md/formats/contents.hpp"
#include "md/formats/input_text.hpp"

namespace lockstep::md {

/// Tells whether a line holds a whole number, followed at most by a time and a replica's
/// temperature.
bool is_inpcrd_count_line(std::string_view line);

/// Reads the positions, and the velocities, the time and the box if the file has them.
CoordinateFile read_inpcrd(const InputText& file);

}  // namespace lockstep::md
