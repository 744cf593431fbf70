/// Finds the separators of CSV and TSV files, compares their columns' titles, and joins their
/// cells.
#include "potts/formats/csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/text/strings.hpp"

namespace lockstep::potts {

char find_separator(std::span<const std::string_view> lines) {
  const auto has = [](std::string_view line, char separator) {
    bool is_quoted = false;
    return std::ranges::any_of(line, [&](char letter) {
      is_quoted = is_quoted != (letter == '"');
      return !is_quoted && letter == separator;
    });
  };
  const std::size_t last = lines.size() - 1;
  for (const auto some : {lines, lines.subspan(std::min<std::size_t>(1, last)), lines.first(1),
                          lines.subspan(last)}) {
    for (const char separator : {'\t', ';', ','}) {
      if (std::ranges::all_of(some, [&](std::string_view line) { return has(line, separator); })) {
        return separator;
      }
    }
  }
  return ' ';
}

std::string title_key(std::string_view title) {
  std::string key = io::lower_case(title);
  std::erase_if(key, [](char letter) {
    return (letter < 'a' || letter > 'z') && (letter < '0' || letter > '9');
  });
  return key;
}

bool is_index_title(std::string_view title) {
  const std::string key = title_key(title);
  return title.empty() || key == "index" || key.starts_with("unnamed");
}

char separator_for(const std::string& path) {
  return io::lower_case(path).ends_with(".csv") ? ',' : '\t';
}

std::string joined_cells(std::span<const std::string> cells, char separator) {
  std::string line;
  for (const std::string& cell : cells) {
    const bool is_quoted =
        cell.find_first_of({separator, '"', '\n'}) != std::string::npos || cell.starts_with('#');
    line.append(is_quoted ? 1 : 0, '"');
    for (const char letter : cell) {
      line.append(letter == '"' ? 2 : 1, letter);
    }
    line.append(is_quoted ? 1 : 0, '"');
    line += &cell == &cells.back() ? '\n' : separator;
  }
  return line;
}

std::string number_cell(double value) { return std::isnan(value) ? "" : fmt::format("{}", value); }

}  // namespace lockstep::potts
