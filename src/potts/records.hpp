/// An alignment file's sequences as text, and the steps from there to columns and an alphabet.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lockstep/potts/alignment.hpp"

namespace lockstep::potts {

inline constexpr int kBytes = 256;
inline constexpr std::uint64_t kLargestResidue = std::uint64_t{1} << 40;

inline bool is_lower(char letter) { return letter >= 'a' && letter <= 'z'; }
inline bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }
inline bool is_letter(char letter) { return is_lower(letter) || is_upper(letter); }
inline bool is_gap_sign(char letter) {
  return std::string_view("-.*~_?").find(letter) != std::string_view::npos;
}
/// Whether A2M would give it a column: it is no insertion, and no dot that pads one.
inline bool is_match(char letter) { return letter != '.' && !is_lower(letter); }

struct Record {
  std::string name;       ///< Empty in a PSICOV file.
  std::uint64_t line;     ///< Where the sequence, or its header, begins.
  std::string text;       ///< Without white space.
  bool has_stop = false;  ///< Whether a closing stop was taken off the text.
};

struct Records {
  std::string path;
  Format format;
  bool is_verbatim = false;  ///< See `ReadOptions`.
  std::vector<Record> rows;
  /// Stockholm's "#=GC RF" line, which has gaps at the insertions.
  std::string reference;
  std::vector<std::string> notices;
  std::vector<std::string> warnings;
  /// Whether lower case and dots are insertions, which belong to no column.
  bool has_insertions = false;

  [[nodiscard]] bool is_column(char letter) const { return !has_insertions || is_match(letter); }
  /// Throws an `InputError`.
  [[noreturn]] void refuse(std::uint64_t line, const std::string& reason) const;
  void notify(const std::string& notice) { notices.push_back(path + ": " + notice); }
  void warn(const std::string& warning) { warnings.push_back(path + ": " + warning); }
};

/// There is at least one row. An automatic format stays so for FASTA, A2M and A3M. It refuses the
/// file at the line where a limit is passed, or where more than `room` bytes would be needed.
Records read_records(const std::string& path, const ReadOptions& options, double room);

/// Drops closing stops, sets `has_insertions`, and returns the count of columns, which every row
/// has.
std::size_t settle_columns(Records& records);

/// Sets the alignment's focus, and its columns with their numbers. Returns
/// `LoadedAlignment::residue_range`.
std::optional<Pair> choose_columns(Records& records, const ReadOptions& options,
                                   Alignment& alignment);

/// For rows that hold only these columns. It refuses letters that no one alphabet has, unless an
/// alphabet is asked for.
Alphabet choose_alphabet(Records& records, const std::vector<std::int64_t>& columns,
                         std::optional<Alphabet> asked);

}  // namespace lockstep::potts
