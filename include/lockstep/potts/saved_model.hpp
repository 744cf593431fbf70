/// A fitted model as its files hold it, with its focus sequence and residue numbers. Every rank
/// makes every call.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lockstep/potts/model.hpp"

namespace lockstep::potts {

/// Every rank holds the whole of each member but `model`.
struct SavedModel {
  Model model;
  /// The states of the focus sequence, or none if the file has no focus.
  std::vector<std::uint8_t> focus;
  /// The number of each column, by which mutants name it, or `Alignment::kNoResidue`.
  std::vector<std::int64_t> residues;
  /// Each column's position in the alignment's file, or none if that is not known.
  std::vector<std::int64_t> columns;
  /// The number of columns in that file, or 0 if it is not known.
  std::int64_t file_columns = 0;
  /// The gap's field in each column, or none if all are zero. Only plmc's models have them.
  std::vector<float> gap_fields;

  /// Returns a model with the focus and the numbers of the alignment that it was fitted to.
  static SavedModel of(Model model, const Alignment& alignment);
};

/// Reads plmc's binary model, a .raw, a file of `write_model`, or the run file of a fit that has
/// ended. `alphabet` names the states of a file that does not, and must agree with any other.
SavedModel load_model(const comm::Context& context, const std::string& path,
                      const std::optional<Alphabet>& alphabet = {});

}  // namespace lockstep::potts
