/// Reads a saved model with its wild type, and sequences in that model's columns. Every rank makes
/// every call.
#pragma once

#include <string>

#include "lockstep/potts/model_jobs.hpp"

namespace lockstep::potts {

SavedModel open_model(const comm::Context& context, const ModelSource& source, const io::Log& log);

/// Reads an alignment that has the model's columns, or more. A wider one must be laid out as the
/// model's own alignment was, or its first sequence's residue numbers must lead to the model's.
LoadedAlignment read_in_model_columns(const comm::Context& context, const std::string& path,
                                      ReadOptions options, const SavedModel& saved,
                                      const io::Log& log);

}  // namespace lockstep::potts
