/// OpenMM's global parameters, and their text form in `--global-parameters`.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace lockstep::md {

using GlobalParameters = std::map<std::string, double>;

/// OpenMM keeps a barostat's settings among the global parameters, so a State may change them.
inline constexpr const char* kBarostatPressure = "MonteCarloPressure";
inline constexpr const char* kBarostatTemperature = "MonteCarloTemperature";

/// Tells whether a name is valid both in an expression and as an attribute of a State XML.
bool is_global_name(std::string_view name);

/// Parses a text such as "k=100,x0=2", or "none". Throws an `InputError` for any other text.
GlobalParameters parse_global_parameters(std::string_view text);
/// Returns the text that `parse_global_parameters` reads.
std::string text_of(const GlobalParameters& globals);

}  // namespace lockstep::md
