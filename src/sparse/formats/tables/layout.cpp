/// Chooses among the layouts of a table, and describes dense tables and adjacency lists.
#include "sparse/formats/tables/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "io/text/strings.hpp"
#include "sparse/formats/parse/cells.hpp"
#include "sparse/formats/parse/number_scanner.hpp"
#include "sparse/formats/parse/vertex_names.hpp"
#include "sparse/formats/tables/dense_matrix.hpp"
#include "sparse/formats/tables/titles.hpp"
#include "sparse/formats/tables/vector.hpp"

namespace lockstep::sparse {
namespace {

/// Whether the columns' titles are the rows' labels, after the changes that R makes to a title.
bool has_r_titles(const Table& table) {
  return table.first_field() == 1 && table.lines.size() < table.fields &&
         std::ranges::equal(
             table.lines, Titles(table.titles).subspan(1, table.lines.size()), {},
             [](const Sample::Line& line) { return as_r_title(line[0]); });
}

/// Whether labels on both its rows and its columns show the table to be a dense matrix.
bool is_labelled_matrix(const Table& table) {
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

/// Whether the titles name an edge's endpoints. "u" and "v" may also be a dense matrix's vertices.
bool has_titled_ends(const Table& table) {
  const std::optional<EndpointColumns> ends = endpoint_columns(table.titles);
  const std::size_t first = table.first_field();
  return ends &&
         (ends->is_certain || guess_layout({table.lines, first, table.fields - first,
                                            table.sample->is_complete}) != LayoutGuess::matrix);
}

LayoutGuess guess_table_layout(const Table& table, Purpose purpose) {
  const std::size_t first = table.first_field();
  const CellBlock block{table.lines, first, table.fields - first, table.sample->is_complete};
  const LayoutGuess guess = guess_layout(block);
  if (table.titles.empty() || table.has_default_titles) {
    // A product would need to know which of the further fields is the value.
    const bool is_wide = purpose == Purpose::matrix && block.columns > 3 && has_only_values(block);
    // A square data frame without titles of its own is as often a matrix as two or three edges.
    const bool is_square_frame = !is_for_graph(purpose) && table.has_default_titles &&
                                 block.is_square() && has_only_values(block);
    return guess == LayoutGuess::edges && (is_wide || is_square_frame) ? LayoutGuess::unclear
                                                                       : guess;
  }
  const auto has_text_label = [](const Sample::Line& line) { return !is_digits(line[0]); };
  if (first == 1 && has_only_values(block) && std::ranges::any_of(table.lines, has_text_label)) {
    return guess == LayoutGuess::matrix ? guess : LayoutGuess::unclear;
  }
  return block.is_square() || !block.is_complete || guess != LayoutGuess::matrix
             ? guess
             : LayoutGuess::unclear;
}

void describe_dense_table(const Table& table, std::size_t first_field, Header& header) {
  header.kind = Header::Kind::dense_table;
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
  // Beside named columns, a data frame's default index is not a list of labels.
  header.has_row_labels = first_field == 1 && (!is_numbered || is_digits(columns[0]));
  if (has_r_titles(table) && table.sample->is_complete && table.lines.size() == columns.size()) {
    std::ranges::transform(table.lines, header.labels.begin(),
                           [](const Sample::Line& line) { return line.cells[0]; });
  } else if (first_default == 1 || (first_default == 0 && !is_digits(table.lines[0][0])) ||
             (has_r_titles(table) &&
              !std::ranges::equal(table.lines, columns.first(table.lines.size()), {},
                                  [](const Sample::Line& line) { return line[0]; }))) {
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

void describe_adjacency_list(const Sample& sample, const ReadOptions& options, Header& header) {
  std::size_t max_fields = 0;
  for (const Sample::Line& line : sample.lines) {
    if (std::ranges::any_of(line.cells, is_dictionary)) {
      throw BadLine("begins a multi-line adjacency list; write it with write_edgelist instead");
    }
    max_fields = std::max(max_fields, line.cells.size());
  }
  header.kind = Header::Kind::adjacency_list;
  header.has_line_per_vertex = sample.has_networkx_heading && !options.layout;
  header.is_plain = false;
  header.body_offset = sample.lines[0].begin;
  std::vector<int> fields(max_fields);
  std::iota(fields.begin(), fields.end(), 0);
  detect_id_kind(sample.lines, fields, options, header);
}

/// Notes whether the first line may be a size line, which it may if no later id exceeds its
/// numbers.
void note_size_line(const Table& table, Purpose purpose, Header& header) {
  const Sample::Line& first = table.lines[0];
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
  const auto fits = [&](const Sample::Line& line) {
    return io::parse_whole(line[0]).value_or(~0ULL) <= shape.rows &&
           io::parse_whole(line[1]).value_or(~0ULL) <= shape.columns;
  };
  // Two numbers would count vertices and edges, and only more edges than vertices stand out.
  if ((sizes.size() == 3 || sizes[1] > sizes[0]) && std::ranges::all_of(rest, fits) &&
      (!is_for_graph(purpose) || shape.rows == shape.columns)) {
    header.ambiguous_size_line = {shape, sizes.back(), 0};
    if (rest[0].cells.size() != sizes.size() && rest[0].cells.size() >= 2) {
      throw BadLine(std::string(kSizeLineFault));
    }
  }
}

void describe_edges_or_matrix(const Sample& sample, Purpose purpose, const ReadOptions& options,
                              Header& header) {
  const Table table = split_off_titles(sample, options, header);
  header.fields = static_cast<int>(table.fields);
  const bool labelled = is_labelled_matrix(table);
  const bool is_titled =
      header.uses_columns || (!labelled && !table.has_default_titles && has_titled_ends(table));
  LayoutGuess guess = LayoutGuess::edges;
  if (!is_titled && options.layout) {
    header.uses_layout = true;
    guess = options.layout == Layout::matrix ? LayoutGuess::matrix : LayoutGuess::edges;
  } else if (!is_titled) {
    guess = labelled ? LayoutGuess::matrix : guess_table_layout(table, purpose);
  }
  if (guess == LayoutGuess::unclear) {
    throw BadLine(fmt::format(
        "lines of {} numbers may be the rows of a matrix, or edges with the ids first; give "
        "--layout matrix or --layout edges",
        table.fields - table.first_field()));
  }
  if (guess == LayoutGuess::matrix) {
    const bool has_titled_labels = !table.titles.empty() && !is_number(table.lines[0][0]) &&
                                   !is_missing(table.lines[0][0]) && !truth_of(table.lines[0][0]);
    describe_dense_table(table, labelled || has_titled_labels ? 1 : table.first_field(), header);
    return;
  }
  describe_edge_list(table, purpose, options, header);
  if (table.titles.empty() && !options.layout) {
    note_size_line(table, purpose, header);
  }
}

}  // namespace

void detect_layout(const Sample& sample, Purpose purpose, const ReadOptions& options,
                   Header& header) {
  header.separator = sample.separator;
  // The layout of a vector says nothing about the other files of an operation.
  ReadOptions others = options;
  if (options.layout == Layout::vector) {
    others.layout.reset();
  }
  const bool is_adjacency_list = sample.has_networkx_heading || sample.path.ends_with(".adjlist");
  if (others.layout == Layout::adjacency || (!others.layout && is_adjacency_list)) {
    header.uses_layout = others.layout.has_value();
    describe_adjacency_list(sample, others, header);
  } else if (is_for_graph(purpose) || !describe_vector(sample, options, header)) {
    describe_edges_or_matrix(sample, purpose, others, header);
  }
}

}  // namespace lockstep::sparse
