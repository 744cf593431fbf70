/// Multiple sequence alignments: reading, selecting from, and making them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lockstep/comm/context.hpp"
#include "lockstep/io/parameters.hpp"
#include "lockstep/reduce/digest.hpp"

namespace lockstep::potts {

enum class Alphabet : std::uint8_t { protein, rna };

/// The letter of each state. The gap is the last.
constexpr std::string_view letters(Alphabet alphabet) {
  return alphabet == Alphabet::protein ? "ARNDCQEGHILKMFPSTWYV-" : "ACGU-";
}

constexpr int state_count(Alphabet alphabet) { return static_cast<int>(letters(alphabet).size()); }

/// For parameters.
io::Words<Alphabet> alphabet_words();

/// Every rank holds all of it.
struct Alignment {
  static constexpr int kMostColumns = 1 << 14;
  static constexpr int kMostSequences = 1 << 24;

  Alphabet alphabet = Alphabet::protein;
  /// One sequence after another.
  std::vector<std::uint8_t> states;
  /// Each column's place in the file's alignment, from 1 and without insertions.
  std::vector<std::int64_t> columns;
  /// The number that results give each column: the focus sequence's residue, or else the place.
  std::vector<std::int64_t> residues;
  /// The sequence whose mutations are scored.
  int focus = 0;
  /// The file and the options that it was read with, for the record.
  std::string source;

  /// Of sequences with this many states each, numbered from 1.
  static Alignment of(Alphabet alphabet, int length, std::vector<std::uint8_t> states);

  [[nodiscard]] int length() const { return static_cast<int>(columns.size()); }
  [[nodiscard]] int depth() const {
    return columns.empty() ? 0 : static_cast<int>(states.size() / columns.size());
  }
  [[nodiscard]] std::span<const std::uint8_t> sequence(int n) const {
    return std::span(states).subspan(n * columns.size(), columns.size());
  }

  /// That sequence, in letters.
  [[nodiscard]] std::string text(int n) const;

  /// Of the states.
  [[nodiscard]] reduce::Digest digest() const;
};

enum class Format : std::uint8_t { automatic, psicov, fasta, a2m, a3m, stockholm };

struct ReadOptions {
  Format format = Format::automatic;
  /// Left out: RNA if there is a U and nearly all letters are A, C, G, U, T or N.
  std::optional<Alphabet> alphabet;
  /// A name, or a number from 1. Columns where that sequence has a gap are dropped. Empty: all
  /// columns stay, and the first sequence is the focus.
  std::string focus;
  /// Sequences, and then columns, with a larger share of gaps are dropped. The focus stays.
  double sequence_gaps = 1;
  double column_gaps = 1;
};

io::Parameters parameters_of(ReadOptions& options);

struct LoadedAlignment {
  Alignment alignment;
  /// What was dropped, and what had to be guessed.
  std::vector<std::string> notices;
  /// Before the focus and the filters dropped any.
  std::int64_t file_columns = 0;
};

/// Every rank reads the file, which may be gzipped.
LoadedAlignment read_alignment(const comm::Context& context, const std::string& path,
                               const ReadOptions& options = {});

/// One sequence on each line, as PSICOV and CCMpred read them.
void write_alignment(const comm::Communicator& ranks, const Alignment& alignment,
                     const std::string& path);

/// Two columns, by their numbers from 1. The first is the smaller.
using Pair = std::pair<std::int64_t, std::int64_t>;

/// Columns with their own preferences, of which some pairs vary together.
struct Planting {
  Alphabet alphabet = Alphabet::protein;
  int sequences = 500;
  int columns = 40;
  /// No column is in two. Up to half of the columns.
  int pairs = 10;
  /// How often a pair's second state is set by its first.
  double strength = 0.5;
  std::uint64_t seed = 1;
};

io::Parameters parameters_of(Planting& planting);

struct PlantedAlignment {
  Alignment alignment;
  std::vector<Pair> contacts;
};

PlantedAlignment generate(const comm::Context& context, const Planting& planting);

}  // namespace lockstep::potts
