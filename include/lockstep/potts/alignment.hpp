/// Multiple sequence alignments: how they are read and filtered, and synthetic ones with
/// planted contacts.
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
#include "lockstep/potts/alphabet.hpp"
#include "lockstep/reduce/digest.hpp"

namespace lockstep::potts {

/// The format of an alignment's file. `table` is CSV or TSV.
enum class Format : std::uint8_t { automatic, psicov, fasta, a2m, a3m, stockholm, table };

/// What a position's number counts: the file's columns, or the focus sequence's residues.
enum class Numbering : std::uint8_t { column, residue };

io::Words<Numbering> numbering_words();
std::string to_string(Numbering numbering);

/// The numbers of two positions, of which the first is the smaller.
using Pair = std::pair<std::int64_t, std::int64_t>;

/// How a file is parsed, and which of its sequences and columns are kept.
struct ReadOptions {
  io::Setting<Format> format = io::Default(Format::automatic);
  /// By default the alphabet is DNA or RNA if nearly all letters are nucleotides, and otherwise
  /// protein.
  std::optional<Alphabet> alphabet;
  /// The focus sequence's name, or its number from 1. Columns where that sequence has a gap are
  /// dropped. If this is empty, all columns stay, and the first sequence is the focus.
  std::string focus;
  /// Sequences, and then columns, with a larger fraction of gaps than these limits are dropped. The
  /// focus sequence always stays.
  io::Setting<double> sequence_gaps = io::Default(1.0);
  io::Setting<double> column_gaps = io::Default(1.0);
  /// By default positions are numbered by residue if the focus is named, has a range such as
  /// "/8-166", or has insertions.
  std::optional<Numbering> numbering;
  /// The number of the focus sequence's first residue. The default is the start of its range, or 1.
  io::Setting<std::optional<std::uint64_t>> first_residue;
  /// The title of a table's column of sequences. If this is empty, the column is found from the
  /// titles and the cells.
  std::string sequence_column;
  /// Whether a closing stop, Stockholm's insertions and ambiguous lower case are kept as columns. A
  /// file is then a table only if `format` says so.
  io::Setting<bool> verbatim;
};

io::Parameters parameters_of(ReadOptions& options);

/// An alignment with its letters encoded as states. Every rank holds the whole alignment.
struct Alignment {
  static constexpr int kMaxColumns = 1 << 14;
  static constexpr int kMaxSequences = 1 << 24;
  /// The number of a column in which the focus has no residue.
  static constexpr std::int64_t kNoResidue = -1;

  Alphabet alphabet = Alphabet::protein;
  /// The states of one sequence after another.
  std::vector<std::uint8_t> states;
  /// Each column's position in the file's alignment, counted from 1 and without insertions.
  std::vector<std::int64_t> columns;
  /// The number that results give each column: the focus sequence's residue number, or else the
  /// column's position. Residue numbers fall along a reverse strand.
  std::vector<std::int64_t> residues;
  /// The index of the focus sequence, whose residues are numbered and whose mutations are scored.
  int focus = 0;
  /// The focus sequence's name, if it has one.
  std::string focus_name;
  Numbering numbering = Numbering::column;
  /// Why the focus's residues cannot be numbered, if the range in its name contradicts its length.
  /// Tables of results are then refused.
  std::string numbering_error;
  /// The file that the alignment was read from, if any. `reading` holds the options used.
  std::string path;
  ReadOptions reading;
  /// The path and the options that are not defaults, in one line for run files and reports.
  std::string source;
  /// The number of columns before the focus and the filters dropped any, or 0 without a file.
  std::int64_t file_columns = 0;
  /// The places in the file, from 0, of the sequences that a filter dropped.
  std::vector<int> dropped;

  /// Makes an alignment of sequences with `length` states each, whose columns are numbered from 1.
  static Alignment of(Alphabet alphabet, int length, std::vector<std::uint8_t> states);

  /// Returns L, the number of columns.
  [[nodiscard]] int length() const { return static_cast<int>(columns.size()); }
  /// Returns N, the number of sequences.
  [[nodiscard]] int depth() const {
    return columns.empty() ? 0 : static_cast<int>(states.size() / columns.size());
  }
  [[nodiscard]] std::span<const std::uint8_t> sequence(int n) const {
    return std::span(states).subspan(n * columns.size(), columns.size());
  }

  /// Returns sequence n in letters.
  [[nodiscard]] std::string text(int n) const;

  /// Returns a hash of the states.
  [[nodiscard]] reduce::Digest digest() const;
};

/// An alignment, with what was learnt while its file was read.
struct LoadedAlignment {
  Alignment alignment;
  /// Notes on how the file was interpreted, and on what was dropped.
  std::vector<std::string> notices;
  std::vector<std::string> warnings;
  /// The number of columns before the focus and the filters dropped any.
  std::int64_t file_columns = 0;
  /// The lowest and the highest residue number of the focus sequence, insertions included. It is
  /// empty if the alignment's `residues` are not residue numbers.
  std::optional<Pair> residue_range;
  /// The name of each sequence that was kept. Names are empty in a PSICOV file.
  std::vector<std::string> names;
};

/// Reads an alignment from a file, which may be gzipped. Every rank reads the whole file.
LoadedAlignment read_alignment(const comm::Context& context, const std::string& path,
                               const ReadOptions& options = {});

/// Writes one sequence on each line, which is the format that PSICOV and CCMpred read.
void write_alignment(const comm::Communicator& ranks, const Alignment& alignment,
                     const std::string& path);

/// The recipe for a synthetic alignment. Each column has its own preferred states, and some pairs
/// of columns, the planted contacts, covary.
struct Planting {
  Alphabet alphabet = Alphabet::protein;
  int sequences = 500;
  int columns = 40;
  /// The number of planted contacts. No two share a column, so there are at most `columns` / 2, and
  /// the default is lowered to that.
  io::Setting<int> pairs = io::Default(10);
  /// The probability that a pair's second state is set by its first.
  io::Setting<double> strength = io::Default(0.5);
  std::uint64_t seed = 1;
};

io::Parameters parameters_of(Planting& planting);

/// A synthetic alignment and its planted contacts, as pairs of columns from 1.
struct PlantedAlignment {
  Alignment alignment;
  std::vector<Pair> contacts;
  std::vector<std::string> warnings;
};

/// Draws a synthetic alignment, which depends on `planting` alone.
PlantedAlignment generate(const comm::Context& context, const Planting& planting);

}  // namespace lockstep::potts
