/// Splits a line into cells, and respects quotes and optionally brackets.

#include "io/text/cells.hpp"

#include "io/text/strings.hpp"

namespace lockstep::io {
namespace {

int depth_after(char letter, int depth) {
  if (letter == '(' || letter == '[') {
    return depth + 1;
  }
  return depth > 0 && (letter == ')' || letter == ']') ? depth - 1 : depth;
}

}  // namespace

Cells split_cells(std::string_view line, char separator, Brackets brackets) {
  Cells cells(1);
  bool is_quoted = false;
  bool has_begun = false;  // Whether the last cell has a character or a quote.
  int depth = 0;
  for (std::size_t k = 0; k < line.size(); ++k) {
    const char letter = line[k];
    const bool is_blank = letter == ' ' || letter == '\t';
    if (is_quoted && (line.substr(k, 2) == "\"\"" || line.substr(k, 2) == "\\\"")) {
      cells.back() += line[++k];
    } else if (letter == '"' && (is_quoted || !has_begun)) {
      is_quoted = !is_quoted;
      has_begun = true;
    } else if (!is_quoted && depth == 0 &&
               (separator == ' ' ? is_blank && has_begun : letter == separator)) {
      cells.emplace_back();
      has_begun = false;
    } else if (has_begun || !is_blank) {
      cells.back() += letter;
      depth = brackets == Brackets::protect && !is_quoted ? depth_after(letter, depth) : depth;
      has_begun = true;
    }
  }
  for (std::string& cell : cells) {
    cell = std::string(trimmed(cell));
  }
  return cells;
}

}  // namespace lockstep::io
