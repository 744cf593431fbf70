/// A Potts model's fields and couplings, its contact scores and mutation effects, and its files.
/// Every rank makes every call.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "lockstep/io/run_file.hpp"
#include "lockstep/potts/alignment.hpp"

namespace lockstep::potts {

/// The settings that a model's file records, as text under the parameters' names.
using StoredSettings = std::map<std::string, std::string>;

/// Fields v and couplings J. A sequence's log-probability is sum_i v_i(x_i) + sum_{i<j} J_ij(x_i,
/// x_j), up to a constant. Each rank holds the columns i from `begin` to `end`, in host memory.
struct Model {
  Alphabet alphabet = Alphabet::protein;
  int length = 0;
  int begin = 0;
  int end = 0;
  /// The fields v_i(a) for each i and each state but the gap, whose field is zero.
  std::vector<float> fields;
  /// The couplings J_ij(a, b) for each i, each j > i, a and b, with b fastest.
  std::vector<float> couplings;
  /// The settings of the model's fit that are not defaults, which `write_raw` records.
  StoredSettings settings;
  /// Whether the gap is no state. Its couplings are then zero, and no sequence is drawn with one.
  bool ignores_gaps = false;

  /// Returns this rank's part of a model whose fields and couplings are zero.
  static Model zero(const comm::Context& context, Alphabet alphabet, int length);

  /// Returns whether this rank holds the column.
  [[nodiscard]] bool contains(int column) const { return begin <= column && column < end; }

  /// Returns the number of pairs i < j with i below `column`.
  [[nodiscard]] std::int64_t pairs_before(std::int64_t column) const {
    return column * (2 * std::int64_t{length} - column - 1) / 2;
  }
  /// Returns where the matrix J_ij begins in `couplings`.
  [[nodiscard]] std::int64_t pair_offset(int i, int j) const {
    const std::int64_t q = state_count(alphabet);
    return (pairs_before(i) - pairs_before(begin) + j - i - 1) * q * q;
  }

  [[nodiscard]] reduce::Digest digest(const comm::Context& context) const;
  /// Writes the arrays "fields" and "couplings".
  void write(io::RunFileWriter& file) const;
  /// Reads this rank's part of the arrays that `write` stores.
  static Model read(const comm::Context& context, const io::RunFileReader& file, Alphabet alphabet,
                    int length);
};

/// Contact scores, as a symmetric L x L matrix with a zero diagonal. Every rank holds the whole
/// matrix.
struct Scores {
  int length = 0;
  std::vector<double> values;

  [[nodiscard]] double operator()(int i, int j) const {
    return values[static_cast<std::size_t>(i) * length + j];
  }
};

struct ScoreOptions {
  /// Whether to leave out the average product correction, which subtracts the average product and
  /// then the smallest score.
  io::Setting<bool> uncorrected;
  /// Whether to map the scores onto [0, 1].
  io::Setting<bool> rescaled;
};

/// Returns CCMpred's contact scores: the Frobenius norm of each J_ij, less its mean and without the
/// gap's row and column, with the average product correction. The mean includes the gap's
/// couplings, unless the model ignores gaps.
Scores score(const comm::Context& context, const Model& model, const ScoreOptions& options = {});

/// Returns, for each column and each state with the gap, the change in the log-probability of
/// `sequence` when that state is substituted there. If the model ignores gaps, a change to or from
/// a gap is NaN.
std::vector<double> mutation_effects(const comm::Context& context, const Model& model,
                                     std::span<const std::uint8_t> sequence);

/// Writes the scores as CCMpred's .mat, or with commas if the file is named .csv.
void write_scores(const comm::Context& context, const Scores& scores, const std::string& path);
/// Writes a model as CCMpred's .raw.
void write_raw(const comm::Context& context, const Model& model, const std::string& path);
/// Reads a .raw, and throws an `InputError` that names the line unless the model has this alphabet
/// and length.
Model read_raw(const comm::Context& context, const std::string& path, Alphabet alphabet,
               int length);

/// Reads a model of this alphabet and length from a .raw, plmc's binary model, a file of
/// `write_model`, or the run file of a fit that has ended.
Model read_model(const comm::Context& context, const std::string& path, Alphabet alphabet,
                 int length);

/// Returns whether a file is empty or has the layout of CCMpred's .mat.
bool holds_scores(const comm::Communicator& ranks, const std::string& path);
/// Returns whether a file is empty or has the layout of CCMpred's .raw.
bool holds_raw(const comm::Communicator& ranks, const std::string& path);

/// Writes plmc's couplings file, with plmc's own scores: the Frobenius norm of the whole of each
/// J_ij, less the average product over the pairs.
void write_plmc_couplings(const comm::Context& context, const Model& model,
                          const Alignment& alignment, const std::string& path);

/// Writes a table of the effect of every single substitution in the focus sequence.
void write_mutations(const comm::Context& context, const Model& model, const Alignment& alignment,
                     const std::string& path);

}  // namespace lockstep::potts
