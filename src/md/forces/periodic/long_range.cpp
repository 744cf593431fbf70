/// Chebyshev fits of Coulomb's smooth part, and integrals over the tails of pair energies.
#include "md/forces/periodic/long_range.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <utility>
#include <vector>

#include "md/system/constants.hpp"

namespace lockstep::md {
namespace {

using Wide = long double;

/// Returns the coefficients of the polynomial that meets a function at N Chebyshev points.
template <class Real, std::size_t N>
std::array<Real, N> chebyshev_fit(const std::function<Wide(Wide)>& function) {
  std::array<Wide, N> sum{};
  std::array<Wide, N> chebyshev{1};
  std::array<Wide, N> previous{0, 1};  // T_(-1) is T_1.
  for (std::size_t order = 0; order < N; ++order) {
    Wide weight = 0;
    for (std::size_t point = 0; point < N; ++point) {
      const Wide angle = std::numbers::pi_v<Wide> * (point + Wide{0.5}) / N;
      weight += function(std::cos(angle)) * std::cos(order * angle) * (order == 0 ? 1 : 2) / N;
    }
    for (std::size_t k = 0; k < N; ++k) {
      sum[k] += weight * chebyshev[k];
      previous[k] = (k > 0 ? 2 * chebyshev[k - 1] : 0) - previous[k];
    }
    std::swap(previous, chebyshev);
  }
  std::array<Real, N> coefficients{};
  std::ranges::transform(sum, coefficients.begin(), [](Wide c) { return static_cast<Real>(c); });
  return coefficients;
}

/// Integrates over (0, 1) by the tanh-sinh rule, which needs no value at either end.
double integral_of(const std::function<double(double)>& function) {
  constexpr int kSteps = 50;
  constexpr double kStep = 1.0 / 16;
  double sum = 0;
  for (int k = -kSteps; k <= kSteps; ++k) {
    const double u = std::numbers::pi / 2 * std::sinh(k * kStep);
    const double slope = std::numbers::pi / 4 * std::cosh(k * kStep) / std::pow(std::cosh(u), 2);
    sum += slope * function(1 / (1 + std::exp(-2 * u)));
  }
  return kStep * sum;
}

double tail_of_power(const System& system, int power) {
  return tail_integral([&](double r) { return std::pow(r, -power); }, system.switch_distance,
                       system.cutoff);
}

/// Sums 4 epsilon sigma^power over the pairs i <= j. The mixed sigma's binomial expansion makes
/// that a sum over the atoms.
double mixed_sum(const System& system, int power) {
  std::vector<double> moments(power + 1);
  double own_pairs = 0;
  for (const Atom& atom : system.atoms) {
    double term = 2 * std::sqrt(atom.epsilon);
    for (double& moment : moments) {
      moment += std::exchange(term, term * atom.sigma / 2);
    }
    own_pairs += 4 * atom.epsilon * std::pow(atom.sigma, power);
  }
  double ordered_pairs = 0;
  double binomial = 1;
  for (int k = 0; k <= power; ++k) {
    ordered_pairs += binomial * moments[k] * moments[power - k];
    binomial = binomial * (power - k) / (k + 1);
  }
  return (ordered_pairs + own_pairs) / 2;
}

}  // namespace

template <class Real>
CoulombPolynomials<Real> coulomb_polynomials(const System& system) {
  const Wide cutoff = system.cutoff;
  const Wide alpha = system.ewald.alpha;
  const Wide epsilon = system.outer_dielectric;
  const Wide k_rf = (epsilon - 1) / ((2 * epsilon + 1) * cutoff * cutoff * cutoff);
  const auto distance = [&](Wide t) { return cutoff * std::sqrt((t + 1) / 2); };
  const auto energy = [&](Wide t) {
    const Wide r = distance(t);
    return alpha > 0 ? std::erf(alpha * r) / r : 1 / cutoff + k_rf * (cutoff * cutoff - r * r);
  };
  const auto virial = [&](Wide t) {
    const Wide r = distance(t);
    return alpha > 0 ? energy(t) - 2 * std::numbers::inv_sqrtpi_v<Wide> * alpha *
                                       std::exp(-alpha * alpha * r * r)
                     : 2 * k_rf * r * r;
  };
  return {.scale = static_cast<Real>(2 / (cutoff * cutoff)),
          .short_virial = chebyshev_fit<Real, kShortTerms>(virial),
          .virial = chebyshev_fit<Real, kLongTerms<Real>>(virial),
          .energy = chebyshev_fit<Real, kLongTerms<Real>>(energy)};
}

template CoulombPolynomials<float> coulomb_polynomials(const System&);
template CoulombPolynomials<double> coulomb_polynomials(const System&);

double tail_integral(const std::function<double(double)>& energy, double switch_distance,
                     double cutoff) {
  const double beyond = integral_of([&](double cutoff_over_r) {
    const double r = cutoff / cutoff_over_r;
    return std::pow(r, 4) / cutoff * energy(r);
  });
  if (switch_distance == 0) {
    return beyond;
  }
  const double width = cutoff - switch_distance;
  return beyond + width * integral_of([&](double t) {
                    const double r = switch_distance + t * width;
                    return t * t * t * (10 + t * (6 * t - 15)) * r * r * energy(r);
                  });
}

double correction_per_volume(double sum_over_pairs, const System& system) {
  const auto atoms = static_cast<double>(system.atoms.size());
  return 4 * std::numbers::pi * atoms / (atoms + 1) * sum_over_pairs;
}

VolumeEnergy nonbonded_volume_energy(const System& system) {
  VolumeEnergy energy;
  if (const double alpha = system.ewald.alpha; alpha > 0) {
    Wide squares = 0;
    Wide net = 0;
    for (const Atom& atom : system.atoms) {
      squares += atom.charge * atom.charge;
      net += atom.charge;
    }
    energy = {static_cast<double>(-kCoulomb * alpha * std::numbers::inv_sqrtpi * squares),
              static_cast<double>(-kCoulomb * std::numbers::pi * net * net / (2 * alpha * alpha))};
  }
  if (system.has_dispersion_correction) {
    energy.per_volume += correction_per_volume(mixed_sum(system, 12) * tail_of_power(system, 12) -
                                                   mixed_sum(system, 6) * tail_of_power(system, 6),
                                               system);
  }
  return energy;
}

VolumeEnergy table_volume_energy(const System& system) {
  const LennardJonesTable& table = system.lennard_jones_table;
  if (!system.has_dispersion_correction) {
    return {};
  }
  std::vector<double> counts(table.size);
  for (const int type : table.types) {
    ++counts[type];
  }
  const double repulsion = tail_of_power(system, 12);
  const double attraction = tail_of_power(system, 6);
  double sum = 0;
  for (int a = 0; a < table.size; ++a) {
    for (int b = 0; b <= a; ++b) {
      const double pairs = a == b ? counts[a] * (counts[a] + 1) / 2 : counts[a] * counts[b];
      const int entry = a * table.size + b;
      sum += pairs * (table.repulsion[entry] * repulsion - table.attraction[entry] * attraction);
    }
  }
  return {.per_volume = correction_per_volume(sum, system)};
}

}  // namespace lockstep::md
