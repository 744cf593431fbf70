/// An alignment as a CSV or TSV table, with a whole sequence in one cell or one letter in each.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "potts/alignment/records.hpp"

namespace lockstep::potts {

/// Returns whether a file is a table, from its name and from its first line that is neither a
/// comment nor a FASTA header.
bool is_sequence_table(const std::string& path, std::string_view line);

struct TableLine {
  std::uint64_t number;
  std::string text;
};

/// The layout of a table: its separator, its titles, and the columns of its names and sequences.
class SequenceTable {
 public:
  /// Finds the layout from the first lines, of which there is at least one, and reports it in the
  /// records' notices. `wanted` is the title of the sequences, or empty. An ambiguous table is
  /// refused.
  SequenceTable(SequenceRecords& records, std::span<const TableLine> head,
                const std::string& wanted);

  /// Returns how many of the first lines hold no sequence.
  [[nodiscard]] std::size_t title_lines() const { return title_lines_; }

  /// Parses a row. Returns nothing for a row of empty cells, and for repeated titles, as in files
  /// that were concatenated.
  [[nodiscard]] std::optional<SequenceRecord> record(const SequenceRecords& records,
                                                     std::uint64_t number,
                                                     std::string_view line) const;

 private:
  char separator_ = ',';
  std::size_t title_lines_ = 0;
  std::string title_;                 ///< The title of the column of sequences, if it has one.
  std::vector<std::size_t> letters_;  ///< The column of the sequences, or one for each letter.
  std::optional<std::size_t> name_;
};

}  // namespace lockstep::potts
