/// Alignments and models as data in memory.
#pragma once

#include <memory>

#include "lockstep/io/data.hpp"
#include "lockstep/potts/model.hpp"

namespace lockstep::potts {

/// An alignment is the "text" that its file would hold.
inline constexpr const char* kAlignmentKind = "alignment";
/// A model has the arrays "fields" and "couplings" of a run file, and its settings as texts.
inline constexpr const char* kModelKind = "potts model";

/// Returns this rank's part of a model as data, which share its memory.
io::Data data_of(const std::shared_ptr<const Model>& model);

/// Copies this rank's part of a model. Throws an `InputError` that begins with `subject` unless the
/// arrays have this alphabet and length, and finite values. Every rank makes the call.
Model model_of(const comm::Context& context, const io::Data& data, const std::string& subject,
               Alphabet alphabet, int length);

}  // namespace lockstep::potts
