/// Parses the parts of a Matrix Market file that no table has.
#include "sparse/formats/matrix_market.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/text/strings.hpp"
#include "lockstep/io/parameters.hpp"
#include "sparse/formats/parse/cells.hpp"
#include "sparse/formats/parse/number_scanner.hpp"
#include "sparse/formats/parse/vertex_names.hpp"

namespace lockstep::sparse {
namespace {

using Kind = Header::Kind;
using Field = Header::Field;
using Symmetry = Header::Symmetry;

/// Looks up one word of the banner. `what` names the word in an error.
template <class T>
T banner_word(const std::string& word, std::string_view what, const io::Words<T>& known) {
  std::vector<std::string> names;
  for (const auto& [name, meaning] : known) {
    if (name == word) {
      return meaning;
    }
    names.push_back(name);
  }
  throw BadLine(fmt::format("the banner's {} is {}, and should be one of: {}", what,
                            io::in_quotes(word), fmt::join(names, ", ")));
}

/// The number of values that an array lists, which with a symmetry is one triangle's.
std::uint64_t array_entries(const Header& header) {
  const auto [rows, columns] = header.shape;
  std::uint64_t all = 0;
  if (__builtin_mul_overflow(rows, columns, &all)) {
    throw BadLine(
        fmt::format("the number of entries in an array of {} x {} overflows", rows, columns));
  }
  if (header.symmetry == Symmetry::general) {
    return all;
  }
  return (all - rows) / 2 + (header.symmetry == Symmetry::skew ? 0 : rows);
}

}  // namespace

void parse_banner(const std::vector<std::string>& words, Header& header) {
  if (words.size() != 5 || words[0] != "matrixmarket") {
    throw BadLine("the banner should read %%MatrixMarket matrix FORMAT FIELD SYMMETRY");
  }
  banner_word<bool>(words[1], "object", {{"matrix", true}});
  header.kind = banner_word<Kind>(words[2], "format",
                                  {{"coordinate", Kind::coordinate}, {"array", Kind::array}});
  header.field = banner_word<Field>(words[3], "field",
                                    {{"real", Field::real},
                                     {"double", Field::real},
                                     {"integer", Field::integer},
                                     {"unsigned-integer", Field::integer},
                                     {"pattern", Field::pattern},
                                     {"complex", Field::complex}});
  header.symmetry = banner_word<Symmetry>(words[4], "symmetry",
                                          {{"general", Symmetry::general},
                                           {"symmetric", Symmetry::symmetric},
                                           {"skew-symmetric", Symmetry::skew},
                                           {"hermitian", Symmetry::symmetric}});
  if (header.field == Field::pattern &&
      (header.kind == Kind::array || header.symmetry == Symmetry::skew)) {
    throw BadLine("a pattern has no values, so it can be neither an array nor skew-symmetric");
  }
  header.fields = (header.kind == Kind::array ? 0 : 2) +
                  static_cast<int>(header.field != Field::pattern) +
                  static_cast<int>(header.field == Field::complex);
}

void parse_size_line(std::string_view line, Header& header) {
  const bool is_array = header.kind == Kind::array;
  if (split_words(line).size() != (is_array ? 2 : 3)) {
    throw BadLine(fmt::format("the size line is {}, and should give the numbers of {}",
                              io::in_quotes(io::trimmed(line)),
                              is_array ? "rows and columns" : "rows, columns and entries"));
  }
  NumberScanner fields(line, ' ');
  const auto next = [&](const char* what) {
    fields.has_field();
    return fields.whole(what);
  };
  header.shape = {next("the number of rows"), next("the number of columns")};
  if (header.symmetry != Symmetry::general && header.shape.rows != header.shape.columns) {
    throw BadLine(fmt::format("a matrix with a symmetry must be square, and this one is {} x {}",
                              header.shape.rows, header.shape.columns));
  }
  header.declared_entries = is_array ? array_entries(header) : next("the number of entries");
}

void parse_name_comment(std::string_view comment, Header& header, std::uint64_t& name_bytes) {
  GraphTableSplitter splitter(',');
  const std::string_view index = io::next_word(comment);
  const std::span<const Cell> cells = splitter.split(comment);
  if (io::parse_whole(index) != header.labels.size() + 1 || cells.size() != 1) {
    throw BadLine(fmt::format("should give the name of index {}", header.labels.size() + 1));
  }
  check_name(cells[0].text);
  name_bytes += cells[0].text.size() + sizeof(std::string);
  if (name_bytes > kMaxNameBytes) {
    throw BadLine(fmt::format("the names are past the limit of {} bytes in all", kMaxNameBytes));
  }
  header.labels.emplace_back(cells[0].text);
}

void check_name_count(Header& header) {
  header.is_vector = header.shape.rows > 1 && header.shape.columns == 1 && !header.labels.empty();
  if (header.shape.rows != header.shape.columns && !header.is_vector) {
    header.labels.clear();
  }
  if (!header.labels.empty() && header.labels.size() != header.shape.rows) {
    throw BadLine(fmt::format("the matrix has {} rows, and the comments name {}", header.shape.rows,
                              header.labels.size()));
  }
}

bool add_array_entries(const Header& header, Purpose purpose, std::span<const exec::Index> values,
                       exec::Index values_before, HostEntries& entries) {
  using exec::Index;
  const Index rows = header.shape.rows;
  const auto first_row = [&](Index column) {
    return header.symmetry == Symmetry::general
               ? 0
               : column + (header.symmetry == Symmetry::skew ? 1 : 0);
  };
  const bool is_integer = header.field == Field::integer && keeps_values(header, purpose);
  bool has_zeros = false;
  Index column = 0;
  Index row = first_row(0) + values_before;
  for (const exec::Index value : values) {
    while (row >= rows) {
      row = row - rows + first_row(++column);
    }
    ++row;
    const bool is_zero = is_integer ? value == 0 : detail::from_bits<double>(value) == 0;
    has_zeros |= is_zero;
    if (!is_zero || !is_for_graph(purpose)) {
      entries.add(header, purpose, row, column + 1, value);
    }
  }
  return has_zeros;
}

}  // namespace lockstep::sparse
