#include "inflation/table_columns.hpp"

#include <algorithm>
#include <initializer_list>

#include "io/text/strings.hpp"

namespace lockstep::inflation {
namespace {

constexpr std::string_view kCellBlanks = " \t";

/// Separators inside quotes or brackets don't count.
std::vector<std::string> split_at(std::string_view line, std::string_view separators) {
  std::vector<std::string> cells(1);
  bool is_quoted = false;
  int depth = 0;
  for (const char letter : line) {
    depth += letter == '(' || letter == '[' ? 1 : 0;
    depth -= depth > 0 && (letter == ')' || letter == ']') ? 1 : 0;
    if (letter == '"') {
      is_quoted = !is_quoted;
    } else if (!is_quoted && depth == 0 && separators.find(letter) != std::string_view::npos) {
      cells.emplace_back();
    } else {
      cells.back() += letter;
    }
  }
  for (std::string& cell : cells) {
    cell = std::string(io::trimmed(cell));
  }
  return cells;
}

TableLine delimited_by(std::string_view line, std::string_view separator) {
  TableLine found{split_at(line, separator), true};
  while (!found.cells.empty() && found.cells.back().empty()) {
    found.cells.pop_back();
  }
  return found;
}

TableLine parted_by(std::string_view line, std::string_view blanks) {
  TableLine found{split_at(line, blanks)};
  std::erase(found.cells, "");
  return found;
}

bool is_parted_by(std::string_view line, std::string_view separator) {
  return split_at(line, separator).size() > 1;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

}  // namespace

std::optional<double> parse_cell(std::string_view cell) {
  std::string text = io::lower_case(cell);
  std::ranges::replace(text, 'd', 'e');
  std::ranges::replace(text, ',', '.');
  return io::parse_real(text);
}

TableLine split_row(std::string_view line) {
  if (is_parted_by(line, ";")) {
    return delimited_by(line, ";");
  }
  const TableLine words = parted_by(line, kCellBlanks);
  const auto is_cut_by_comma = [](const std::string& word) {
    return word.starts_with(',') || word.ends_with(',') ||
           (word.find(',') != std::string::npos && !parse_cell(word));
  };
  const bool has_commas =
      is_parted_by(line, ",") &&
      (words.cells.size() < 2 || std::ranges::any_of(words.cells, is_cut_by_comma));
  return has_commas ? delimited_by(line, ",") : words;
}

TableLine split_titles(std::string_view line) {
  for (const std::string_view separator : {";", ","}) {
    if (is_parted_by(line, separator)) {
      return delimited_by(line, separator);
    }
  }
  if (is_parted_by(line, "\t")) {
    return parted_by(line, "\t");
  }
  TableLine titles;
  for (const std::string& word : parted_by(line, kCellBlanks).cells) {
    if (!titles.cells.empty() && (word.starts_with('(') || word.starts_with('['))) {
      titles.cells.back() += word;
    } else {
      titles.cells.push_back(word);
    }
  }
  return titles;
}

Title meaning_of(std::string_view title) {
  std::string text = io::lower_case(title);
  std::erase_if(text, [](char letter) { return letter == '$' || letter == '\\'; });
  // An argument or a unit may follow, as in V(phi), phi [Mpl], V/Mpl^4 or phi_Mpl.
  std::string_view name = io::trimmed(std::string_view(text).substr(0, text.find_first_of("([/")));
  for (const std::string_view unit : {"_mp", "_m_p", "_planck", "_val", "_of_", " in "}) {
    name = name.substr(0, name.find(unit));
  }
  if (text.empty() || is_one_of(name, {"index", "unnamed: 0", "row", "id"})) {
    return Title::index;
  }
  if (is_one_of(name, {"phi", "varphi", "φ", "ϕ", "Φ", "field", "inflaton", "x"})) {
    return Title::phi;
  }
  if (is_one_of(name, {"v", "potential", "pot"})) {
    return Title::potential;
  }
  const auto starts = [&](std::string_view start) { return name.starts_with(start); };
  return std::ranges::any_of(
             std::initializer_list<std::string_view>{"dv", "d2v", "ddv", "v'", "vprime", "v_prime",
                                                     "log", "ln", "eps"},
             starts)
             ? Title::derived
             : Title::other;
}

}  // namespace lockstep::inflation
