/// Parses the lines of edge lists, adjacency lists and dense tables.
#include "sparse/formats/parse/table_parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "io/text/strings.hpp"

namespace lockstep::sparse {

bool TableParser::is_comment(std::string_view line) {
  const std::string_view text = io::trimmed(line);
  if (!is_comment_mark(text[0])) {
    return false;
  }
  refuse_error_cell(text);
  const bool may_begin_with_text =
      header_->id_kind == Header::IdKind::names || std::ranges::min(header_->id_fields) > 0;
  if (!may_begin_with_text || !is_marked_word(text)) {
    return true;
  }
  if (header_->kind == Header::Kind::adjacency_list) {
    return !header_->has_hashtags;
  }
  // The line is split without its mark, at which the splitter would stop.
  std::size_t fields = 0;
  try {
    fields = splitter_.split(text.substr(1)).size();
  } catch (const BadLine&) {
    return true;  // The line is prose.
  }
  if (std::cmp_equal(fields, header_->fields) && !header_->has_hashtags) {
    throw BadLine(fmt::format(
        "may be a comment, or an edge whose first field begins with {}; delete the line, quote "
        "the field, or give --ids names to take such lines as edges",
        text[0]));
  }
  return std::cmp_not_equal(fields, header_->fields);
}

void TableParser::check_count(Row row) const {
  const std::size_t filled = filled_cells(row);
  if (std::cmp_less(row.size(), header_->fields) || std::cmp_greater(filled, header_->fields)) {
    if (std::ranges::any_of(row.first(filled),
                            [](const Cell& cell) { return cell.text.empty(); }) &&
        header_->id_titles[0].empty()) {
      throw BadLine("has an empty field");
    }
    const bool may_be_adjacency =
        header_->kind == Header::Kind::edge_list && header_->id_titles[0].empty();
    throw BadLine(fmt::format(
        "has {} field{}, where the first line calls for {}{}", filled, filled == 1 ? "" : "s",
        header_->fields, may_be_adjacency ? " (an adjacency list needs --layout adjacency)" : ""));
  }
}

/// Records the cell if it is a word among numbers. Only the whole file can tell whether such a word
/// is a name or a mistake.
bool TableParser::take_stray(const Cell& cell) {
  if (!header_->may_be_names || header_->kind == Header::Kind::dense_table || cell.is_quoted ||
      is_id_number(cell.text) || is_missing(cell.text)) {
    return false;
  }
  check_name(cell.text);
  if (cell.text != std::exchange(stray_, cell.text) &&
      parsed_->strays.names().size() <= kMaxStrays) {
    parsed_->strays.add(cell.text);
  }
  if (!parsed_->first_stray) {
    parsed_->first_stray = {static_cast<std::size_t>(line_.data() - begin_),
                            fmt::format("a vertex id is {}, among ids that are whole numbers; if "
                                        "it is a name, give --ids names",
                                        io::in_quotes(cell.text))};
  }
  return true;
}

std::uint64_t TableParser::number(const Cell& cell) const {
  if (cell.text.empty()) {
    throw BadLine("has an empty field in place of an id");
  }
  refuse_error_cell(cell.text);
  const bool is_name = !is_id_number(cell.text) && !is_missing(cell.text);
  if (header_->may_be_names &&
      (is_digits(cell.text)
           ? needs_name(cell.text)
           : is_name && (cell.is_quoted || header_->kind == Header::Kind::dense_table))) {
    throw IdIsName(fmt::format("the id {} is a name", io::in_quotes(cell.text)));
  }
  const std::uint64_t id = parse_id(cell.text, "a vertex id");
  if (id >= kMaxDimension) {
    throw BadLine(fmt::format("the vertex id {} is past the limit of {}", id, kMaxDimension - 1));
  }
  return id;
}

std::uint64_t TableParser::id(const Cell& cell) {
  if (header_->id_kind == Header::IdKind::numbers) {
    return take_stray(cell) ? 0 : number(cell);
  }
  if (header_->id_kind == Header::IdKind::digits && !is_digits(cell.text) && !cell.is_quoted &&
      !take_stray(cell)) {
    return parsed_->names.add(std::to_string(number(cell)));
  }
  if (!cell.is_quoted) {
    refuse_error_cell(cell.text);
  }
  check_name(cell.text);
  return parsed_->names.add(cell.text);
}

double TableParser::edge_value(std::string_view cell) {
  if (header_->has_dictionaries && is_dictionary(cell)) {
    const std::optional<std::string_view> weight = weight_in(cell);
    parsed_->has_weights |= weight.has_value();
    return weight ? usable_value(purpose_, parse_value(*weight)) : 1;
  }
  if (header_->has_dictionaries) {
    throw BadLine(
        fmt::format("has {}, where the first edge has a dictionary", io::in_quotes(cell)));
  }
  if (cell.empty()) {
    throw BadLine("has an empty field in place of a value");
  }
  refuse_error_cell(cell);
  const std::optional<bool> truth = truth_of(cell);
  return truth ? static_cast<double>(*truth) : usable_value(purpose_, parse_value(cell));
}

void TableParser::add_edge(Row row) {
  check_count(row);
  const Cell& from = row[header_->id_fields[0]];
  const Cell& to = row[header_->id_fields[1]];
  if (!from.text.empty() && from.text == header_->id_titles[0] &&
      to.text == header_->id_titles[1] && !is_digits(from.text)) {
    throw BadLine("repeats the titles; keep only the first line of them");
  }
  // R quotes every name, and writes a missing one as a bare NA.
  for (const auto& [end, other] : {std::pair{&from, &to}, {&to, &from}}) {
    if (end->text == "NA" && !end->is_quoted && other->is_quoted) {
      throw BadLine("has NA, a missing value, in place of an id");
    }
  }
  const std::uint64_t source = id(from);
  const std::uint64_t target = header_->is_vector ? source : id(to);
  const double value =
      keeps_values(*header_, purpose_) ? edge_value(row[header_->value_field].text) : 0;
  parsed_->entries.add(*header_, purpose_, source, target, detail::to_bits(value));
}

void TableParser::add_neighbours(Row row) {
  const std::uint64_t vertex = id(row[0]);
  parsed_->entries.listed_vertices.push_back(vertex);
  for (const Cell& cell : row.first(filled_cells(row)).subspan(1)) {
    parsed_->entries.add(*header_, purpose_, vertex, id(cell), 0);
  }
}

void TableParser::add_dense_row(Row row) {
  check_count(row);
  const std::uint64_t label = header_->has_row_labels ? id(row[0]) : parsed_->lines;
  if (header_->has_row_labels) {
    parsed_->entries.listed_vertices.push_back(label);
  }
  for (int field = header_->value_field; field < header_->fields; ++field) {
    const std::string_view cell = row[field].text;
    const double value = cell.empty() || cell == "NA" ? 0 : edge_value(cell);
    if (!needs_values(purpose_) && !std::isfinite(value)) {
      throw BadLine(fmt::format("has {}, which may stand for an edge or for none; write 0 for none",
                                io::in_quotes(cell)));
    }
    // A vector's zeros are entries, but a mask of ones and zeros selects only its ones.
    if (value != 0 || (header_->is_vector && purpose_ == Purpose::matrix)) {
      parsed_->entries.add(*header_, purpose_, label, field - header_->value_field,
                           detail::to_bits(value));
    }
  }
}

void TableParser::parse(std::string_view line) {
  const auto is_filler = [](char letter) {
    return letter == ' ' || letter == '\t' || letter == ',' || letter == ';' || letter == '\f' ||
           letter == '\v';
  };
  if (std::ranges::all_of(line, is_filler) || is_comment(line)) {
    return;
  }
  line_ = line;
  stray_ = {};
  const Row row = splitter_.split(line);
  if (filled_cells(row) == 0) {
    return;
  }
  if (header_->kind == Header::Kind::edge_list) {
    add_edge(row);
  } else if (header_->kind == Header::Kind::dense_table) {
    add_dense_row(row);
  } else {
    add_neighbours(row);
  }
  ++parsed_->lines;
}

}  // namespace lockstep::sparse
