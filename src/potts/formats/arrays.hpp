/// Alignments and models as data in memory.
#pragma once

#include <memory>

#include "lockstep/io/data.hpp"
#include "lockstep/potts/saved_model.hpp"

namespace lockstep::potts {

/// An alignment is the "text" that its file would hold.
inline constexpr const char* kAlignmentKind = "alignment";
/// A model has the arrays "fields" and "couplings" of a run file, and its settings as texts.
/// A fit's also has the arrays "residues" and "columns", and the texts "states", "focus sequence"
/// and "file columns".
inline constexpr const char* kModelKind = "potts model";

/// A table of mutants is the "text" that its file would hold.
inline constexpr const char* kMutantsKind = "mutants";

/// Returns an alignment as data.
io::Data data_of(const Alignment& alignment);
/// Returns this rank's part of an alignment's model as data, which share the model's memory.
io::Data data_of(const std::shared_ptr<const Model>& model, const Alignment& alignment);
/// Returns pairs as an array with a row for each.
io::Data data_of(std::span<const Pair> pairs);
/// Returns the numbers of one pair after another.
std::vector<std::int64_t> flattened(std::span<const Pair> pairs);

/// Copies a model of any size, as `model_of` does, with its focus and its numbers if it has them.
SavedModel saved_model_of(const comm::Context& context, const io::Data& data,
                          const std::string& subject, const std::optional<Alphabet>& asked);

/// Copies this rank's part of a model. Throws an `InputError` that begins with `subject` unless the
/// arrays have this alphabet and length, and finite values. Every rank makes the call.
Model model_of(const comm::Context& context, const io::Data& data, const std::string& subject,
               Alphabet alphabet, int length);

}  // namespace lockstep::potts
