/// The readers of each format of model, for a caller who does not know the model's size. Every rank
/// makes every call.
#pragma once

#include <optional>
#include <string>

#include "lockstep/potts/saved_model.hpp"

namespace lockstep::potts {

/// The stored setting that gives the letters of the states, where their number does not tell.
inline constexpr const char* kStatesKey = "states";

/// Returns the alphabet of a model with q states: the one that its settings name, or else the one
/// asked for, or else protein or RNA. Throws an `InputError` if these disagree or none fits.
Alphabet alphabet_of_model(const std::string& path, std::uint64_t q, const StoredSettings& settings,
                           const std::optional<Alphabet>& asked);

/// Reads a .raw, whose rows of fields tell its size.
Model read_raw(const comm::Context& context, const std::string& path,
               const std::optional<Alphabet>& asked);

}  // namespace lockstep::potts
