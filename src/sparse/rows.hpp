/// Lines of any table: with titles in any order, quotes, names, or a cell for each column.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "sparse/cells.hpp"
#include "sparse/fields.hpp"
#include "sparse/lines.hpp"

namespace lockstep::sparse {

/// An id that only a name can keep, in a file that was being read as numbers.
class IdIsName : public BadLine {
 public:
  using BadLine::BadLine;
};

class RowParser {
 public:
  /// The lines will be parts of `text`.
  RowParser(const Header& header, Purpose purpose, std::string_view text, Parsed& parsed)
      : header_(&header),
        purpose_(purpose),
        begin_(text.data()),
        parsed_(&parsed),
        splitter_(header.separator) {}

  /// Takes a line without its end, which may be blank or a comment. Throws a `BadLine`.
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
  void add_grid_row(Row row);

  const Header* header_;
  Purpose purpose_;
  const char* begin_;
  std::string_view line_;
  std::string_view stray_;  ///< The last one on this line.
  Parsed* parsed_;
  Cells splitter_;
};

}  // namespace lockstep::sparse
