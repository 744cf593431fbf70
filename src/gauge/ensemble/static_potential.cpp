/// Finds the plateau of each effective potential, and fits the Cornell form to those.
///
/// The windows and the weights are chosen once, from all configurations. The plateaus and the fit
/// are then plain functions of the loops' means, whose errors the jackknife gives with all their
/// correlations.
#include "gauge/ensemble/static_potential.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "gauge/correlators/plateau.hpp"

namespace lockstep::gauge {
namespace {

constexpr double kUndefinedPotential = std::numeric_limits<double>::quiet_NaN();
/// r^2 dV/dr at r0 (Sommer, hep-lat/9310022).
constexpr double kSommerForce = 1.65;

/// A separation's point, and the place of its loops in a configuration's record.
struct PlacedPoint {
  PotentialPoint point;
  std::size_t first;
};

/// ln [W(T) / W(T + 1)], for T = t + 1.
double effective_potential(std::span<const double> loops, int t) {
  return loops[t + 1] > 0 ? effective_mass(loops[t] / loops[t + 1], std::nullopt)
                          : kUndefinedPotential;
}

MassCurve curve_of(const Samples& samples, const LoopShapes& shapes, std::size_t first) {
  std::vector<std::size_t> entries(shapes.potential_t_max());
  std::iota(entries.begin(), entries.end(), first);
  return {
      .samples = {entries_of(samples.values, shapes.potential_count(), entries), samples.lengths},
      .width = entries.size(),
      .last = shapes.potential_t_max() - 2,
      .at = effective_potential,
      .first = 0};
}

/// The T at which all plateaus begin. Excited states fade at about the same rate at each distance,
/// but only the precise short ones show them. So the start is the median of those of the shorter
/// half of the distances.
std::uint64_t common_start(const std::vector<PlacedPoint>& points, const Samples& samples,
                           const LoopShapes& shapes) {
  std::vector<int> starts;
  for (const PlacedPoint& placed : std::span(points).first((points.size() + 1) / 2)) {
    const PlateauFit fit = fit_plateau(curve_of(samples, shapes, placed.first), {});
    starts.push_back(fit.plateau.from + 1);
  }
  std::ranges::sort(starts);
  return starts[(starts.size() - 1) / 2];
}

/// A point's potential as a function of all the loops' means.
double plateau_of(const PlacedPoint& placed, std::span<const double> means) {
  const PotentialPoint& point = placed.point;
  const auto window = std::span(point.effective).subspan(point.from - 1, point.to - point.from + 1);
  const bool has_errors =
      std::ranges::all_of(window, [](const auto& one) { return one.error > 0; });
  double sum = 0;
  double weights = 0;
  for (int t = point.from - 1; t < point.to; ++t) {
    const double weight = has_errors ? std::pow(point.effective[t].error, -2) : 1;
    sum += weight * effective_potential(means.subspan(placed.first), t);
    weights += weight;
  }
  return sum / weights;
}

/// The weighted least-squares fit of offset + string_tension r - coulomb / r - l ([1 / r] - 1 / r).
class CornellFit {
 public:
  enum Term : std::uint8_t { kOffset, kTension, kCoulomb, kLattice, kTerms };
  using Coefficients = std::array<double, kTerms>;
  /// With fewer distances, l is the Coulomb coefficient, as one gluon's exchange would have it.
  static constexpr std::size_t kFewestForLatticeTerm = 7;

  CornellFit(std::vector<PlacedPoint> points, bool has_lattice_term)
      : points_(std::move(points)),
        ties_lattice_term_(has_lattice_term && points_.size() < kFewestForLatticeTerm),
        terms_(has_lattice_term && !ties_lattice_term_ ? kTerms : kLattice) {
    const bool has_errors =
        std::ranges::all_of(points_, [](const auto& one) { return one.point.potential.error > 0; });
    for (const auto& [point, first] : points_) {
      const double lattice = has_lattice_term ? lattice_coulomb(point.separation) : 1 / point.r;
      basis_.push_back(
          {1, point.r, ties_lattice_term_ ? -lattice : -1 / point.r, 1 / point.r - lattice});
      // The form is not exact, so no short distance may outweigh the others by its tiny error.
      constexpr double kLeastError = 3e-4;
      weights_.push_back(
          has_errors ? 1 / (std::pow(point.potential.error, 2) + kLeastError * kLeastError) : 1);
    }
  }

  [[nodiscard]] Coefficients solve(std::span<const double> means) const {
    std::array<Coefficients, kTerms> normal{};
    Coefficients x{};
    for (std::size_t i = 0; i < points_.size(); ++i) {
      const double potential = plateau_of(points_[i], means);
      for (int a = 0; a < terms_; ++a) {
        x[a] += weights_[i] * basis_[i][a] * potential;
        for (int b = 0; b < terms_; ++b) {
          normal[a][b] += weights_[i] * basis_[i][a] * basis_[i][b];
        }
      }
    }
    for (int k = 0; k < terms_; ++k) {
      for (int a = 0; a < terms_; ++a) {
        const double factor = a == k ? 0 : normal[a][k] / normal[k][k];
        x[a] -= factor * x[k];
        for (int b = 0; b < terms_; ++b) {
          normal[a][b] -= factor * normal[k][b];
        }
      }
    }
    for (int a = 0; a < terms_; ++a) {
      x[a] /= normal[a][a];
    }
    x[kLattice] = ties_lattice_term_ ? x[kCoulomb] : x[kLattice];
    return x;
  }

