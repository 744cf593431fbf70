/// The fast parser for lines of numbers, which hands any unusual line to the `TableParser`.
#include "sparse/formats/parse/entry_parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include "io/text/text_file.hpp"
#include "sparse/formats/parse/number_scanner.hpp"
#include "sparse/formats/parse/table_parser.hpp"

namespace lockstep::sparse {
namespace {

using exec::Index;
using exec::Word;
using Field = Header::Field;
constexpr Word kSignBit = Word{1} << 63;

/// Parses the lines of Matrix Market, and of edge lists that hold numbers alone. Large files spend
/// their time in this loop.
class NumericLineParser {
 public:
  NumericLineParser(const Header& header, Purpose purpose, std::string_view text)
      : header_(&header),
        purpose_(purpose),
        is_edge_list_(!header.is_matrix_market()),
        keeps_values_(keeps_values(header, purpose)),
        watches_zeros_(is_edge_list_ && header.may_be_names),
        scanner_(text, header.separator) {}

  NumberScanner& scanner() { return scanner_; }

  /// Parses one line. If it throws, it has added nothing.
  void parse(HostEntries& entries) {
    taken_ = 0;
    if (header_->kind == Header::Kind::array) {
      const Word bits = value();
      finish_line();
      entries.values.push_back(bits);
      return;
    }
    const Index row = index("the row", header_->shape.rows);
    const Index column = index("the column", header_->shape.columns);
    const Word bits = value();
    finish_line();
    entries.add(*header_, purpose_, row, column, bits);
  }

 private:
  [[noreturn]] void refuse_count() const {
    throw BadLine(fmt::format("has {} field{}, where the banner calls for {}", taken_,
                              taken_ == 1 ? "" : "s", header_->fields));
  }

  void finish_line() {
    for (; scanner_.has_field(); ++taken_) {
      scanner_.text();
    }
    if (taken_ != header_->fields) {
      refuse_count();
    }
  }

  NumberScanner& next() {
    if (!scanner_.has_field()) {
      refuse_count();
    }
    ++taken_;
    return scanner_;
  }

  [[noreturn]] void refuse_index(const char* what, Index id) const {
    throw BadLine(fmt::format("{} {} is out of range: the matrix is {} x {}, counted from 1", what,
                              id, header_->shape.rows, header_->shape.columns));
  }

  Index index(const char* what, Index dimension) {
    const char* begin = next().position();
    const Index id = scanner_.whole(what);
    const bool is_padded = watches_zeros_ && begin[0] == '0' && begin[1] >= '0' && begin[1] <= '9';
    if (is_edge_list_ ? id >= kMaxDimension || is_padded : id - 1 >= dimension) {
      refuse_index(what, id);
    }
    return id;
  }

  /// The bits of the line's value. A complex number gives a part that isn't zero, if it has one.
  Word value() {
    if (header_->field == Field::pattern || (is_edge_list_ && !keeps_values_)) {
      return 0;
    }
    if (header_->field == Field::integer && keeps_values_) {
      const Word bits = next().integer();
      if (bits == kSignBit && header_->symmetry == Header::Symmetry::skew) {
        throw BadLine("the value's mirror image overflows int64");
      }
      return bits;
    }
    const double first = usable_value(purpose_, next().real());
    const double second = header_->field == Field::complex ? next().real() : 0;
    return detail::to_bits(second != 0 ? second : first);
  }

