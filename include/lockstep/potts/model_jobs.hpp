/// The commands `lockstep potts score` and `lockstep potts sample`, as functions from files to
/// files. Every rank makes every call, and gets the whole result.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lockstep/potts/energy.hpp"

namespace lockstep::potts {

/// A saved model, and what its file may not say.
struct ModelSource {
  std::string path;
  /// The states of a .raw, or of arrays, that don't name theirs.
  std::optional<Alphabet> alphabet;
  /// An alignment whose first sequence replaces the model's focus. A model without a focus also
  /// takes its residue numbers from there.
  std::string wild_type;
  /// The name or the number of that sequence, if it is not the first.
  std::string focus;
};

io::Parameters parameters_of(ModelSource& source);

/// All the options of `lockstep potts score`. With neither `sequences` nor `mutants`, it scores
/// every single substitution in the focus sequence.
struct ScoreJob {
  ModelSource model;
  std::string sequences;  ///< An alignment, whose sequences' energies are wanted.
  io::Setting<Format> format = io::Default(Format::automatic);  ///< That alignment's.
  /// If that alignment is a table, the title of its column of sequences, or empty to detect it.
  std::string sequence_column;
  std::string mutants;  ///< A table with a mutant, such as A24G or A24G:L25P, in each row.
  /// The title of the table's column of mutants. If this is empty, the column is detected.
  std::string mutant_column;
  io::Setting<double>
      offset;          ///< The whole number that turns the table's positions into the model's.
  std::string output;  ///< The file for the table of results, or empty for none.
  bool overwrite = false;
};

/// Returns a parameter for each option but `model.path`, which is an argument.
io::Parameters parameters_of(ScoreJob& job);

struct ScoreResult {
  Alphabet alphabet;
  int length = 0;
  bool has_mutants = false;  ///< Whether the rows are mutants, and not sequences.
  /// The energy of the focus sequence, or NaN if the model has none.
  double focus_energy = 0;
  /// Each row's name or mutant, its energy, and that less the focus's. A mutant that the model
  /// cannot score has NaN.
  std::vector<std::string> names;
  std::vector<double> energies;
  std::vector<double> changes;
  /// For each mutant with a single substitution, its residue number and its new state, and -1 twice
  /// for any other.
  std::vector<Pair> singles;
  std::uint64_t unscored = 0;
  reduce::Digest digest;  ///< A hash of the sequences' energies, or of the mutants' changes.
  std::vector<std::string> warnings;
};

/// Throws an `InputError` that names the line of a mutant whose wild type is not the focus's.
ScoreResult score(const comm::Context& context, const ScoreJob& job,
                  const io::Observer& observer = {});

/// All the options of `lockstep potts sample`.
struct SampleJob {
  ModelSource model;
  SampleSettings settings;
  /// The file for the sequences, or empty for none. It is a table if named .csv or .tsv, PSICOV if
  /// named .aln, and otherwise FASTA.
  std::string output;
  bool overwrite = false;
};

/// Returns a parameter for each option but `model.path`, which is an argument.
io::Parameters parameters_of(SampleJob& job);

struct SampleResult : Samples {
  double focus_energy = 0;  ///< It is NaN if the model has no focus.
  reduce::Digest digest;    ///< A hash of the sequences and their energies.
  std::vector<std::string> warnings;
};

SampleResult sample(const comm::Context& context, const SampleJob& job,
                    const io::Observer& observer = {});

}  // namespace lockstep::potts
