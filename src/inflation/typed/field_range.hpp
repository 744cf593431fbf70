/// Finds where the inflation of a single field ends, on either side of its start.
#pragma once

#include <array>
#include <functional>
#include <optional>

#include "inflation/typed/equations.hpp"

namespace lockstep::inflation {

/// A value of the field below the start, and one above it.
using Sides = std::array<std::optional<double>, 2>;

/// Searches along the first component, with the others as they are at the start.
class FieldRange {
 public:
  /// No search leaves `limits`, which are those of any table.
  FieldRange(Equations& equations, const detail::Point& start, std::array<double, 2> limits);

  /// Returns the nearest points at which a margin falls to zero. A search stops without a result
  /// where the margin isn't a number.
  [[nodiscard]] Sides zeros_of(Equations::Node margin) const;

  /// Returns the ends of inflation, which are where the user's condition begins to hold, or
  /// `phi_end`, or where epsilon reaches 1. Beyond a hilltop, `phi_end` has a counterpart of equal
  /// V. Throws an `InputError` if inflation has already ended at the start.
  [[nodiscard]] Sides ends(std::optional<double> phi_end) const;

  /// Whether V falls, going away from the start, at this value of the field.
  [[nodiscard]] bool falls_outward(double phi) const;

  /// Throws an `InputError` that begins with `subject` unless V is positive from `low` to `high`.
  void check_positive(double low, double high, const std::string& subject) const;

 private:
  using Curve = std::function<double(double)>;

  [[nodiscard]] Curve along_field(Equations::Node node) const;
  [[nodiscard]] std::optional<double> counterpart_of(double phi_end) const;
  [[nodiscard]] double with_momentum(double slow_roll_end) const;

  Equations* equations_;
  detail::Point start_;
  std::array<double, 2> limits_;
};

/// The limits of a field that no table confines.
inline constexpr std::array<double, 2> kFieldLimits{-1e6, 1e6};

/// Returns the first point from `from` toward `limit` at which f isn't positive, to the last bit.
/// The search's steps grow with the distance, of which each is a 256th.
std::optional<double> first_zero(const std::function<double(double)>& f, double from, double limit);

/// Throws an `InputError` unless the margin to the end of inflation is positive at the start.
void check_not_ended(Equations& equations, Equations::Node margin, const detail::Point& start);

/// Throws an `InputError` unless V is positive at the start, and the coefficients are finite.
void check_start(Equations& equations, const detail::Point& start);

}  // namespace lockstep::inflation
