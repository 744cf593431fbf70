/// The last line of a .raw, which records the fit's settings as JSON in the form of CCMpred's
/// metadata.
#pragma once

#include <string>

#include "lockstep/potts/model.hpp"

namespace lockstep::potts {

/// Returns the line, or nothing if there are no settings to record.
std::string metadata_line(const StoredSettings& settings);

/// Returns the settings that a .raw records, if any. Every rank makes the call.
StoredSettings read_metadata(const comm::Communicator& ranks, const std::string& path);

}  // namespace lockstep::potts
