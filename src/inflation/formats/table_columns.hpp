/// The cells of a potential's table, and the meanings of its column titles.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::inflation {

struct TableLine {
  /// The cells, without their quotes, and without empty cells at the end of the line.
  std::vector<std::string> cells;
  /// Whether commas or semicolons separate the cells, so that an empty cell keeps its column.
  bool is_delimited = false;
};

/// Splits a row of numbers. If semicolons or white space separate its cells, they may have decimal
/// commas.
TableLine split_row(std::string_view line);
/// Splits a line of titles. A title may hold spaces inside quotes, before a bracketed unit, or if
/// the line has a delimiter.
TableLine split_titles(std::string_view line);

/// Reads a number, which may have a decimal comma, or Fortran's D for the exponent.
std::optional<double> parse_cell(std::string_view cell);

/// What a title says that its column holds.
enum class Title : unsigned char {
  other,
  index,  ///< A data frame's row labels.
  phi,
  potential,
  derived  ///< A derivative or a logarithm, which is neither phi nor V.
};

Title meaning_of(std::string_view title);

}  // namespace lockstep::inflation
