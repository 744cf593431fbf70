/// Decides whether a table's first line holds column titles or data, by the habits of pandas, R,
/// SNAP and NumPy.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "io/text/strings.hpp"
#include "sparse/formats/parse/cells.hpp"
#include "sparse/formats/parse/number_scanner.hpp"
#include "sparse/formats/tables/dense_matrix.hpp"
#include "sparse/formats/tables/layout.hpp"
#include "sparse/formats/tables/titles.hpp"

namespace lockstep::sparse {
namespace {

using TextSet = std::set<std::string_view>;

CellBlock block_under(const Sample& sample, std::size_t first_field, std::size_t fields) {
  return {SampleLines(sample.lines).subspan(1), first_field, fields - first_field,
          sample.is_complete};
}

/// Whether the first line has one title too few, since R's `write.table` gives none to the rows'
/// names.
bool lacks_first_title(const Sample& sample) {
  const Sample::Line& first = sample.lines[0];
  const SampleLines rest = SampleLines(sample.lines).subspan(1);
  const auto is_longer = [&](const Sample::Line& line) {
    return line.cells.size() == first.cells.size() + 1;
  };
  if (rest.empty() || first.cells.size() < 2 || !std::ranges::all_of(rest, is_longer)) {
    return false;
  }
  if (labels_both_sides(first.cells, rest) && rest.size() == first.cells.size()) {
    return true;
  }
  if (!first.quoted[0] && std::ranges::any_of(first.cells, is_number)) {
    return false;
  }
  if (!rest[0].quoted[0] && !counts_lines(rest, 0)) {
    throw BadLine(fmt::format("has {} titles over lines of {} fields; give each column a title",
                              first.cells.size(), first.cells.size() + 1));
  }
  return true;
}

/// Whether the first cell is a data frame's corner, which is empty or titles the rows' labels.
bool has_corner(const Sample& sample) {
  const Sample::Line& first = sample.lines[0];
  const CellBlock cells = block_under(sample, 1, first.cells.size());
  if (cells.lines.empty() || is_number(first[0])) {
    return false;
  }
  return (first[0].empty() && !cells.lines[0][0].empty()) ||
         (labels_both_sides(Titles(first.cells).subspan(1), cells.lines) && has_only_values(cells));
}

/// Whether the first line is the numeric labels that pandas writes for a data frame's columns.
bool has_numbers_for_titles(const Sample& sample) {
  const Sample::Line& first = sample.lines[0];
  const std::size_t fields = first.cells.size();
  // Whole numbers that have passed through a column of floats end in ".0".
  const auto is_label = [](std::string_view cell) {
    return is_digits(cell.substr(0, cell.size() - (cell.ends_with(".0") ? 2 : 0)));
  };
  if (sample.lines.size() < 2 || !are_distinct(first.cells) ||
      !std::ranges::all_of(first.cells, is_label)) {
    return false;
  }
  const CellBlock cells = block_under(sample, 0, fields);
  const auto differs_in_kind = [](const Sample::Line& line) { return !is_digits(line[0]); };
  return (sample.separator == ',' && first_default_title(first.cells) &&
          std::ranges::all_of(cells.lines, differs_in_kind)) ||
         (fields >= 3 && (cells.is_square() || !sample.is_complete) &&
          !are_distinct(cells.lines[0].cells) && guess_layout(cells) == LayoutGuess::matrix);
}

/// Whether a word of the first line comes again in the sample, as only a vertex's name would. With
/// `by_stem`, "n1" counts as coming again in "n7".
bool recurs(const Sample& sample, std::string_view word, bool by_stem) {
  const std::string_view stem = word.substr(0, word.size() - 1);
  return std::ranges::any_of(SampleLines(sample.lines).subspan(1), [&](const Sample::Line& line) {
    return std::ranges::any_of(line.cells, [&](const std::string& cell) {
      return cell == word || (by_stem && !stem.empty() && cell.starts_with(stem) &&
                              (is_digits(cell.substr(stem.size())) || cell.size() == word.size()));
    });
  });
}

/// Whether the first line's words are titles, and not the names of the first edge's vertices.
bool has_words_for_titles(const Sample& sample, const ReadOptions& options) {
  const Sample::Line& first = sample.lines[0];
  const SampleLines rest = SampleLines(sample.lines).subspan(1);
  const auto is_data = [](const std::string& cell) {
    return (is_number(cell) && cell != "0") || is_dictionary(cell) || truth_of(cell);
  };
  if (first.cells.size() < 2 || is_number(first[0]) || is_number(first[1]) ||
      std::ranges::any_of(first.cells, is_data)) {
    return false;
  }
  const std::optional<EndpointColumns> ends = endpoint_columns(first.cells);
  if ((ends && ends->is_certain) ||
      (first_default_title(first.cells) == 1 && !recurs(sample, first[0], true))) {
    return true;
  }
  const bool has_vertex = recurs(sample, first[0], false) || recurs(sample, first[1], false);
  for (std::size_t field = 0; !has_vertex && field < first.cells.size(); ++field) {
    const auto is_empty = [&](const Sample::Line& line) { return line[field].empty(); };
    const auto is_value = [&](const Sample::Line& line) {
      return is_number(line[field]) || truth_of(line[field]) || line[field].empty();
    };
    if (!is_number(first[field]) && !is_missing(first[field]) &&
        std::ranges::all_of(rest, is_value) && !std::ranges::all_of(rest, is_empty)) {
      return true;
    }
  }
  return ends && options.layout != Layout::edges &&
         std::ranges::none_of(ends->fields, [&](int field) {
           // Vertices called u and v have neighbours with names as short.
           return recurs(sample, first[field], first[field].size() > 1) ||
                  (first[field].size() == 1 && !rest.empty() && rest[0][field].size() == 1);
         });
}

/// The titles in the comment before the first line, as SNAP and NumPy write them. A comment may
/// also be prose, so every word must be a known title.
std::vector<std::string> commented_titles(const Sample& sample) {
  std::string_view comment = sample.last_comment;
  comment.remove_prefix(std::min(comment.find_first_not_of("#% \t"), comment.size()));
  std::vector<std::string> titles;
  for (std::string_view word; !(word = io::next_word(comment, " \t,;|")).empty();) {
    titles.emplace_back(word);
  }
  if (titles.size() != sample.lines[0].cells.size() || !are_distinct(titles)) {
    return {};
  }
  const std::optional<EndpointColumns> ends = endpoint_columns(titles);
  const auto unknown = std::ranges::count(titles, ColumnRole::unknown, role_of_title);
  return ends && ends->is_certain && unknown == 2 ? titles : std::vector<std::string>();
}

}  // namespace

bool are_distinct(Titles words) {
  return TextSet(words.begin(), words.end()).size() == words.size();
}

bool labels_both_sides(Titles columns, SampleLines lines) {
  const TextSet titles(columns.begin(), columns.end());
  TextSet shared;
  for (const Sample::Line& line : lines) {
    if (titles.contains(line[0]) && !shared.insert(line[0]).second) {
      return false;
    }
  }
  return shared.size() >= 2 && titles.size() == columns.size();
}

Table split_off_titles(const Sample& sample, const ReadOptions& options, Header& header) {
  const Sample::Line& first = sample.lines[0];
  Table table{&sample, first.cells, SampleLines(sample.lines).subspan(1)};
  const auto is_asked = [&](std::size_t end) {
    return std::ranges::count(first.cells, options.columns[end]) > 0;
  };
  header.uses_columns = !options.columns.empty() && is_asked(0) && is_asked(1);
  header.body_offset = first.end;
  if (lacks_first_title(sample)) {
    table.titles.emplace(table.titles.begin());
  } else if (!header.uses_columns && !has_corner(sample) && !has_numbers_for_titles(sample) &&
             !has_words_for_titles(sample, options)) {
    table.titles = commented_titles(sample);
    table.lines = sample.lines;
    header.body_offset = table.titles.empty() ? sample.start : first.begin;
  }
  table.fields = std::max(table.titles.size(), first.cells.size());
  table.has_default_titles =
      !table.titles.empty() &&
      first_default_title(Titles(table.titles).subspan(table.first_field())).has_value();
  if (table.lines.empty()) {
    throw BadLine("has titles, and the file has no entry under them");
  }
  return table;
}

}  // namespace lockstep::sparse
