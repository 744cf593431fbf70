/// Reads parameters from a TOML input file.
#pragma once

#include "lockstep/io/parameters.hpp"

namespace lockstep::io {

/// Sets parameters from a TOML file, and returns the names of the parameters that were set. Keys
/// ignore letter case, and `_` stands for `-`. An unknown key is an error. Every rank makes the
/// call, but only the root reads the file.
Names read_toml(const comm::Communicator& ranks, const std::string& path,
                const Parameters& parameters);

/// Returns the parameter name with the smallest edit distance from `name`.
std::string nearest_name(const Parameters& parameters, std::string_view name);

}  // namespace lockstep::io
