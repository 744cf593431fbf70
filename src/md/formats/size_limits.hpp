/// Reads an input file into memory, and refuses the file as soon as it is longer than its atoms can
/// need, because a small gzip file can unpack to any size. Only the root opens the file, once, so
/// the file may be a pipe. Every rank makes every call.
#pragma once

#include <cstddef>
#include <string>

#include "lockstep/comm/context.hpp"
#include "md/formats/input_text.hpp"

namespace lockstep::md {

/// Reads a system's file, and stores in `atoms` the atom count that the file states.
InputText read_system_text(const comm::Context& context, const std::string& path,
                           std::size_t& atoms);

/// Reads a file of coordinates for so many atoms. Of a run file, only the first bytes are read.
InputText read_coordinate_text(const comm::Context& context, const std::string& path,
                               std::size_t atoms);

}  // namespace lockstep::md
