/// Input files.
#pragma once

#include "lockstep/io/parameters.hpp"

namespace lockstep::io {

/// Sets parameters from a TOML file, which only the root reads, and returns their names. In keys,
/// letter case doesn't count and `_` is `-`. An unknown key is an error.
Names read_toml(const comm::Communicator& ranks, const std::string& path,
                const Parameters& parameters);

/// The name that is fewest edits from `name`.
std::string nearest_name(const Parameters& parameters, std::string_view name);

}  // namespace lockstep::io
