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

/// The number of lines that have so many fields, of which the last is a value.
std::size_t count_value_lines(SampleLines lines, std::size_t fields) {
  return std::ranges::count_if(lines, [&](const Sample::Line& line) {
    return line.cells.size() == fields && is_value_cell(line.cells.back());
  });
}

/// Whether two titles are like "vertex,value", or those that pandas and R give to a series.
bool are_vector_titles(const Sample::Line& titles) {
  const ColumnRole role = role_of_title(titles[1]);
  return titles[0].empty() || role == ColumnRole::weight || role == ColumnRole::quantity;
}

/// Whether each line begins with an id that no other line has.
bool has_distinct_ids(SampleLines lines) {
  std::set<std::string_view> seen;
  return std::ranges::all_of(lines, [&](const Sample::Line& line) {
    return (is_digits(line[0]) || !is_value_cell(line[0])) && seen.insert(line[0]).second;
  });
}

/// Whether the lines are in the order in which a vector is written, and are not a path or a ring.
bool is_ordered_like_vector(SampleLines lines) {
  constexpr std::size_t kMinLines = 3;
  return lines.size() >= kMinLines &&
         std::ranges::is_sorted(lines, name_precedes,
                                [](const Sample::Line& line) { return line.cells[0]; }) &&
         !resembles_path(lines);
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

/// Judges lines of two fields whose titles, if they have any, don't tell what they are.
bool are_ids_with_values(SampleLines lines, const ReadOptions& options, Header& header) {
  if (count_value_lines(lines, 2) < lines.size() || !has_distinct_ids(lines)) {
    return false;
  }
  if (options.layout) {
    return options.layout == Layout::vector;
  }
  const bool may_be_ids =
      std::ranges::all_of(lines, [](const Sample::Line& line) { return is_id_number(line[1]); });
  header.may_be_vector = may_be_ids && is_ordered_like_vector(lines);
  return !may_be_ids;
}

}  // namespace

bool describe_vector(const Sample& sample, const ReadOptions& options, Header& header) {
  const Sample::Line& first = sample.lines[0];
  const std::size_t fields = first.cells.size();
  const bool has_asked_titles =
      !options.columns.empty() && std::ranges::count(first.cells, options.columns[0]) > 0;
  if (fields > 2 || options.layout == Layout::matrix || has_asked_titles ||
      endpoint_columns(first.cells)) {
    return false;
  }
  const bool has_titles = first[0].empty() || std::ranges::none_of(first.cells, is_value_cell);
  const SampleLines lines = SampleLines(sample.lines).subspan(has_titles ? 1 : 0);
  // Where the form is clear, a few bad lines are left for the parser to name.
  const bool is_clear = fields == 1 || (has_titles && are_vector_titles(first));
  if (2 * count_value_lines(lines, fields) <= lines.size() ||
      (!is_clear && !are_ids_with_values(lines, options, header))) {
    return false;
  }
  if (fields == 1 && !has_titles) {
    refuse_default_title(lines);
  }
  header.is_vector = true;
  header.uses_layout = options.layout == Layout::vector;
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
