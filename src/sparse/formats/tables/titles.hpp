/// The vocabulary of column titles: which titles name an edge's endpoints, its value, or neither.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace lockstep::sparse {

using Titles = std::span<const std::string>;

/// The columns of an edge's source and target.
struct EndpointColumns {
  std::array<int, 2> fields;
  /// Whether the titles are unlikely to be vertices' names, as "source" is and "u" isn't.
  bool is_certain;
};

/// Finds the endpoints' columns by their titles. Throws a `BadLine` if several columns have the
/// same claim to one endpoint.
std::optional<EndpointColumns> endpoint_columns(Titles titles);

/// 0 for a title like "source", 1 for a title like "target", and none for any other.
std::optional<int> endpoint_titled(std::string_view title);

enum class ColumnRole : std::uint8_t {
  unknown,
  weight,       ///< The value, whatever else there is.
  quantity,     ///< The value, if there is no weight and no other quantity.
  bookkeeping,  ///< A line's number, a label or a date.
};

ColumnRole role_of_title(std::string_view title);

/// If the titles are those that a program gives to unnamed columns, returns their first number: 0
/// for pandas's 0, 1, 2, and 1 for R's V1, V2, V3 or X1, X2, X3.
std::optional<int> first_default_title(Titles titles);

/// The title that R's `make.names` makes of a name.
std::string as_r_title(std::string_view name);

}  // namespace lockstep::sparse