  [[nodiscard]] double reduced_chi2(const Coefficients& x) const {
    double sum = 0;
    for (std::size_t i = 0; i < points_.size(); ++i) {
      const stats::Estimate& potential = points_[i].point.potential;
      const double fitted =
          std::inner_product(x.begin(), x.begin() + terms_, basis_[i].begin(), 0.0);
      sum += std::pow((potential.mean - fitted) / potential.error, 2);
    }
    return std::ssize(points_) > terms_ ? sum / static_cast<double>(std::ssize(points_) - terms_)
                                        : kUndefinedPotential;
  }

 private:
  std::vector<PlacedPoint> points_;
  bool ties_lattice_term_;
  int terms_;
  std::vector<Coefficients> basis_;
  std::vector<double> weights_;
};

/// The points that enter the fit. Unless the user says otherwise, those below r = 2 are left out,
/// as far as that leaves two degrees of freedom.
std::vector<PlacedPoint> fitted_points(std::vector<PlacedPoint> points,
                                       std::optional<double> from) {
  constexpr double kUsualStart = 2;
  constexpr std::size_t kFewestUsually = 5;
  const bool has_errors = !std::isnan(points.front().point.potential.error);
  std::erase_if(points, [&](const PlacedPoint& placed) {
    const stats::Estimate& potential = placed.point.potential;
    return std::isnan(has_errors ? potential.error : potential.mean) ||
           placed.point.r < from.value_or(0);
  });
  while (!from && points.size() > kFewestUsually && points.front().point.r < kUsualStart) {
    points.erase(points.begin());
  }
  return points;
}

/// Withholds an r0 that the fit doesn't determine.
void judge_r0(StaticPotential& potential, const io::Log& log) {
  constexpr double kFewestErrors = 2;
  stats::Estimate& r0 = potential.r0;
  const stats::Estimate& tension = potential.string_tension;
  if (tension.error > 0 && (tension.mean < kFewestErrors * tension.error || std::isnan(r0.error))) {
    r0 = {};
    log.warn(
        "there is no r0, since the string tension is within two errors of zero; it needs more "
        "configurations, or a larger lattice");
  } else if (r0.mean < potential.fit_from || r0.mean > potential.fit_to) {
    log.note(fmt::format(
        "r0 lies outside the fitted distances, {:.3g} to {:.3g}, and so rests on the Cornell form",
        potential.fit_from, potential.fit_to));
  }
}

}  // namespace

// The integral over the momentum along the longest axis is a closed form, and the other two are
// sums over midpoints. Their error falls as one over the number of points, and is extrapolated
// away.
double lattice_coulomb(const std::array<int, 3>& separation) {
  const auto sum = [&](int points) {
    const auto angle = [&](int i) { return std::numbers::pi * (i + 0.5) / points; };
    double total = 0;
    for (int i = 0; i < points; ++i) {
      for (int j = 0; j < points; ++j) {
        const double energy =
            2 * std::asinh(std::hypot(std::sin(angle(i) / 2), std::sin(angle(j) / 2)));
        total += std::cos(angle(i) * separation[1]) * std::cos(angle(j) * separation[2]) *
                 std::exp(-energy * separation[0]) / std::sinh(energy);
      }
    }
    return 2 * std::numbers::pi * total / (points * points);
  };
  constexpr int kPoints = 64;
  return 2 * sum(2 * kPoints) - sum(kPoints);
}

StaticPotential fit_potential(const Theory& theory, const LoopShapes& shapes,
                              const Samples& samples, const io::Log& log) {
  std::vector<PlacedPoint> points;
  for (const std::array<int, 3>& separation : shapes.separations()) {
    const auto [x, y, z] = separation;
    points.push_back({{.separation = separation, .r = std::sqrt(x * x + y * y + z * z)},
                      points.size() * shapes.potential_t_max()});
  }
  std::ranges::sort(points, {}, [](const PlacedPoint& placed) {
    return std::pair(placed.point.r, placed.first);
  });

  const LoopSettings& settings = shapes.settings();
  const std::uint64_t start =
      settings.plateau_from ? *settings.plateau_from : common_start(points, samples, shapes);
  StaticPotential result;
  for (auto& [point, first] : points) {
    const Plateau plateau =
        fit_plateau(curve_of(samples, shapes, first), {.from = start - 1}).plateau;
    point.effective = plateau.effective;
    point.potential = plateau.mass;
    point.from = plateau.from + 1;
    point.to = plateau.to + 1;
    result.points.push_back(point);
  }

  points = fitted_points(std::move(points), settings.fit_from);
  if (points.size() < CornellFit::kLattice) {
    return result;
  }
  result.fit_from = points.front().point.r;
  result.fit_to = points.back().point.r;
  const CornellFit fit(std::move(points), theory.geometry.dimensions == comm::kAxes);
  const auto estimate = [&](const std::function<double(const CornellFit::Coefficients&)>& of) {
    return stats::estimate(
        samples.values, shapes.potential_count(),
        [&](std::span<const double> means) { return of(fit.solve(means)); }, samples.lengths);
  };
  result.offset = estimate([](const auto& x) { return x[CornellFit::kOffset]; });
  result.string_tension = estimate([](const auto& x) { return x[CornellFit::kTension]; });
  result.coulomb = estimate([](const auto& x) { return x[CornellFit::kCoulomb]; });
  result.lattice_term = estimate([](const auto& x) { return x[CornellFit::kLattice]; });
  result.r0 = estimate([](const auto& x) {
    return x[CornellFit::kTension] > 0
               ? std::sqrt((kSommerForce - x[CornellFit::kCoulomb]) / x[CornellFit::kTension])
               : kUndefinedPotential;
  });
  result.reduced_chi2 = fit.reduced_chi2({result.offset.mean, result.string_tension.mean,
                                          result.coulomb.mean, result.lattice_term.mean});
  judge_r0(result, log);
  return result;
}

}  // namespace lockstep::gauge
