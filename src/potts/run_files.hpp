/// A fit's run file, and the HDF5 model that is a part of it.
///
/// Every run file has the settings and the objectives so far. At the start of a fit that is all.
/// Later it has the minimiser's state. At the end it has the results too, and once the fit has
/// converged, it has its status in the place of the minimiser's state.
#pragma once

#include "lockstep/potts/fit.hpp"

namespace lockstep::potts {

inline constexpr const char* kPottsApplication = "potts";

void write_progress(io::RunFileWriter& file, const Alignment& alignment, const FitResult& result);
void write_results(const comm::Communicator& ranks, io::RunFileWriter& file,
                   const Alignment& alignment, const FitResult& result);

void write_status(io::RunFileWriter& file, const optimize::Status& status);
bool has_status(const io::RunFileReader& file);
/// With the objectives that the file holds.
optimize::Status read_status(const io::RunFileReader& file, const std::vector<double>& objectives);

bool has_model(const io::RunFileReader& file);
Model read_model(const comm::Context& context, const io::RunFileReader& file, Alphabet alphabet,
                 int length);

/// Throws an `InputError` unless the file is of a fit of these states.
void require_same_alignment(const io::RunFileReader& file, const Alignment& alignment);

/// Throws a `DamagedFile` if the attribute is anything else.
double read_real(const io::RunFileReader& file, const std::string& name);

}  // namespace lockstep::potts
