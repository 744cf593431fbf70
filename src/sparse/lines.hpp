/// Lines of entries, from text to numbers.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "exec/arrays/array.hpp"
#include "sparse/header.hpp"
#include "sparse/names.hpp"

namespace lockstep::sparse {

/// Entries with their ids as the file has them, or with their names' numbers in a `NameTable`. A
/// grid's columns, and its rows unless they have labels, are places counted from 0. Values are the
/// bits of an int64 or a double.
struct HostEntries {
  std::vector<std::uint64_t> rows;
  std::vector<std::uint64_t> columns;
  std::vector<std::uint64_t> values;
  /// Ids that may have no edge: the heads of adjacency lists, the labels of rows, and a graph's
  /// loops.
  std::vector<std::uint64_t> heads;
  /// Whether an entry above or below the diagonal has been mirrored.
  bool mirrored_upper = false;
  bool mirrored_lower = false;

  /// Adds an entry, and then its mirror image if one is needed.
  void add(const Header& header, Purpose purpose, std::uint64_t row, std::uint64_t column,
           std::uint64_t value);
  void clear();
};

/// Entries as the device takes them.
struct NarrowEntries {
  exec::HostWords rows;
  exec::HostWords columns;
  exec::HostWords values;
  Shape highest;  ///< The highest ids.
  bool has_id_zero = false;

  void assign(const HostEntries& entries);
};

struct Fault {
  std::size_t offset;  ///< In the text.
  std::string cause;
  bool wants_names = false;  ///< Whether it is only an id that no index can stand for.
};

/// More words than these among numbers are names, and no slips.
inline constexpr std::size_t kMaxStrays = 100;

struct Parsed {
  /// An array's have values alone, one for each line.
  HostEntries entries;
  NarrowEntries narrow;
  NameTable names;
  /// Words among ids that were expected to be numbers, and the first of them as a fault.
  NameTable strays;
  std::optional<Fault> first_stray;
  std::uint64_t lines = 0;
  bool has_weights = false;    ///< In a dictionary.
  std::optional<Fault> fault;  ///< Parsing stops at the first.
};

/// Whether the ids are final as they are parsed, so that `Parsed::narrow` can be filled.
inline bool has_final_ids(const Header& header) {
  return header.spelling == Header::Spelling::numbers && header.labels.empty() &&
         header.kind != Header::Kind::grid;
}

/// Whether entries have values: a graph's don't, nor those of a table that is a structural mask.
inline bool keeps_values(const Header& header, Purpose purpose) {
  return header.field != Header::Field::pattern &&
         (purpose == Purpose::matrix || (purpose == Purpose::mask && header.is_market()));
}

/// Parses whole lines into `parsed`, whose memory is reused. It doesn't throw.
void parse_lines(const Header& header, Purpose purpose, std::string_view text, Parsed& parsed);

}  // namespace lockstep::sparse
