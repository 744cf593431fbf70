/// A fit's run file, and the HDF5 model file, which holds a subset of it.
///
/// Every run file holds the settings and the objectives so far, and at the start of a fit nothing
/// else. Later it also holds the minimiser's state, and at the end the results. Once the fit has
/// converged, its status takes the place of the minimiser's state.
#pragma once

#include "lockstep/potts/contacts.hpp"
#include "lockstep/potts/fit.hpp"
#include "lockstep/potts/saved_model.hpp"

namespace lockstep::potts {

inline constexpr const char* kPottsApplication = "potts";

/// Returns whether a file begins as HDF5 does. Every rank makes the call.
bool is_hdf5(const comm::Communicator& ranks, const std::string& path);

/// Writes the settings, the alignment's fingerprint, and the objectives so far.
void write_progress(io::RunFileWriter& file, const Alignment& alignment, const FitResult& result);
/// Writes the model, the scores, the columns' numbers and the digest.
void write_results(const comm::Communicator& ranks, io::RunFileWriter& file,
                   const Alignment& alignment, const FitResult& result);
/// Writes the known contacts and the best predictions, for the picture.
void write_contact_map(const comm::Communicator& ranks, io::RunFileWriter& file,
                       const ContactMap& map);

void write_status(io::RunFileWriter& file, const optimize::Status& status);
bool has_status(const io::RunFileReader& file);
/// Reads how a fit ended. `objectives` are those that the file holds.
optimize::Status read_status(const io::RunFileReader& file, const std::vector<double>& objectives);

/// Throws an `InputError` unless the file holds a model of this alphabet and length.
Model read_model(const comm::Context& context, const io::RunFileReader& file, Alphabet alphabet,
                 int length);

/// Reads a model of any size, with its focus and its numbers.
SavedModel read_saved_model(const comm::Context& context, const io::RunFileReader& file);

/// Throws an `InputError` unless the file belongs to a fit of an alignment with the same states.
void require_same_alignment(const io::RunFileReader& file, const Alignment& alignment);

/// Reads a real attribute, and throws a `DamagedFile` if it has another type.
double read_real(const io::RunFileReader& file, const std::string& name);

}  // namespace lockstep::potts
