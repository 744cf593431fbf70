/// The cells of a potential's table, and which of them its titles call phi and V.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::inflation {

struct TableLine {
  /// Without their quotes, and without empty ones at the line's end.
  std::vector<std::string> cells;
  /// Whether commas or semicolons part the cells, so that an empty one keeps its place.
  bool is_delimited = false;
};

/// A line that has semicolons or white space between its cells may use a decimal comma.
TableLine split_row(std::string_view line);
/// A title may hold spaces inside quotes, before a bracketed unit, or if the line has a delimiter.
TableLine split_titles(std::string_view line);

/// Also with a decimal comma, and with Fortran's D for the exponent.
std::optional<double> parse_cell(std::string_view cell);

enum class Title : unsigned char {
  other,
  index,  ///< A data frame's row labels.
  phi,
  potential,
  derived  ///< A derivative or a logarithm, and so neither phi nor V.
};

Title meaning_of(std::string_view title);

}  // namespace lockstep::inflation
