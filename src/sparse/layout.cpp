#include "sparse/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "io/text/strings.hpp"
#include "sparse/cells.hpp"
#include "sparse/fields.hpp"
#include "sparse/grids.hpp"
#include "sparse/names.hpp"
#include "sparse/titles.hpp"

namespace lockstep::sparse {
namespace {

using Line = Sample::Line;
using TextSet = std::set<std::string_view>;

bool are_distinct(Titles words) {
  return TextSet(words.begin(), words.end()).size() == words.size();
}

CellBlock block_under(const Sample& sample, std::size_t first_field, std::size_t fields) {
  return {SampleLines(sample.lines).subspan(1), first_field, fields - first_field, sample.is_whole};
}

/// Whether the lines begin with labels that the columns have too, as an adjacency frame's do.
bool labels_both_sides(Titles columns, SampleLines lines) {
  const TextSet titles(columns.begin(), columns.end());
  TextSet shared;
  for (const Line& line : lines) {
    if (titles.contains(line[0]) && !shared.insert(line[0]).second) {
      return false;
    }
  }
  return shared.size() >= 2 && titles.size() == columns.size();
}

/// R's `write.table` gives the rows' names no title at all.
bool lacks_first_title(const Sample& sample) {
  const Line& first = sample.lines[0];
  const SampleLines rest = SampleLines(sample.lines).subspan(1);
  const auto is_longer = [&](const Line& line) {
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

/// The corner of a frame is empty, or has a title for the rows' labels.
bool has_corner(const Sample& sample) {
  const Line& first = sample.lines[0];
  const CellBlock cells = block_under(sample, 1, first.cells.size());
  if (cells.lines.empty() || is_number(first[0])) {
    return false;
  }
  return (first[0].empty() && !cells.lines[0][0].empty()) ||
         (labels_both_sides(Titles(first.cells).subspan(1), cells.lines) && has_only_values(cells));
}

/// pandas writes the labels of a frame's columns first, even if they are numbers.
bool has_numbers_for_titles(const Sample& sample) {
  const Line& first = sample.lines[0];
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
  const auto differs_in_kind = [](const Line& line) { return !is_digits(line[0]); };
  return (sample.separator == ',' && first_default_title(first.cells) &&
          std::ranges::all_of(cells.lines, differs_in_kind)) ||
         (fields >= 3 && (cells.is_square() || !sample.is_whole) &&
          !are_distinct(cells.lines[0].cells) && judge(cells) == Verdict::matrix);
}

/// Whether a word of the first line comes again, as only a vertex's name would. With `by_stem`,
/// "n1" comes again in "n7".
bool comes_again(const Sample& sample, std::string_view word, bool by_stem) {
  const std::string_view stem = word.substr(0, word.size() - 1);
  return std::ranges::any_of(SampleLines(sample.lines).subspan(1), [&](const Line& line) {
    return std::ranges::any_of(line.cells, [&](const std::string& cell) {
      return cell == word || (by_stem && !stem.empty() && cell.starts_with(stem) &&
                              (is_digits(cell.substr(stem.size())) || cell.size() == word.size()));
    });
  });
}

bool has_words_for_titles(const Sample& sample, const ReadOptions& options) {
  const Line& first = sample.lines[0];
  const SampleLines rest = SampleLines(sample.lines).subspan(1);
  const auto is_data = [](const std::string& cell) {
    return (is_number(cell) && cell != "0") || is_dictionary(cell) || truth_of(cell);
  };
  if (first.cells.size() < 2 || is_number(first[0]) || is_number(first[1]) ||
      std::ranges::any_of(first.cells, is_data)) {
    return false;
  }
  const std::optional<EndColumns> ends = end_columns(first.cells);
  if ((ends && ends->is_certain) ||
      (first_default_title(first.cells) == 1 && !comes_again(sample, first[0], true))) {
    return true;
  }
  const bool has_vertex =
      comes_again(sample, first[0], false) || comes_again(sample, first[1], false);
  for (std::size_t field = 0; !has_vertex && field < first.cells.size(); ++field) {
    const auto is_empty = [&](const Line& line) { return line[field].empty(); };
    const auto is_value = [&](const Line& line) {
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
           return comes_again(sample, first[field], first[field].size() > 1) ||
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
  const std::optional<EndColumns> ends = end_columns(titles);
  const auto unknown = std::ranges::count(titles, Meaning::unknown, meaning_of_title);
  return ends && ends->is_certain && unknown == 2 ? titles : std::vector<std::string>();
}

Table part_titles(const Sample& sample, const ReadOptions& options, Header& header) {
  const Line& first = sample.lines[0];
  Table table{&sample, first.cells, SampleLines(sample.lines).subspan(1)};
  const auto is_asked = [&](std::size_t end) {
    return std::ranges::count(first.cells, options.columns[end]) > 0;
  };
  header.uses_columns = !options.columns.empty() && is_asked(0) && is_asked(1);
  header.body = first.end;
  if (lacks_first_title(sample)) {
    table.titles.emplace(table.titles.begin());
  } else if (!header.uses_columns && !has_corner(sample) && !has_numbers_for_titles(sample) &&
             !has_words_for_titles(sample, options)) {
    table.titles = commented_titles(sample);
    table.lines = sample.lines;
    header.body = table.titles.empty() ? sample.start : first.begin;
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

/// Whether the rows' labels are the columns' too, but for what R changes in a title.
bool has_r_titles(const Table& table) {
  return table.first_field() == 1 && table.lines.size() < table.fields &&
         std::ranges::equal(
             table.lines, Titles(table.titles).subspan(1, table.lines.size()), {},
             [](const Line& line) { return as_r_title(line[0]); });
}

/// Whether labels on both its sides show the table to be a grid.
bool is_labelled_grid(const Table& table) {
  if (table.titles.empty() || table.has_default_titles || table.fields < 3 ||
      !has_only_values({table.lines, 1, table.fields - 1, false})) {
    return false;
  }
  const Titles columns = Titles(table.titles).subspan(1);
  const bool has_numbered_columns = std::ranges::all_of(columns, is_digits);
  return !is_number(table.titles[0]) &&
         (labels_both_sides(columns, table.lines) || has_numbered_columns ||
          (table.lines.size() > 1 && has_r_titles(table)));
}

/// An adjacency frame's vertices may be called u and v too.
bool has_titled_ends(const Table& table) {
  const std::optional<EndColumns> ends = end_columns(table.titles);
  const std::size_t first = table.first_field();
  return ends && (ends->is_certain || judge({table.lines, first, table.fields - first,
                                             table.sample->is_whole}) != Verdict::matrix);
}

Verdict judge_table(const Table& table, Purpose purpose) {
  const std::size_t first = table.first_field();
  const CellBlock block{table.lines, first, table.fields - first, table.sample->is_whole};
  const Verdict verdict = judge(block);
  if (table.titles.empty() || table.has_default_titles) {
    // A product would need to know which of the further fields is the value.
    const bool is_wide = purpose == Purpose::matrix && block.columns > 3 && has_only_values(block);
    // A square data frame without titles of its own is as often a matrix as two or three edges.
    const bool is_square_frame = purpose != Purpose::graph && table.has_default_titles &&
                                 block.is_square() && has_only_values(block);
    return verdict == Verdict::edges && (is_wide || is_square_frame) ? Verdict::unclear : verdict;
  }
  const auto has_text_label = [](const Line& line) { return !is_digits(line[0]); };
  if (first == 1 && has_only_values(block) && std::ranges::any_of(table.lines, has_text_label)) {
    return verdict == Verdict::matrix ? verdict : Verdict::unclear;
  }
  return block.is_square() || !block.is_whole || verdict != Verdict::matrix ? verdict
                                                                            : Verdict::unclear;
}

void lay_out_grid(const Table& table, std::size_t first_field, Header& header) {
  header.kind = Header::Kind::grid;
  header.field = Header::Field::real;
  header.value_field = static_cast<int>(first_field);
  header.is_plain = false;
  if (table.titles.empty()) {
    return;
  }
  const Titles columns = Titles(table.titles).subspan(first_field);
  const bool is_numbered = first_field == 0 || counts_lines(table.lines, 0);
  const int first_default = first_default_title(columns).value_or(-1);
  if (first_default >= 0 && (first_field == 0 || counts_lines(table.lines, 0, first_default))) {
    header.first_number = first_default;
    return;
  }
  header.labels.assign(columns.begin(), columns.end());
  // A frame's own numbers for its rows say nothing beside named columns.
  header.has_row_labels = first_field == 1 && (!is_numbered || is_digits(columns[0]));
  if (has_r_titles(table) && table.sample->is_whole && table.lines.size() == columns.size()) {
    std::ranges::transform(table.lines, header.labels.begin(),
                           [](const Line& line) { return line.cells[0]; });
  } else if (first_default == 1 || (first_default == 0 && !is_digits(table.lines[0][0])) ||
             (has_r_titles(table) &&
              !std::ranges::equal(table.lines, columns.first(table.lines.size()), {},
                                  [](const Line& line) { return line[0]; }))) {
    throw BadLine(
        "the columns' titles are made up by pandas or R, and can't be matched to the rows' labels; "
        "give the columns their labels, in R with check.names = FALSE");
  }
  std::ranges::for_each(header.labels, check_name);
  if (!are_distinct(header.labels)) {
    throw BadLine("two columns have the same label");
  }
  header.has_hashtags = std::ranges::any_of(header.labels, is_marked_word);
}

void lay_out_adjacency_list(const Sample& sample, const ReadOptions& options, Header& header) {
  std::size_t most = 0;
  for (const Line& line : sample.lines) {
    if (std::ranges::any_of(line.cells, is_dictionary)) {
      throw BadLine("begins a multi-line adjacency list; write it with write_edgelist instead");
    }
    most = std::max(most, line.cells.size());
  }
  header.kind = Header::Kind::adjacency_list;
  header.has_line_per_vertex = sample.has_networkx_heading && !options.layout;
  header.is_plain = false;
  header.body = sample.lines[0].begin;
  std::vector<int> fields(most);
  std::iota(fields.begin(), fields.end(), 0);
  choose_spelling(sample.lines, fields, options, header);
}

/// A line that gives the size has the largest numbers.
void note_size_line(const Table& table, Purpose purpose, Header& header) {
  const Line& first = table.lines[0];
  const SampleLines rest = table.lines.subspan(1);
  std::vector<std::uint64_t> sizes;
  sizes.reserve(first.cells.size());
  for (const std::string& cell : first.cells) {
    sizes.push_back(io::parse_whole(cell).value_or(0));
  }
  if (rest.empty() || sizes.size() > 3 || std::ranges::min(sizes) == 0) {
    return;
  }
  const Shape shape{sizes[0], sizes[sizes.size() - 2]};
  const auto fits = [&](const Line& line) {
    return io::parse_whole(line[0]).value_or(~0ULL) <= shape.rows &&
           io::parse_whole(line[1]).value_or(~0ULL) <= shape.columns;
  };
  // Two numbers would count vertices and edges, and only more edges than vertices stand out.
  if ((sizes.size() == 3 || sizes[1] > sizes[0]) && std::ranges::all_of(rest, fits) &&
      (purpose != Purpose::graph || shape.rows == shape.columns)) {
    header.doubtful_size = {shape, sizes.back(), 0};
    if (rest[0].cells.size() != sizes.size() && rest[0].cells.size() >= 2) {
      throw BadLine(std::string(kSizeLineFault));
    }
  }
}

}  // namespace

void lay_out(const Sample& sample, Purpose purpose, const ReadOptions& options, Header& header) {
  header.separator = sample.separator;
  const bool is_adjacency_list = sample.has_networkx_heading || sample.path.ends_with(".adjlist");
  if (options.layout == Layout::adjacency || (!options.layout && is_adjacency_list)) {
    header.uses_layout = true;
    lay_out_adjacency_list(sample, options, header);
    return;
  }
  const Table table = part_titles(sample, options, header);
  header.fields = static_cast<int>(table.fields);
  const bool labelled = is_labelled_grid(table);
  const bool is_titled =
      header.uses_columns || (!labelled && !table.has_default_titles && has_titled_ends(table));
  Verdict verdict = Verdict::edges;
  if (!is_titled && options.layout) {
    header.uses_layout = true;
    verdict = options.layout == Layout::matrix ? Verdict::matrix : Verdict::edges;
  } else if (!is_titled) {
    verdict = labelled ? Verdict::matrix : judge_table(table, purpose);
  }
  if (verdict == Verdict::unclear) {
    throw BadLine(fmt::format(
        "lines of {} numbers may be the rows of a matrix, or edges with the ids first; give "
        "--layout matrix or --layout edges",
        table.fields - table.first_field()));
  }
  if (verdict == Verdict::matrix) {
    const bool has_titled_labels = !table.titles.empty() && !is_number(table.lines[0][0]) &&
                                   !is_missing(table.lines[0][0]) && !truth_of(table.lines[0][0]);
    lay_out_grid(table, labelled || has_titled_labels ? 1 : table.first_field(), header);
    return;
  }
  choose_columns(table, purpose, options, header);
  if (table.titles.empty() && !options.layout) {
    note_size_line(table, purpose, header);
  }
}

}  // namespace lockstep::sparse
