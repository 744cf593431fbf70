/// The evidence for a vector in a table of one column or two.
#include "sparse/formats/tables/vector.hpp"

#include <algorithm>
#include <set>

#include "io/text/strings.hpp"
#include "sparse/formats/parse/cells.hpp"
#include "sparse/formats/parse/number_scanner.hpp"
#include "sparse/formats/parse/vertex_names.hpp"

namespace lockstep::sparse {
namespace {

bool is_value_cell(std::string_view cell) { return is_number(cell) || truth_of(cell); }

/// Whether every line has so many fields, of which the last is a value.
bool end_in_values(SampleLines lines, std::size_t fields) {
  return !lines.empty() && std::ranges::all_of(lines, [&](const Sample::Line& line) {
    return line.cells.size() == fields && is_value_cell(line.cells.back());
  });
}

/// Whether the two words are titles such as "vertex,value", or those that pandas and R give to a
/// series.
bool has_vector_titles(const Sample::Line& first) {
  if (first.cells.size() != 2 || is_number(first[0]) ||
      (is_number(first[1]) && !first[0].empty())) {
    return false;
  }
  const ColumnRole role = role_of_title(first[1]);
  return first[0].empty() || (!endpoint_columns(first.cells) &&
                              (role == ColumnRole::weight || role == ColumnRole::quantity));
}

/// Whether each line begins with an id that no other line has.
bool has_distinct_ids(SampleLines lines) {
  std::set<std::string_view> seen;
  return std::ranges::all_of(lines, [&](const Sample::Line& line) {
    return (is_digits(line[0]) || !is_value_cell(line[0])) && seen.insert(line[0]).second;
  });
}

/// Whether the lines are in the order in which a vector is written, and are not the edges of a path
/// or a ring, which lead to the next number.
bool is_ordered_like_vector(SampleLines lines) {
  constexpr std::size_t kMinLines = 3;
  const auto leads_to_next = [](const Sample::Line& line) {
    return is_digits(line[0]) &&
           io::parse_whole(line[1]) == io::parse_whole(line[0]).value_or(0) + 1;
  };
  return lines.size() >= kMinLines &&
         std::ranges::is_sorted(lines, name_precedes,
                                [](const Sample::Line& line) { return line.cells[0]; }) &&
         2 * std::ranges::count_if(lines, leads_to_next) < std::ssize(lines);
}

/// pandas titles an unnamed column 0, which stands out only above numbers that have a point.
void refuse_default_title(SampleLines lines) {
  const auto is_whole = [](const Sample::Line& line) { return is_digits(line[0]); };
  if (lines.size() > 1 && lines[0][0] == "0" && std::ranges::none_of(lines.subspan(1), is_whole)) {
    throw BadLine(
        "0 may be the title that pandas gives a column, or its first value; title the column "
        "value");
  }
}

}  // namespace

bool describe_vector(const Sample& sample, const ReadOptions& options, Header& header) {
  const Sample::Line& first = sample.lines[0];
  const bool has_asked_titles =
      !options.columns.empty() && std::ranges::count(first.cells, options.columns[0]) > 0;
  if (options.layout == Layout::matrix || has_asked_titles) {
    return false;
  }
  const bool is_asked = options.layout == Layout::vector;
  const std::size_t fields = first.cells.size();
  const bool has_titles =
      has_vector_titles(first) || ((fields == 1 || (is_asked && !endpoint_columns(first.cells))) &&
                                   !is_value_cell(first.cells.back()));
  const SampleLines lines = SampleLines(sample.lines).subspan(has_titles ? 1 : 0);
  if (fields > 2 || !end_in_values(lines, fields)) {
    return false;
  }
  if (fields == 2 && (!has_titles || is_asked) && !has_distinct_ids(lines)) {
    return false;
  }
  if (fields == 2 && !has_titles && !is_asked) {
    if (options.layout) {
      return false;
    }
    if (std::ranges::all_of(lines,
                            [](const Sample::Line& line) { return is_id_number(line[1]); })) {
      header.may_be_vector = is_ordered_like_vector(lines);
      return false;
    }
  }
  if (fields == 1 && !has_titles) {
    refuse_default_title(lines);
  }
  header.is_vector = true;
  header.uses_layout = is_asked;
  header.kind = fields == 1 ? Header::Kind::dense_table : Header::Kind::edge_list;
  header.field = Header::Field::real;
  header.body_offset = has_titles ? first.end : sample.start;
  header.fields = static_cast<int>(fields);
  header.id_fields = {0, 0};
  header.value_field = header.fields - 1;
  header.is_plain = false;
  if (fields == 2) {
    detect_id_kind(lines, {0}, options, header);
  }
  return true;
}

}  // namespace lockstep::sparse
