/// An alignment file's sequences as text, and the steps that turn them into an `Alignment`.
/// `read_alignment` takes the steps in the order in which they are declared.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lockstep/error.hpp"
#include "lockstep/potts/alignment.hpp"

namespace lockstep::potts {

inline constexpr int kByteValues = 256;
inline constexpr std::uint64_t kMaxResidueNumber = std::uint64_t{1} << 40;

inline bool is_lower(char letter) { return letter >= 'a' && letter <= 'z'; }
inline bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }
inline bool is_letter(char letter) { return is_lower(letter) || is_upper(letter); }
inline bool is_gap_sign(char letter) {
  return std::string_view("-.*~_?").find(letter) != std::string_view::npos;
}
/// Returns whether a character is a match state of A2M: neither an insertion, nor a dot that pads
/// one.
inline bool is_match(char letter) { return letter != '.' && !is_lower(letter); }

/// The state of each byte.
using StateTable = std::array<std::uint8_t, kByteValues>;

/// A byte outside the alphabet is a gap. In RNA and DNA, T and U are one nucleotide. Letter case
/// counts only in an alphabet that has lower case.
StateTable state_table(const Alphabet& alphabet);
/// Encodes a sequence by that table.
std::vector<std::uint8_t> states_of(std::string_view sequence, const Alphabet& alphabet);

struct SequenceRecord {
  std::string name;       ///< The name is empty in a PSICOV file.
  std::uint64_t line;     ///< The line on which the sequence, or its header, begins.
  std::string text;       ///< The letters and gaps, without white space.
  bool has_stop = false;  ///< Whether a closing stop was taken off the text.
};

struct SequenceRecords {
  std::string path;
  Format format;
  bool is_verbatim = false;  ///< See `ReadOptions`.
  /// The states, without the gap, if the user gave a custom alphabet.
  std::string own_letters;
  std::vector<SequenceRecord> rows;
  /// Stockholm's "#=GC RF" line, which has gaps at the insertions.
  std::string reference;
  std::vector<std::string> notices;
  std::vector<std::string> warnings;
  /// Whether lower case and dots are insertions, which belong to no column.
  bool has_insertions = false;

  [[nodiscard]] bool is_own(char sign) const { return own_letters.find(sign) != std::string::npos; }
  [[nodiscard]] bool is_residue(char sign) const { return is_letter(sign) || is_own(sign); }
  [[nodiscard]] bool is_column(char letter) const { return !has_insertions || is_match(letter); }
  /// Throws an `InputError` that names the file and the line.
  [[noreturn]] void refuse(std::uint64_t line, const std::string& reason) const {
    throw InputError(path + ": line " + std::to_string(line) + ": " + reason);
  }
  void notify(const std::string& notice) { notices.push_back(path + ": " + notice); }
  void warn(const std::string& warning) { warnings.push_back(path + ": " + warning); }
};

/// Parses a file into at least one record. An automatic format stays automatic for FASTA, A2M and
/// A3M. The file is refused at the line where it passes a limit, or needs more than `budget_bytes`.
SequenceRecords read_records(const comm::Communicator& ranks, const std::string& path,
                             const ReadOptions& options, double budget_bytes);

/// Drops closing stops, sets `has_insertions`, and returns the number of columns, which every row
/// must have.
std::size_t resolve_insertions(SequenceRecords& records);

/// Sets the alignment's focus, its columns and their numbers. Returns the value for
/// `LoadedAlignment::residue_range`.
std::optional<Pair> select_focus_columns(SequenceRecords& records, const ReadOptions& options,
                                         Alignment& alignment);

/// Leaves in each row only its letters in the given columns.
void keep_columns(SequenceRecords& records, const std::vector<std::int64_t>& columns);

/// Returns the alphabet of rows that hold only the given columns. A mixture of alphabets is
/// refused unless an alphabet is asked for, and so is a custom alphabet that misses common letters.
Alphabet choose_alphabet(SequenceRecords& records, const std::vector<std::int64_t>& columns,
                         std::optional<Alphabet> asked);

/// Sets the alignment's states, and frees the records' text. Sequences with a fraction of gaps over
/// `max_gaps` are dropped, but never the focus.
void encode_sequences(SequenceRecords& records, double max_gaps, Alignment& alignment);

/// Drops the columns with a fraction of gaps over `max_gaps`.
void drop_gappy_columns(double max_gaps, Alignment& alignment);

}  // namespace lockstep::potts
