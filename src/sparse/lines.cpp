#include "sparse/lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "io/text/text_file.hpp"
#include "sparse/fields.hpp"
#include "sparse/rows.hpp"

namespace lockstep::sparse {
namespace {

using Word = std::uint64_t;
using Field = Header::Field;
constexpr Word kSignBit = Word{1} << 63;

/// For Matrix Market, and for edge lists of numbers alone. This is the loop that large files spend
/// their time in.
class LineParser {
 public:
  LineParser(const Header& header, Purpose purpose, std::string_view text)
      : header_(&header),
        purpose_(purpose),
        is_edge_list_(!header.is_market()),
        keeps_values_(keeps_values(header, purpose)),
        watches_zeros_(is_edge_list_ && header.may_be_names),
        fields_(text, header.separator) {}

  Fields& fields() { return fields_; }

  /// Adds nothing if it throws.
  void parse(HostEntries& entries) {
    taken_ = 0;
    if (header_->kind == Header::Kind::array) {
      const Word bits = value();
      finish_line();
      entries.values.push_back(bits);
      return;
    }
    const Word row = index("the row", header_->shape.rows);
    const Word column = index("the column", header_->shape.columns);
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
    for (; fields_.has_field(); ++taken_) {
      fields_.text();
    }
    if (taken_ != header_->fields) {
      refuse_count();
    }
  }

  Fields& next() {
    if (!fields_.has_field()) {
      refuse_count();
    }
    ++taken_;
    return fields_;
  }

  [[noreturn]] void refuse_index(const char* what, Word id) const {
    throw BadLine(fmt::format("{} {} is out of range: the matrix is {} x {}, counted from 1", what,
                              id, header_->shape.rows, header_->shape.columns));
  }

  Word index(const char* what, Word dimension) {
    const char* begin = next().position();
    const Word id = fields_.whole(what);
    const bool is_padded = watches_zeros_ && begin[0] == '0' && begin[1] >= '0' && begin[1] <= '9';
    if (is_edge_list_ ? id >= kLargestDimension || is_padded : id - 1 >= dimension) {
      refuse_index(what, id);
    }
    return id;
  }

  /// A complex number gives one of its parts that isn't zero, if there is one.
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
    const double first = next().real();
    const double second = header_->field == Field::complex ? next().real() : 0;
    return detail::to_bits(second != 0 ? second : first);
  }

  const Header* header_;
  Purpose purpose_;
  bool is_edge_list_;
  bool keeps_values_;
  bool watches_zeros_;
  Fields fields_;
  int taken_ = 0;
};

/// `at` follows the parsing, for a fault's place.
void parse_plain(const Header& header, Purpose purpose, std::string_view text, Parsed& parsed,
                 const char*& at) {
  LineParser parser(header, purpose, text);
  RowParser rows(header, purpose, text, parsed);
  const char* line = nullptr;
  for (bool is_done = false; !is_done;) {
    try {
      for (line = nullptr; parser.fields().next_line(); line = nullptr) {
        line = parser.fields().position();
        parser.parse(parsed.entries);
        ++parsed.lines;
      }
      is_done = true;
    } catch (const BadLine&) {
      at = parser.fields().position();
      if (header.is_market() || line == nullptr) {
        throw;
      }
      // The slower parser takes an unusual line, or knows better what is wrong with it.
      const std::string_view rest = text.substr(line - text.data());
      rows.parse(rest.substr(0, rest.find_first_of("\r\n")));
      parser.fields().skip_line();
    }
  }
}

void parse_rows(const Header& header, Purpose purpose, std::string_view text, Parsed& parsed,
                const char*& at) {
  RowParser rows(header, purpose, text, parsed);
  while (!text.empty()) {
    const std::size_t length = std::ranges::find_if(text, io::is_line_end) - text.begin();
    at = text.data();
    rows.parse(text.substr(0, length));
    text.remove_prefix(length + 1);
  }
}

}  // namespace

void HostEntries::add(const Header& header, Purpose purpose, Word row, Word column, Word value) {
  const auto push = [&] {
    rows.push_back(row);
    columns.push_back(column);
    if (keeps_values(header, purpose)) {
      values.push_back(value);
    }
  };
  push();
  if (row == column && purpose == Purpose::graph && header.kind == Header::Kind::edge_list) {
    heads.push_back(row);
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
  heads.clear();
}

void NarrowEntries::assign(const HostEntries& entries) {
  highest = {};
  has_id_zero = false;
  for (const auto& [ids, narrow, most] : {std::tuple{&entries.rows, &rows, &highest.rows},
                                          {&entries.columns, &columns, &highest.columns}}) {
    if (!ids->empty()) {
      *most = std::ranges::max(*ids);
      has_id_zero |= std::ranges::min(*ids) == 0;
    }
    narrow->assign(*ids, exec::width_for(*most));
  }
  values.assign(entries.values, sizeof(Word));
}

void parse_lines(const Header& header, Purpose purpose, std::string_view text, Parsed& parsed) {
  // On this thread's stack, since the next thread's `Parsed` may share a cache line.
  Parsed own{std::move(parsed.entries), std::move(parsed.narrow)};
  own.entries.clear();
  const char* at = text.data();
  const auto fail = [&](const std::exception& fault, bool wants_names) {
    own.fault = {static_cast<std::size_t>(at - text.data()), fault.what(), wants_names};
  };
  try {
    const bool is_plain = header.is_plain && header.spelling == Header::Spelling::numbers;
    (is_plain || header.is_market() ? parse_plain : parse_rows)(header, purpose, text, own, at);
    if (has_final_ids(header)) {
      own.narrow.assign(own.entries);
    }
  } catch (const IdIsName& fault) {
    fail(fault, true);
  } catch (const std::exception& fault) {
    fail(fault, false);
  }
  parsed = std::move(own);
}

}  // namespace lockstep::sparse
