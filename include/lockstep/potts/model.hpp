/// A fitted Potts model, and what follows from it. Every rank makes every call.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "lockstep/io/run_file.hpp"
#include "lockstep/potts/alignment.hpp"

namespace lockstep::potts {

/// Parameters' values as text, by their names.
using StatedSettings = std::map<std::string, std::string>;

/// A sequence's log-probability is sum_i v_i(x_i) + sum_{i<j} J_ij(x_i, x_j), up to a constant.
/// Each rank holds the columns i from `begin` to `end`, in host memory.
struct Model {
  Alphabet alphabet = Alphabet::protein;
  int length = 0;
  int begin = 0;
  int end = 0;
  /// v_i(a) for each i and each state but the gap, whose field is zero.
  std::vector<float> fields;
  /// J_ij(a, b) for each i, each j > i, a and b, with b fastest.
  std::vector<float> couplings;
  /// The settings of its fit that aren't the defaults, for a .raw to state.
  StatedSettings settings;

  /// This rank's part of a model of zeros.
  static Model zero(const comm::Context& context, Alphabet alphabet, int length);

  [[nodiscard]] bool holds(int column) const { return begin <= column && column < end; }

  /// How many pairs i < j there are with i under `column`.
  [[nodiscard]] std::int64_t pairs_before(std::int64_t column) const {
    return column * (2 * std::int64_t{length} - column - 1) / 2;
  }
  /// Where J_ij begins in `couplings`.
  [[nodiscard]] std::int64_t place(int i, int j) const {
    const std::int64_t q = state_count(alphabet);
    return (pairs_before(i) - pairs_before(begin) + j - i - 1) * q * q;
  }

  [[nodiscard]] reduce::Digest digest(const comm::Context& context) const;
  /// As the arrays "fields" and "couplings".
  void write(io::RunFileWriter& file) const;
  static Model read(const comm::Context& context, const io::RunFileReader& file, Alphabet alphabet,
                    int length);
};

/// A symmetric matrix with a zero diagonal, whole on every rank.
struct Scores {
  int length = 0;
  std::vector<double> values;

  [[nodiscard]] double operator()(int i, int j) const {
    return values[static_cast<std::size_t>(i) * length + j];
  }
};

struct ScoreOptions {
  /// Unless this is set, the average product is subtracted, and then the smallest score.
  io::Setting<bool> uncorrected;
  /// Maps the scores onto [0, 1].
  io::Setting<bool> rescaled;
};

/// CCMpred's contact scores: the Frobenius norm of each centred J_ij, without its gaps.
Scores score(const comm::Context& context, const Model& model, const ScoreOptions& options = {});

/// For each column and each state, the gap included, how much the log-probability of `sequence`
/// changes when that state is put there.
std::vector<double> mutation_effects(const comm::Context& context, const Model& model,
                                     std::span<const std::uint8_t> sequence);

/// CCMpred's formats. Scores that are named .csv have commas.
void write_scores(const comm::Context& context, const Scores& scores, const std::string& path);
void write_raw(const comm::Context& context, const Model& model, const std::string& path);
Model read_raw(const comm::Context& context, const std::string& path, Alphabet alphabet,
               int length);

/// From a .raw, a file of `write_model`, or the run file of a fit that has ended.
Model read_model(const comm::Context& context, const std::string& path, Alphabet alphabet,
                 int length);

/// Whether a file is empty, or is laid out as CCMpred's .mat or its .raw.
bool holds_scores(const comm::Communicator& ranks, const std::string& path);
bool holds_raw(const comm::Communicator& ranks, const std::string& path);

/// A table of every substitution of the focus sequence's residues.
void write_mutations(const comm::Context& context, const Model& model, const Alignment& alignment,
                     const std::string& path);

}  // namespace lockstep::potts
