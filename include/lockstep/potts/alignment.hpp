/// Multiple sequence alignments: reading, selecting from, and making them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lockstep/comm/context.hpp"
#include "lockstep/io/observer.hpp"
#include "lockstep/io/parameters.hpp"
#include "lockstep/reduce/digest.hpp"

namespace lockstep::potts {

enum class Alphabet : std::uint8_t { protein, rna, dna };

/// The letter of each state. The gap is the last.
constexpr std::string_view letters(Alphabet alphabet) {
  if (alphabet == Alphabet::protein) {
    return "ARNDCQEGHILKMFPSTWYV-";
  }
  return alphabet == Alphabet::rna ? "ACGU-" : "ACGT-";
}

constexpr int state_count(Alphabet alphabet) { return static_cast<int>(letters(alphabet).size()); }

/// For parameters, in the order of the enumerators.
io::Words<Alphabet> alphabet_words();

enum class Format : std::uint8_t { automatic, psicov, fasta, a2m, a3m, stockholm, table };

/// What a position's number counts: the file's columns, or the focus sequence's residues.
enum class Numbering : std::uint8_t { column, residue };

io::Words<Numbering> numbering_words();
std::string to_string(Numbering numbering);

/// Two positions, by their numbers. The first is the smaller.
using Pair = std::pair<std::int64_t, std::int64_t>;

struct ReadOptions {
  io::Setting<Format> format = io::Default(Format::automatic);
  /// Left out: DNA or RNA if nearly all letters are nucleotides, and otherwise protein.
  std::optional<Alphabet> alphabet;
  /// A name, or a number from 1. Columns where that sequence has a gap are dropped. Empty: all
  /// columns stay, and the first sequence is the focus.
  std::string focus;
  /// Sequences, and then columns, with a larger share of gaps are dropped. The focus stays.
  io::Setting<double> sequence_gaps = io::Default(1.0);
  io::Setting<double> column_gaps = io::Default(1.0);
  /// Left out: by residue if the focus is named, has a range such as "/8-166", or has insertions.
  std::optional<Numbering> numbering;
  /// The number of the focus's first residue. Left out: as its range says, or 1.
  io::Setting<std::optional<std::uint64_t>> first_residue;
  /// The title of a table's column of sequences. Empty: it is found from the titles and the cells.
  std::string sequence_column;
  /// Keeps as columns a closing stop, Stockholm's insertions, and lower case that may be either. A
  /// file is then a table only if `format` says so.
  io::Setting<bool> verbatim;
};

io::Parameters parameters_of(ReadOptions& options);

/// Every rank holds all of it.
struct Alignment {
  static constexpr int kMaxColumns = 1 << 14;
  static constexpr int kMaxSequences = 1 << 24;
  /// The number of a column in which the focus has no residue.
  static constexpr std::int64_t kNoResidue = -1;

  Alphabet alphabet = Alphabet::protein;
  /// One sequence after another.
  std::vector<std::uint8_t> states;
  /// Each column's place in the file's alignment, from 1 and without insertions.
  std::vector<std::int64_t> columns;
  /// The number that results give each column: the focus sequence's residue, or else the place.
  /// Residue numbers fall along a reverse strand.
  std::vector<std::int64_t> residues;
  /// The sequence whose mutations are scored.
  int focus = 0;
  /// Its name, if it has one.
  std::string focus_name;
  Numbering numbering = Numbering::column;
  /// Why the focus's residues can't be numbered, if the file's numbers contradict it. Tables of
  /// results are then refused.
  std::string numbering_fault;
  /// The file, if there was one, and the options that it was read with.
  std::string path;
  ReadOptions reading;
  /// Both in one line, for the record.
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

struct LoadedAlignment {
  Alignment alignment;
  /// What was taken, and what was dropped.
  std::vector<std::string> notices;
  std::vector<std::string> warnings;
  /// Before the focus and the filters dropped any.
  std::int64_t file_columns = 0;
  /// The lowest and the highest number among the focus's residues, with its insertions. Empty if
  /// the alignment's `residues` are not those.
  std::optional<Pair> residue_range;
};

/// Every rank reads the file, which may be gzipped.
LoadedAlignment read_alignment(const comm::Context& context, const std::string& path,
                               const ReadOptions& options = {});

/// One sequence on each line, as PSICOV and CCMpred read them.
void write_alignment(const comm::Communicator& ranks, const Alignment& alignment,
                     const std::string& path);

/// Columns with their own preferences, of which some pairs vary together.
struct Planting {
  Alphabet alphabet = Alphabet::protein;
  int sequences = 500;
  int columns = 40;
  /// No column is in two, so they are up to half of the columns, as is the default.
  io::Setting<int> pairs = io::Default(10);
  /// How often a pair's second state is set by its first.
  io::Setting<double> strength = io::Default(0.5);
  std::uint64_t seed = 1;
};

io::Parameters parameters_of(Planting& planting);

struct PlantedAlignment {
  Alignment alignment;
  std::vector<Pair> contacts;
  std::vector<std::string> warnings;
};

PlantedAlignment generate(const comm::Context& context, const Planting& planting);

struct PlantedFiles {
  std::string alignment;
  std::string contacts;  ///< Empty: they aren't written.
  bool overwrite = false;
};

/// The same, and writes the files. Throws an `InputError` if one exists and may not be replaced, or
/// is another job's.
PlantedAlignment generate(const comm::Context& context, const Planting& planting,
                          const PlantedFiles& files, const io::Observer& observer = {});

}  // namespace lockstep::potts
