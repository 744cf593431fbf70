/// Finds t0 and w0 by bisection on a local cubic interpolation of t^2 E.
#include "gauge/ensemble/scales.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

namespace lockstep::gauge {
namespace {

/// The cubic through t^2 E at the four points around one interval, in Newton's form.
class LocalCubic {
 public:
  LocalCubic(std::span<const double> t, std::span<const double> energy, std::size_t interval) {
    const std::size_t count = std::min(t.size(), differences_.size());
    const std::size_t first =
        std::min(interval - std::min<std::size_t>(interval, 1), t.size() - count);
    nodes_ = t.subspan(first, count);
    for (std::size_t i = 0; i < count; ++i) {
      differences_[i] = nodes_[i] * nodes_[i] * energy[first + i];
    }
    for (std::size_t order = 1; order < count; ++order) {
      for (std::size_t i = count - 1; i >= order; --i) {
        differences_[i] = (differences_[i] - differences_[i - 1]) / (nodes_[i] - nodes_[i - order]);
      }
    }
  }

  /// The cubic's value, and t times its slope.
  [[nodiscard]] std::array<double, 2> at(double t) const {
    double value = 0;
    double slope = 0;
    for (std::size_t i = nodes_.size(); i-- > 0;) {
      slope = slope * (t - nodes_[i]) + value;
      value = value * (t - nodes_[i]) + differences_[i];
    }
    return {value, t * slope};
  }

 private:
  std::span<const double> nodes_;
  std::array<double, 4> differences_{};
};

/// The first t at which entry `curve` of `LocalCubic::at` reaches the reference.
double first_crossing(std::span<const double> t, std::span<const double> energy, double reference,
                      int curve) {
  for (std::size_t i = 0; i + 1 < t.size(); ++i) {
    const LocalCubic cubic(t, energy, i);
    if (cubic.at(t[i + 1])[curve] >= reference) {
      double below = t[i];
      double above = t[i + 1];
      for (int bit = 0; bit < std::numeric_limits<double>::digits; ++bit) {
        const double middle = std::midpoint(below, above);
        (cubic.at(middle)[curve] < reference ? below : above) = middle;
      }
      return above;
    }
  }
  return std::numeric_limits<double>::quiet_NaN();
}

}  // namespace

double t2_energy_at(std::span<const double> t, std::span<const double> energy, double time) {
  constexpr double kRounding = 1e-12;
  const auto end = std::ranges::lower_bound(t.subspan(1), time * (1 - kRounding));
  return end == t.end() ? std::numeric_limits<double>::quiet_NaN()
                        : LocalCubic(t, energy, end - t.begin() - 1).at(time)[0];
}

double find_t0(std::span<const double> t, std::span<const double> energy, double reference) {
  return first_crossing(t, energy, reference, 0);
}

double find_w0(std::span<const double> t, std::span<const double> energy, double reference) {
  return std::sqrt(first_crossing(t, energy, reference, 1));
}

}  // namespace lockstep::gauge
