/// Detects which fields of an edge list hold its ids and values, and whether the ids are names.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <utility>

#include "io/text/strings.hpp"
#include "sparse/formats/parse/cells.hpp"
#include "sparse/formats/parse/number_scanner.hpp"
#include "sparse/formats/tables/layout.hpp"
#include "sparse/formats/tables/titles.hpp"

namespace lockstep::sparse {
namespace {

using FieldList = std::vector<int>;

template <class Test>
bool all_cells(const Table& table, int field, const Test& holds) {
  return std::ranges::all_of(table.lines,
                             [&](const Sample::Line& line) { return holds(line[field]); });
}

/// Whether any cell begins like a number. A unit or a decimal comma must not make a column of
/// values pass for a column of notes.
bool may_hold_values(const Table& table, int field) {
  return !all_cells(table, field, [](std::string_view cell) {
    const std::size_t digit = cell.find_first_not_of("+-.");
    return digit == std::string_view::npos ||
           (std::isdigit(static_cast<unsigned char>(cell[digit])) == 0 && !is_dictionary(cell));
  });
}

FieldList fields_with_role(const Table& table, FieldList fields, ColumnRole role) {
  std::erase_if(fields, [&](int field) { return role_of_title(table.titles[field]) != role; });
  return fields;
}

FieldList all_fields(const Table& table) {
  FieldList fields;
  for (int field = 0; field < std::ssize(table.titles); ++field) {
    fields.push_back(field);
  }
  return fields;
}

std::string titles_of(const Table& table, const FieldList& fields) {
  std::vector<std::string> titles;
  for (const int field : fields) {
    titles.push_back(io::in_quotes(table.titles[field]));
  }
  return fmt::format("{}", fmt::join(titles, ", "));
}

int field_titled(const Table& table, const std::string& title) {
  if (std::ranges::count(table.titles, title) != 1) {
    throw BadLine(fmt::format("--columns needs one column titled {}, and the titles are {}",
                              io::in_quotes(title), titles_of(table, all_fields(table))));
  }
  return static_cast<int>(std::ranges::find(table.titles, title) - table.titles.begin());
}

/// Finds the only two columns that can hold the endpoints: the others are titled as something else,
/// or hold another kind of data. Throws a `BadLine` if more or fewer than two remain.
std::array<int, 2> ends_by_elimination(const Table& table) {
  FieldList candidates = all_fields(table);
  const auto drop = [&](const auto& is_no_endpoint) {
    for (auto at = std::ssize(candidates) - 1; at >= 0 && candidates.size() > 2; --at) {
      if (is_no_endpoint(candidates[at])) {
        candidates.erase(candidates.begin() + at);
      }
    }
  };
  std::erase_if(candidates, [&](int field) {
    return role_of_title(table.titles[field]) == ColumnRole::weight ||
           std::cmp_less(field, table.first_field());
  });
  drop([&](int field) {
    return field == 0 && table.titles[0] == "X" && counts_lines(table.lines, 0);
  });
  drop([&](int field) { return role_of_title(table.titles[field]) == ColumnRole::quantity; });
  drop([&](int field) { return role_of_title(table.titles[field]) == ColumnRole::bookkeeping; });
  drop([&](int field) {
    return all_cells(table, field, is_number) && !all_cells(table, field, is_id_number);
  });
  const auto is_numeric = [&](int field) { return all_cells(table, field, is_number); };
  const auto numeric = std::ranges::count_if(candidates, is_numeric);
  if (std::ssize(candidates) - numeric == 2 && numeric != 2) {
    drop(is_numeric);
  } else if (numeric == 2 && candidates.size() != 4 && is_numeric(candidates[0]) &&
             is_numeric(candidates[1])) {
    candidates.resize(2);
  }
  // In "id,name,manager", it is the id that goes with the manager.
  const bool passes_over_an_end =
      candidates.size() == 2 && is_numeric(candidates[0]) != is_numeric(candidates[1]) &&
      std::cmp_greater(candidates[0], table.first_field()) &&
      role_of_title(table.titles[candidates[0] - 1]) == ColumnRole::bookkeeping;
  if (candidates.size() != 2 || passes_over_an_end) {
    throw BadLine(fmt::format(
        "the titles {} don't tell which two columns hold the ends of an edge; give --columns "
        "FROM,TO, or title them source and target",
        titles_of(table, all_fields(table))));
  }
  const bool is_reversed = endpoint_titled(table.titles[candidates[0]]) == 1 ||
                           endpoint_titled(table.titles[candidates[1]]) == 0;
  return {candidates[is_reversed ? 1 : 0], candidates[is_reversed ? 0 : 1]};
}

/// The field of the values, chosen by the titles, or -1 if there is none.
int titled_value(const Table& table, const Header& header, Purpose purpose) {
  FieldList others = all_fields(table);
  std::erase_if(others, [&](int field) { return std::ranges::count(header.id_fields, field) > 0; });
  for (const ColumnRole role : {ColumnRole::weight, ColumnRole::quantity, ColumnRole::unknown}) {
    FieldList found = fields_with_role(table, others, role);
    std::erase_if(found, [&](int field) {
      // R titles the row numbers X when it reads its own file back.
      return role != ColumnRole::weight &&
             (!may_hold_values(table, field) || (field == 0 && counts_lines(table.lines, 0)));
    });
    if (found.size() > 1 && needs_values(purpose)) {
      throw BadLine(fmt::format(
          "each of the columns {} could hold the values; give --columns FROM,TO,VALUE, or "
          "--columns FROM,TO for none",
          titles_of(table, found)));
    }
    if (!found.empty()) {
      return found[0];
    }
  }
  return -1;
}

/// Whether titles such as x and y, or start and end, may be attributes of edges whose endpoints are
/// in earlier columns.
bool has_rival_ends(const Table& table, const EndpointColumns& ends) {
  FieldList before = all_fields(table);
  before.resize(std::ranges::min(ends.fields));
  return !ends.is_certain && fields_with_role(table, before, ColumnRole::unknown).size() >= 2;
}

void choose_titled_columns(const Table& table, Purpose purpose, const ReadOptions& options,
                           Header& header) {
  if (header.uses_columns) {
    const std::vector<std::string>& asked = options.columns;
    header.id_fields = {field_titled(table, asked[0]), field_titled(table, asked[1])};
    header.value_field =
        asked.size() > 2 && needs_values(purpose) ? field_titled(table, asked[2]) : -1;
  } else {
    const std::optional<EndpointColumns> ends = endpoint_columns(table.titles);
    header.id_fields =
        ends && !has_rival_ends(table, *ends) ? ends->fields : ends_by_elimination(table);
    header.value_field = titled_value(table, header, purpose);
  }
  header.id_titles = {table.titles[header.id_fields[0]], table.titles[header.id_fields[1]]};
  std::string notice =
      fmt::format("edges go from column {} to column {}", io::in_quotes(header.id_titles[0]),
                  io::in_quotes(header.id_titles[1]));
  if (needs_values(purpose)) {
    notice += header.value_field < 0
                  ? ", and each has the value 1"
                  : ", with values from column " + io::in_quotes(table.titles[header.value_field]);
  }
  header.notices.push_back(notice);
}

/// Whether an untitled table's first field may only number the lines, as pandas and R write them
/// without a header. The edges of a path or a ring count up too, but lead to the next number.
bool may_begin_with_index(const Table& table) {
  constexpr std::size_t kMinLinesToTell = 8;
  const Sample::Line& line = table.lines[0];
  if (!table.titles.empty() || table.fields < 3 || !counts_lines(table.lines, 0)) {
    return false;
  }
  const bool has_two_more_ids = !is_number(line[1]) || all_cells(table, 2, is_id_number);
  const bool stays =
      std::ranges::all_of(table.lines, [](const Sample::Line& edge) { return edge[0] == edge[1]; });
  return (line.quoted[0] && !line.quoted[1]) ||
         (table.lines.size() >= kMinLinesToTell && has_two_more_ids && !stays &&
          !resembles_path(table.lines));
}

void choose_untitled_columns(const Table& table, const ReadOptions& options, Header& header) {
  const int first = static_cast<int>(table.first_field());
  const Sample::Line& line = table.lines[0];
  if (header.fields < first + 2) {
    throw BadLine(fmt::format("{} is neither a Matrix Market banner nor an edge of two vertex ids",
                              io::in_quotes(io::trimmed(line.text))));
  }
  if (!options.layout && may_begin_with_index(table)) {
    throw BadLine(
        "the first column may number the lines, or hold an end of each edge; title the columns, or "
        "give --layout edges for the first two");
  }
  header.id_fields = {first, first + 1};
  header.value_field = header.fields > first + 2 ? first + 2 : -1;
  const std::string_view third = line[first + 2];
  const bool has_numbers = is_number(line[first]) && is_number(line[first + 1]);
  if (!options.layout && !has_numbers && header.value_field >= 0 && !is_number(third) &&
      !is_dictionary(third)) {
    throw BadLine(fmt::format(
        "any two of its {} fields could be the ends of an edge; title the columns, quote names "
        "that hold blanks, or give --layout edges for the first two",
        header.fields));
  }
  if (header.fields > first + 3) {
    header.notices.push_back(
        fmt::format("the first two of its {} fields are taken as the edge", header.fields - first));
  }
}

/// Counts the ids in a sample that aren't numbers.
struct IdCensus {
  void add(const Sample::Line& line, int field) {
    const std::string_view id = line[field];
    if (is_missing(id) || is_id_number(id)) {
      return;
    }
    ++in_field;
    has_text = true;
    has_hashtags |= is_marked_word(id);
    is_sure |= line.quoted[field] || seen.emplace(id, &line).first->second != &line;
  }