  const Header* header_;
  Purpose purpose_;
  bool is_edge_list_;
  bool keeps_values_;
  bool watches_zeros_;
  NumberScanner scanner_;
  int taken_ = 0;
};

/// `at` is left at the position of any error.
void parse_numeric_lines(const Header& header, Purpose purpose, std::string_view text,
                         ParsedChunk& parsed, const char*& at) {
  NumericLineParser parser(header, purpose, text);
  TableParser rows(header, purpose, text, parsed);
  const char* line = nullptr;
  for (bool is_done = false; !is_done;) {
    try {
      for (line = nullptr; parser.scanner().next_line(); line = nullptr) {
        line = parser.scanner().position();
        parser.parse(parsed.entries);
        ++parsed.lines;
      }
      is_done = true;
    } catch (const BadLine&) {
      at = parser.scanner().position();
      if (header.is_matrix_market() || line == nullptr) {
        throw;
      }
      // The table parser either reads the unusual line, or gives a better error.
      const std::string_view rest = text.substr(line - text.data());
      rows.parse(rest.substr(0, rest.find_first_of("\r\n")));
      parser.scanner().skip_line();
    }
  }
}

void parse_table_lines(const Header& header, Purpose purpose, std::string_view text,
                       ParsedChunk& parsed, const char*& at) {
  TableParser rows(header, purpose, text, parsed);
  while (!text.empty()) {
    const std::size_t length = std::ranges::find_if(text, io::is_line_end) - text.begin();
    at = text.data();
    rows.parse(text.substr(0, length));
    text.remove_prefix(length + 1);
  }
}

}  // namespace

double usable_value(Purpose purpose, double value) {
  if (purpose != Purpose::lengths || value > -std::numeric_limits<double>::infinity()) {
    return value;
  }
  throw BadLine("the value is NaN or minus infinity, which is no length or weight of an edge");
}

void HostEntries::add(const Header& header, Purpose purpose, Index row, Index column, Word value) {
  const auto push = [&] {
    rows.push_back(row);
    columns.push_back(column);
    if (keeps_values(header, purpose)) {
      values.push_back(value);
    }
  };
  push();
  if (row == column && purpose == Purpose::graph && header.kind == Header::Kind::edge_list) {
    listed_vertices.push_back(row);
  }
  if (purpose != Purpose::graph && header.symmetry != Header::Symmetry::general && row != column) {
    (row < column ? mirrored_upper : mirrored_lower) = true;
    std::swap(row, column);
    if (header.symmetry == Header::Symmetry::skew) {
      value = header.field == Field::integer ? 0 - value : value ^ kSignBit;
    }
    push();
  }
}

void HostEntries::clear() {
  rows.clear();
  columns.clear();
  values.clear();
  listed_vertices.clear();
}

void NarrowEntries::assign(const HostEntries& entries) {
  max_ids = {};
  has_id_zero = false;
  for (const auto& [ids, narrow, max_id] : {std::tuple{&entries.rows, &rows, &max_ids.rows},
                                            {&entries.columns, &columns, &max_ids.columns}}) {
    if (!ids->empty()) {
      *max_id = std::ranges::max(*ids);
      has_id_zero |= std::ranges::min(*ids) == 0;
    }
    narrow->assign(*ids, exec::width_for(*max_id));
  }
  values.assign(entries.values, sizeof(Word));
}

void parse_lines(const Header& header, Purpose purpose, std::string_view text,
                 ParsedChunk& parsed) {
  // The work is done on this thread's stack, since `parsed` may share a cache line with the next
  // thread's.
  ParsedChunk local{std::move(parsed.entries), std::move(parsed.narrow)};
  local.entries.clear();
  const char* at = text.data();
  const auto fail = [&](const std::exception& fault, bool wants_names) {
    local.fault = {static_cast<std::size_t>(at - text.data()), fault.what(), wants_names};
  };
  try {
    const bool is_plain = header.is_plain && header.id_kind == Header::IdKind::numbers;
    (is_plain || header.is_matrix_market() ? parse_numeric_lines : parse_table_lines)(
        header, purpose, text, local, at);
    if (has_final_ids(header)) {
      local.narrow.assign(local.entries);
    }
  } catch (const IdIsName& fault) {
    fail(fault, true);
  } catch (const std::exception& fault) {
    fail(fault, false);
  }
  parsed = std::move(local);
}

}  // namespace lockstep::sparse
