/// The not-a-knot cubic spline through a potential's table.
#include "inflation/models/potential.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "inflation/formats/potential_table.hpp"
#include "lockstep/error.hpp"

namespace lockstep::inflation {

/// Solves the tridiagonal system for the slopes at the knots by Gaussian elimination. Its first and
/// last rows are the not-a-knot conditions: the third derivative is continuous at the second knot
/// and at the last but one.
std::vector<Knot> fitted_spline(std::vector<Knot> knots) {
  const std::size_t last = knots.size() - 1;
  const auto width = [&](std::size_t i) { return knots[i + 1].phi - knots[i].phi; };
  const auto secant = [&](std::size_t i) {
    return (knots[i + 1].cubic[0] - knots[i].cubic[0]) / width(i);
  };
  struct Row {
    double lower, diagonal, upper, rhs;
  };
  const auto end_row = [&](std::size_t outer, std::size_t inner) {
    const double both = width(outer) + width(inner);
    return Row{both, width(inner), both,
               ((width(outer) + 2 * both) * width(inner) * secant(outer) +
                width(outer) * width(outer) * secant(inner)) /
                   both};
  };
  std::vector<Row> rows{end_row(0, 1)};
  for (std::size_t i = 1; i <= last; ++i) {
    Row row = i == last ? end_row(last - 1, last - 2)
                        : Row{width(i), 2 * (width(i - 1) + width(i)), width(i - 1),
                              3 * (width(i) * secant(i - 1) + width(i - 1) * secant(i))};
    const double factor = row.lower / rows.back().diagonal;
    row.diagonal -= factor * rows.back().upper;
    row.rhs -= factor * rows.back().rhs;
    rows.push_back(row);
  }
  knots[last].cubic[1] = rows[last].rhs / rows[last].diagonal;
  for (std::size_t i = last; i-- > 0;) {
    const double next = knots[i + 1].cubic[1];
    const double slope = (rows[i].rhs - rows[i].upper * next) / rows[i].diagonal;
    const double curvature = (slope + next - 2 * secant(i)) / width(i);
    knots[i].cubic = {knots[i].cubic[0], slope, (secant(i) - slope) / width(i) - curvature,
                      curvature / width(i)};
  }
  return knots;
}

Spline::Spline(std::vector<Knot> knots) : knots_(std::move(knots)), cell_knots_(knots_.size() + 1) {
  const auto count = static_cast<int>(knots_.size());
  view_ = {.knots = knots_.data(),
           .count = count,
           .cell_knots = cell_knots_.data(),
           .first_phi = knots_.front().phi,
           .cells_per_phi = count / (knots_.back().phi - knots_.front().phi)};
  // The last knot begins no interval.
  for (int cell = 0, knot = 0; cell <= count; ++cell) {
    while (knot + 2 < count && view_.cell_of(knots_[knot + 1].phi) < cell) {
      ++knot;
    }
    cell_knots_[cell] = knot;
  }
}

std::vector<Knot> read_potential(const comm::Communicator& ranks, const std::string& path) {
  const std::string bytes = ranks.ask_root([&] {
    const std::vector<Knot> knots = fitted_spline(read_knots(ranks, path));
    for (const Knot& knot : knots) {
      if (!std::ranges::all_of(knot.cubic, [](double term) { return std::isfinite(term); })) {
        throw InputError(fmt::format(
            "{}: the spline through its rows overflows near phi = {}; V or its slope is too large",
            path, knot.phi));
      }
    }
    return std::string(reinterpret_cast<const char*>(knots.data()), knots.size() * sizeof(Knot));
  });
  std::vector<Knot> knots(bytes.size() / sizeof(Knot));
  std::memcpy(knots.data(), bytes.data(), bytes.size());
  return knots;
}

}  // namespace lockstep::inflation
