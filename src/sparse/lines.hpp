/// Lines of entries, from text to numbers.
#pragma once

#include <limits>
#include <optional>

#include "exec/array.hpp"
#include "sparse/header.hpp"

namespace lockstep::sparse {

/// A graph needs neither values nor mirror images.
enum class Purpose : std::uint8_t { matrix, graph };

/// Entries with their ids as the file has them. Values are the bits of an int64 or a double.
struct HostEntries {
  std::vector<std::uint64_t> rows;
  std::vector<std::uint64_t> columns;
  std::vector<std::uint64_t> values;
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
  std::uint64_t highest_id = 0;
  bool has_id_zero = false;

  void assign(const HostEntries& entries);
};

struct Fault {
  std::size_t offset;  ///< In the text.
  std::string cause;
};

struct Parsed {
  /// An array's have values alone, one for each line.
  HostEntries entries;
  NarrowEntries narrow;
  std::uint64_t lines = 0;
  std::optional<Fault> fault;  ///< Parsing stops at the first.
};

/// Parses whole lines into `parsed`, whose memory is reused. It doesn't throw.
void parse_lines(const Header& header, Purpose purpose, std::string_view text, Parsed& parsed);

}  // namespace lockstep::sparse
