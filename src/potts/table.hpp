/// An alignment as a CSV or TSV table, with a sequence in one cell or a letter in each.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "potts/records.hpp"

namespace lockstep::potts {

/// By a file's name, and its first line that is no comment and no FASTA header.
bool begins_table(const std::string& path, std::string_view line);

struct TableLine {
  std::uint64_t number;
  std::string text;
};

/// Where a table keeps its names and its sequences.
class Table {
 public:
  /// From the first lines, of which there is at least one. `wanted` is the title of the sequences,
  /// or empty. It says what it takes, and refuses a table that could be read in two ways.
  Table(Records& records, std::span<const TableLine> head, const std::string& wanted);

  /// How many of the first lines hold no sequence.
  [[nodiscard]] std::size_t title_lines() const { return title_lines_; }

  /// Empty for a row of empty cells, and for titles that come again, as in files that were joined.
  [[nodiscard]] std::optional<Record> record(const Records& records, std::uint64_t number,
                                             std::string_view line) const;

 private:
  char separator_ = ',';
  std::size_t title_lines_ = 0;
  std::string title_;                 ///< Of the column of sequences, if it has one.
  std::vector<std::size_t> letters_;  ///< The column of the sequences, or one for each letter.
  std::optional<std::size_t> name_;
};

}  // namespace lockstep::potts
