#include "potts/cells.hpp"

#include <algorithm>

#include "io/text.hpp"

namespace lockstep::potts {

Cells split_cells(std::string_view line, char separator) {
  Cells cells(1);
  bool is_quoted = false;
  bool has_begun = false;  // Whether the last cell has a character or a quote.
  for (std::size_t k = 0; k < line.size(); ++k) {
    const char letter = line[k];
    const bool is_blank = letter == ' ' || letter == '\t';
    if (is_quoted && (line.substr(k, 2) == "\"\"" || line.substr(k, 2) == "\\\"")) {
      cells.back() += line[++k];
    } else if (letter == '"' && (is_quoted || !has_begun)) {
      is_quoted = !is_quoted;
      has_begun = true;
    } else if (!is_quoted && (separator == ' ' ? is_blank && has_begun : letter == separator)) {
      cells.emplace_back();
      has_begun = false;
    } else if (has_begun || !is_blank) {
      cells.back() += letter;
      has_begun = true;
    }
  }
  for (std::string& cell : cells) {
    cell = std::string(io::trimmed(cell));
  }
  return cells;
}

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

}  // namespace lockstep::potts
