/// Guesses the separator of a table's line, and recognises the usual titles.
#include "inflation/formats/table_columns.hpp"

#include <algorithm>
#include <initializer_list>

#include "io/text/cells.hpp"
#include "io/text/strings.hpp"

namespace lockstep::inflation {
namespace {

/// As a separator, the space stands for any run of spaces and tabs.
constexpr char kAnyBlank = ' ';

/// Splits at a delimiter, between two of which a cell may be empty.
TableLine split_delimited(std::string_view line, char delimiter) {
  TableLine found{io::split_cells(line, delimiter, io::Brackets::protect), true};
  while (!found.cells.empty() && found.cells.back().empty()) {
    found.cells.pop_back();
  }
  return found;
}

/// Splits at white space, which leaves no cell empty.
TableLine split_words(std::string_view line, char blank) {
  TableLine found{io::split_cells(line, blank, io::Brackets::protect)};
  std::erase(found.cells, "");
  return found;
}

bool has_separator(std::string_view line, char separator) {
  return io::split_cells(line, separator, io::Brackets::protect).size() > 1;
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
  if (has_separator(line, ';')) {
    return split_delimited(line, ';');
  }
  const TableLine words = split_words(line, kAnyBlank);
  const auto is_cut_by_comma = [](const std::string& word) {
    return word.starts_with(',') || word.ends_with(',') ||
           (word.find(',') != std::string::npos && !parse_cell(word));
  };
  const bool has_commas =
      has_separator(line, ',') &&
      (words.cells.size() < 2 || std::ranges::any_of(words.cells, is_cut_by_comma));
  return has_commas ? split_delimited(line, ',') : words;
}

TableLine split_titles(std::string_view line) {
  for (const char separator : {';', ','}) {
    if (has_separator(line, separator)) {
      return split_delimited(line, separator);
    }
  }
  if (has_separator(line, '\t')) {
    return split_words(line, '\t');
  }
  TableLine titles;
  for (const std::string& word : split_words(line, kAnyBlank).cells) {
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
  // An argument or a unit may follow the name, as in V(phi), phi [Mpl], V/Mpl^4 or phi_Mpl.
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