  std::map<std::string_view, const Sample::Line*> seen;
  std::size_t in_field = 0;
  bool has_text = false;
  bool has_hashtags = false;
  bool is_sure = false;  ///< Whether the ids are surely names: one is quoted, or is on two lines.
};

}  // namespace

void detect_id_kind(SampleLines lines, const std::vector<int>& fields, const ReadOptions& options,
                    Header& header) {
  // One word among numbers is more likely a mistake than a name, and the parser refuses it.
  IdCensus census;
  for (const int field : fields) {
    census.in_field = 0;
    for (const Sample::Line& line : lines) {
      census.add(line, field);
    }
    const bool is_lone_number = lines.size() == 1 && is_number(lines[0][field]);
    census.is_sure |= 2 * census.in_field > lines.size() && !is_lone_number;
  }
  header.has_text_ids = census.has_text;
  header.has_hashtags = census.has_hashtags || options.ids == Ids::names;
  if (options.ids == Ids::names || (!options.ids && census.is_sure)) {
    header.id_kind = Header::IdKind::names;
  }
}

void describe_edge_list(const Table& table, Purpose purpose, const ReadOptions& options,
                        Header& header) {
  if (header.uses_columns || (!table.titles.empty() && !table.has_default_titles)) {
    choose_titled_columns(table, purpose, options, header);
  } else {
    choose_untitled_columns(table, options, header);
  }
  const auto [row, column] = header.id_fields;
  detect_id_kind(table.lines, {row, column}, options, header);
  header.has_dictionaries =
      header.value_field >= 0 && is_dictionary(table.lines[0][header.value_field]);
  header.field = header.value_field >= 0 ? Header::Field::real : Header::Field::pattern;

  bool has_only_numbers = true;
  for (int field = 0; field < header.fields; ++field) {
    has_only_numbers &= all_cells(table, field, is_number);
  }
  header.is_plain = has_only_numbers && row == 0 && column == 1 &&
                    (header.value_field < 0 || header.value_field == 2) &&
                    !table.lines[0].quoted[0];

  const Sample::Line& first = table.lines[0];
  const auto is_word = [](const std::string& cell) {
    return !is_number(cell) && !is_dictionary(cell);
  };
  if (table.titles.empty() && !options.layout && header.id_kind == Header::IdKind::names &&
      std::ranges::all_of(first.cells, is_word)) {
    header.ambiguous_titles = {first.cells[0], first.cells[1]};
  }
}

}  // namespace lockstep::sparse
