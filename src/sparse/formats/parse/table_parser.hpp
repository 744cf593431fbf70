/// The general parser for a table's lines, which may have columns in any order, quotes, names, or a
/// cell for each column of a matrix.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "sparse/formats/parse/cells.hpp"
#include "sparse/formats/parse/entry_parser.hpp"
#include "sparse/formats/parse/number_scanner.hpp"

namespace lockstep::sparse {

/// Thrown for an id that only a name can represent, in a file that was being read as numbers.
class IdIsName : public BadLine {
 public:
  using BadLine::BadLine;
};

class TableParser {
 public:
  /// The lines to be parsed must be parts of `text`.
  TableParser(const Header& header, Purpose purpose, std::string_view text, ParsedChunk& parsed)
      : header_(&header),
        purpose_(purpose),
        begin_(text.data()),
        parsed_(&parsed),
        splitter_(header.separator) {}

  /// Parses a line that comes without its line end, and may be blank or a comment. Throws a
  /// `BadLine`.
  void parse(std::string_view line);

 private:
  using Row = std::span<const Cell>;

  bool is_comment(std::string_view line);
  void check_count(Row row) const;
  bool take_stray(const Cell& cell);
  [[nodiscard]] std::uint64_t number(const Cell& cell) const;
  std::uint64_t id(const Cell& cell);
  double edge_value(std::string_view cell);
  void add_edge(Row row);
  void add_neighbours(Row row);
  void add_dense_row(Row row);

  const Header* header_;
  Purpose purpose_;
  const char* begin_;
  std::string_view line_;
  std::string_view stray_;  ///< The last stray word on this line.
  ParsedChunk* parsed_;
  GraphTableSplitter splitter_;
};

}  // namespace lockstep::sparse
