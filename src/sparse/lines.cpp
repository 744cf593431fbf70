#include "sparse/lines.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/text.hpp"
#include "sparse/fields.hpp"

namespace lockstep::sparse {
namespace {

using Word = std::uint64_t;
using Field = Header::Field;
constexpr Word kSignBit = Word{1} << 63;

class LineParser {
 public:
  LineParser(const Header& header, Purpose purpose, std::string_view text)
      : header_(&header), purpose_(purpose), fields_(text, header.separator) {}

  Fields& fields() { return fields_; }

  void parse(HostEntries& entries) {
    taken_ = 0;
    if (header_->kind == Header::Kind::array) {
      entries.values.push_back(value());
    } else {
      const Word row = index("the row", header_->shape.rows);
      const Word column = index("the column", header_->shape.columns);
      entries.add(*header_, purpose_, row, column, value());
    }
    for (; fields_.has_field(); ++taken_) {
      const std::string_view extra = fields_.text();
      if (purpose_ == Purpose::matrix && taken_ < header_->fields && extra != "{}") {
        throw BadLine(
            fmt::format("the value is {}, and the first edge has none", io::in_quotes(extra)));
      }
    }
    if (taken_ != header_->fields) {
      refuse_count();
    }
  }

 private:
  [[noreturn]] void refuse_count() const {
    throw BadLine(fmt::format("has {} field{}, where the {} calls for {}", taken_,
                              taken_ == 1 ? "" : "s", is_edge_list() ? "first edge" : "banner",
                              header_->fields));
  }

  [[nodiscard]] bool is_edge_list() const { return header_->kind == Header::Kind::edge_list; }

  Fields& next() {
    if (!fields_.has_field()) {
      refuse_count();
    }
    ++taken_;
    return fields_;
  }

  Word index(const char* what, Word dimension) {
    const Word id = next().whole(is_edge_list() ? "a vertex id" : what);
    if (is_edge_list() ? id >= kLargestDimension : id - 1 >= dimension) {
      throw BadLine(
          is_edge_list()
              ? fmt::format("the vertex id {} is past the limit of {}", id, kLargestDimension - 1)
              : fmt::format("{} {} is out of range: the matrix is {} x {}, counted from 1", what,
                            id, header_->shape.rows, header_->shape.columns));
    }
    return id;
  }

  Word value() {
    if (header_->field == Field::pattern || (is_edge_list() && purpose_ == Purpose::graph)) {
      return 0;
    }
    if (header_->field == Field::integer && purpose_ == Purpose::matrix) {
      const Word bits = next().integer();
      if (bits == kSignBit && header_->symmetry == Header::Symmetry::skew) {
        throw BadLine("the value's mirror image overflows int64");
      }
      return bits;
    }
    if (header_->field == Field::complex) {
      next().real();
    }
    return detail::to_bits(next().real());
  }

  const Header* header_;
  Purpose purpose_;
  Fields fields_;
  int taken_ = 0;
};

}  // namespace

void HostEntries::add(const Header& header, Purpose purpose, Word row, Word column, Word value) {
  const auto push = [&] {
    rows.push_back(row);
    columns.push_back(column);
    if (purpose == Purpose::matrix && header.field != Field::pattern) {
      values.push_back(value);
    }
  };
  push();
  if (purpose == Purpose::matrix && header.symmetry != Header::Symmetry::general && row != column) {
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
}

void NarrowEntries::assign(const HostEntries& entries) {
  highest_id = 0;
  has_id_zero = false;
  for (const auto& [ids, narrow] :
       {std::pair{&entries.rows, &rows}, {&entries.columns, &columns}}) {
    if (!ids->empty()) {
      const Word highest = std::ranges::max(*ids);
      narrow->assign(*ids, exec::width_for(highest));
      highest_id = std::max(highest_id, highest);
      has_id_zero |= std::ranges::min(*ids) == 0;
    }
  }
  values.assign(entries.values, sizeof(Word));
}

void parse_lines(const Header& header, Purpose purpose, std::string_view text, Parsed& parsed) {
  // On this thread's stack, since the next thread's `Parsed` may share a cache line.
  Parsed own{std::move(parsed.entries), std::move(parsed.narrow)};
  own.entries.clear();
  LineParser parser(header, purpose, text);
  try {
    for (; parser.fields().next_line(); ++own.lines) {
      parser.parse(own.entries);
    }
    own.narrow.assign(own.entries);
  } catch (const std::exception& fault) {
    own.fault = {static_cast<std::size_t>(parser.fields().position() - text.data()), fault.what()};
  }
  parsed = std::move(own);
}

}  // namespace lockstep::sparse
