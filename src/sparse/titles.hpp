/// What the titles of an edge list's columns mean.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace lockstep::sparse {

using Titles = std::span<const std::string>;

/// The columns of an edge's two ends.
struct EndColumns {
  std::array<int, 2> fields;
  /// Whether no vertex is likely to be called so: true of source and target, and not of u and v.
  bool is_certain;
};

/// Throws a `BadLine` if several columns have the same claim to an end.
std::optional<EndColumns> end_columns(Titles titles);

/// 0 for the likes of "source", 1 for those of "target", and none for any other title.
std::optional<int> end_titled(std::string_view title);

enum class Meaning : std::uint8_t {
  unknown,
  weight,       ///< The value, whatever else there is.
  quantity,     ///< The value, if there is no weight and no other quantity.
  bookkeeping,  ///< A line's number, a label or a date.
};

Meaning meaning_of_title(std::string_view title);

/// The first number of the titles that tools give to columns without any: 0 for pandas's 0, 1, 2,
/// and 1 for R's V1, V2, V3 or X1, X2, X3.
std::optional<int> first_default_title(Titles titles);

/// As R's `make.names` changes a name to make it a column's title.
std::string as_r_title(std::string_view name);

}  // namespace lockstep::sparse
