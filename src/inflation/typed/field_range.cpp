/// Searches for the ends of inflation by stepping outward and bisecting.
#include "inflation/typed/field_range.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "lockstep/error.hpp"

namespace lockstep::inflation {

std::optional<double> first_zero(const std::function<double(double)>& f, double from,
                                 double limit) {
  constexpr double kStepsPerDistance = 256;
  const double first_step = 1e-6 * (from == 0 ? 1e-6 : std::min(std::abs(from), 1.0));
  for (double inside = from; inside != limit;) {
    const double step = std::max(first_step, std::abs(inside - from) / kStepsPerDistance);
    double outside = limit > from ? std::min(inside + step, limit) : std::max(inside - step, limit);
    if (f(outside) > 0) {
      inside = outside;
      continue;
    }
    for (double middle = std::midpoint(inside, outside); middle != inside && middle != outside;
         middle = std::midpoint(inside, outside)) {
      (f(middle) > 0 ? inside : outside) = middle;
    }
    return std::isnan(f(outside)) ? std::nullopt : std::optional(outside);
  }
  return std::nullopt;
}

void check_not_ended(Equations& equations, Equations::Node margin, const detail::Point& start) {
  if (equations.function(margin)(start) > 0) {
    return;
  }
  throw InputError(
      equations.condition()
          ? "the condition of --end-when already holds at the start, --phi0"
          : fmt::format("epsilon is {:.4g} at --phi0, which is already past the end of inflation",
                        equations.function(equations.build("max(#epsilon, #epsilon_V)"))(start)));
}

void check_start(Equations& equations, const detail::Point& start) {
  if (equations.has_potential()) {
    if (const double v = equations.function(equations.build("#V"))(start);
        v <= 0 || !std::isfinite(v)) {
      throw InputError(fmt::format("V must be positive, but is {:.4g} at --phi0", v));
    }
  }
  for (int c = 0; c < equations.components(); ++c) {
    const auto sum = equations.build(
        "#0 + #1 + #2", {equations.drift()[c], equations.noise()[c], equations.weight_rate()});
    if (!std::isfinite(equations.function(sum)(start))) {
      throw InputError(fmt::format("the equation of {} isn't finite at the start, --phi0",
                                   equations.names()[c]));
    }
  }
}

FieldRange::FieldRange(Equations& equations, const detail::Point& start,
                       std::array<double, 2> limits)
    : equations_(&equations), start_(start), limits_(limits) {}

FieldRange::Curve FieldRange::along_field(Equations::Node node) const {
  return [f = equations_->function(node), start = start_](double phi) {
    detail::Point x = start;
    x[0] = phi;
    return f(x);
  };
}

Sides FieldRange::zeros_of(Equations::Node margin) const {
  const Curve f = along_field(margin);
  return {first_zero(f, start_[0], limits_[0]), first_zero(f, start_[0], limits_[1])};
}

bool FieldRange::falls_outward(double phi) const {
  const Curve slope = along_field(equations_->derivative(equations_->build("#V"), 0));
  return slope(phi) * (phi - start_[0]) < 0;
}

/// Inflation ends on a surface of uniform density, so on the far side of a hilltop it ends at the
/// same V. If V doesn't fall so far there, it ends where epsilon reaches 1.
std::optional<double> FieldRange::counterpart_of(double phi_end) const {
  const int side = phi_end < start_[0] ? 1 : 0;
  const Curve potential = along_field(equations_->build("#V"));
  const double level = potential(phi_end);
  if (!(potential(start_[0]) > level)) {
    return std::nullopt;
  }
  const auto excess = [&](double phi) { return potential(phi) - level; };
  if (const std::optional<double> equal = first_zero(excess, start_[0], limits_.at(side))) {
    return equal;
  }
  const std::optional<double> steep = zeros_of(equations_->build("1 - #epsilon_V")).at(side);
  return steep && falls_outward(*steep) ? steep : std::nullopt;
}

/// With momentum, epsilon is p^2 / 2. It reaches 1 where the noiseless path does, or else where a
/// path does that starts in slow roll, halfway to the end. Failing both, the slow-roll end stands.
double FieldRange::with_momentum(double slow_roll_end) const {
  constexpr int kMaxSteps = 1 << 20;
  constexpr double kStep = 1e-3;
  const expression::Tape drift = equations_->record(equations_->drift());
  const auto moved = [&](detail::Point x, const detail::Point& at, double time) {
    std::array<double, 2> rates{};
    drift.run(at.data(), rates.data());
    return detail::Point{x[0] + time * rates[0], x[1] + time * rates[1]};
  };
  const double halfway = std::midpoint(start_[0], slow_roll_end);
  const Curve log_slope =
      along_field(equations_->build("#0/#V", {equations_->derivative(equations_->build("#V"), 0)}));
  for (detail::Point x : {start_, detail::Point{halfway, -log_slope(halfway)}}) {
    for (int step = 0; step < kMaxSteps && x[0] >= limits_[0] && x[0] <= limits_[1]; ++step) {
      const detail::Point next = moved(x, moved(x, x, kStep / 2), kStep);
      const double before = std::numbers::sqrt2 - std::abs(x[1]);
      if (const double after = std::numbers::sqrt2 - std::abs(next[1]); before > 0 && after <= 0) {
        const double end = std::lerp(x[0], next[0], before / (before - after));
        if ((end < start_[0]) == (slow_roll_end < start_[0])) {
          return std::clamp(end, limits_[0], limits_[1]);
        }
        break;
      }
      x = next;
    }
  }
  return slow_roll_end;
}

Sides FieldRange::ends(std::optional<double> phi_end) const {
  if (const auto condition = equations_->condition()) {
    check_not_ended(*equations_, *condition, start_);
    return zeros_of(*condition);
  }
  if (phi_end) {
    const auto other = equations_->has_potential() ? counterpart_of(*phi_end) : std::nullopt;
    return *phi_end < start_[0] ? Sides{phi_end, other} : Sides{other, phi_end};
  }
  if (!equations_->has_potential()) {
    return {};
  }
  const Equations::Node margin = equations_->build("1 - #epsilon_V");
  check_not_ended(*equations_, margin, start_);
  Sides found = zeros_of(margin);
  for (std::optional<double>& end : found) {
    if (end && equations_->components() > 1 && falls_outward(*end)) {
      end = with_momentum(*end);
    }
  }
  return found;
}

void FieldRange::check_positive(double low, double high, const std::string& subject) const {
  constexpr int kPoints = 4096;
  const Curve potential = along_field(equations_->build("#V"));
  for (int i = 0; i <= kPoints; ++i) {
    const double phi = std::lerp(low, high, double(i) / kPoints);
    if (const double value = potential(phi); value <= 0 || !std::isfinite(value)) {
      throw InputError(fmt::format(
          "{}: V must be positive between the barriers at {:.6g} and {:.6g}, but is {:.4g} at "
          "{:.6g}; give --phi-end and --phi-uv",
          subject, low, high, value, phi));
    }
  }
}

}  // namespace lockstep::inflation
