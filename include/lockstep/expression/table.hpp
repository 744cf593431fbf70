/// Tabulated functions, which an expression calls by name.
#pragma once

#include <span>
#include <vector>

namespace lockstep::expression {

/// A discrete table of one to three indices, or a cubic spline of one argument.
struct Table {
  /// The values, with the first index fastest.
  std::vector<double> values;
  /// The extent of each index of a discrete table, whose arguments are rounded and clamped. The
  /// list is empty for a spline.
  std::vector<int> extents;
  /// A spline's values lie at even steps from `min` to `max`.
  double min = 0;
  double max = 0;
  /// A periodic spline's last value repeats its first. Any other spline is natural, and is zero
  /// outside its range.
  bool is_periodic = false;
  /// If this isn't empty, a spline has its values at these rising arguments, with these slopes.
  /// Outside them it keeps its end's value.
  std::vector<double> knots;
  std::vector<double> slopes;
};

/// Returns the slopes at the knots of the cubic spline through values that lie one unit apart. If
/// the spline is periodic, the first value follows the last.
std::vector<double> spline_slopes(std::span<const double> values, bool is_periodic);

/// Appends a table to a program's data, in the form that `stored_table.hpp` describes.
void append_table(const Table& table, std::vector<double>& data);

}  // namespace lockstep::expression
