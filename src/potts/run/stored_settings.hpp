/// The settings that a model's file stores, and that a fit inherits when it starts from that model
/// or resumes.
#pragma once

#include <string>

#include "lockstep/io/observer.hpp"
#include "lockstep/potts/fit.hpp"

namespace lockstep::potts {

/// Returns the parameters whose values differ from those in `defaults`, which lists the same
/// parameters.
StoredSettings non_default_settings(const io::Parameters& parameters,
                                    const io::Parameters& defaults);

/// Returns the parameters of a fit that determine its model.
io::Parameters model_parameters(FitSettings& settings);
/// Returns the parameters that determine a model's columns, states and numbering, whatever the
/// alignment's format.
io::Parameters model_parameters(ReadOptions& options);

/// Returns the options with which the alignment of a run or a model was read.
StoredSettings stored_read_options(const io::RunFileReader& file);

/// Gives the stored values to the parameters that were left out, and logs which ones changed.
void inherit_stored(const StoredSettings& stored, const io::Parameters& parameters,
                    const std::string& path, const io::Log& log);

/// Returns the settings that a model's file stores. Every rank makes the call.
StoredSettings stored_model_settings(const comm::Context& context, const std::string& path);

}  // namespace lockstep::potts
