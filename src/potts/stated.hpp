/// The settings that a model's file states, and that a fit which starts from it takes.
#pragma once

#include <string>

#include "lockstep/io/observer.hpp"
#include "lockstep/potts/fit.hpp"

namespace lockstep::potts {

/// The parameters that have another value than those of `usual`, which lists the same.
StatedSettings differences(const io::Parameters& parameters, const io::Parameters& usual);

/// Those of a fit's parameters that make its model what it is.
io::Parameters model_parameters(FitSettings& settings);
/// Those that choose its columns, its states and their numbers, in any format of the alignment.
io::Parameters model_parameters(ReadOptions& options);

/// A .raw's last line, in the form of CCMpred's metadata. Empty if there are no settings.
std::string metadata_line(const StatedSettings& settings);

/// How the alignment of a run or a model was read.
StatedSettings stated_reading(const io::RunFileReader& file);

bool is_hdf5(const comm::Communicator& ranks, const std::string& path);

/// Gives the stated values to the parameters that are left out, and says which it changed.
void take_stated(const StatedSettings& stated, const io::Parameters& parameters,
                 const std::string& path, const io::Log& log);

/// Of a .raw or an HDF5 model. Every rank makes the call.
StatedSettings stated_by_start(const comm::Context& context, const std::string& path);

}  // namespace lockstep::potts
