/// Plain serial pair forces in the OBC2 model of Onufriev, Bashford and Case (Proteins 55, 383,
/// 2004), as a baseline for the benchmark.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "tools/bench/plain/plain.hpp"

namespace lockstep::tools::plain {
namespace {

constexpr float kCoulomb = 138.935458F;
constexpr float kRadiusOffset = 0.009F;
constexpr float kProbeRadius = 0.14F;
constexpr float kObcBeta = 0.8F;
constexpr float kObcGamma = 4.85F;

struct Particle {
  std::array<float, 3> x;
  float charge, sigma, root_epsilon;
  float own;     ///< The offset radius.
  float scaled;  ///< The radius with which the atom descreens others.
  float born = 0;
  float by_born = 0;  ///< The energy's derivative by the Born radius, and later by the Born sum.
  float born_slope = 0;
  std::array<float, 3> force{};
};

/// Returns the descreening of `a` by `b`, and the derivative of the descreening by r.
std::array<float, 2> descreening(const Particle& a, const Particle& b, float r) {
  if (a.own >= r + b.scaled) {
    return {};
  }
  const float l = 1 / std::max(a.own, std::abs(r - b.scaled));
  const float u = 1 / (r + b.scaled);
  const float squares = (l * l - u * u) / 8;
  const float logarithm = std::log(u / l) / (4 * r);
  const float ratio = b.scaled * b.scaled / r;
  return {(l - u) / 2 + (ratio - r) * squares + logarithm,
          -((ratio + r) * squares + logarithm) / r};
}

/// Adds the forces of all pairs. `slope(i, j, r)` returns the derivative of a pair's energy by r.
template <class Slope>
void each_pair(std::vector<Particle>& all, const Slope& slope) {
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const std::array d{all[i].x[0] - all[j].x[0], all[i].x[1] - all[j].x[1],
                         all[i].x[2] - all[j].x[2]};
      const float r = std::sqrt(d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
      if (const float pull = slope(i, j, r); pull != 0) {
        for (int k = 0; k < 3; ++k) {
          all[i].force[k] -= pull / r * d[k];
          all[j].force[k] += pull / r * d[k];
        }
      }
    }
  }
}

void set_born_radii(std::vector<Particle>& all) {
  each_pair(all, [&](std::size_t i, std::size_t j, float r) {
    all[i].born += descreening(all[i], all[j], r)[0];
    all[j].born += descreening(all[j], all[i], r)[0];
    return 0.F;
  });
  for (Particle& a : all) {
    const float psi = a.own * a.born;
    const float ratio = a.own / (a.own + kRadiusOffset);
    const float t = std::tanh(psi * (1 + psi * (kObcGamma * psi - kObcBeta)));
    a.born = a.own / (1 - ratio * t);
    a.born_slope =
        a.born * a.born * ratio * (1 - t * t) * (1 + psi * (3 * kObcGamma * psi - 2 * kObcBeta));
  }
}

}  // namespace

std::vector<double> pair_forces(const md::System& system, std::span<const double> x) {
  const auto narrow = [](double value) { return static_cast<float>(value); };
  const std::size_t count = system.atoms.size();
  std::vector<Particle> all;
  for (std::size_t i = 0; i < count; ++i) {
    const md::Atom& atom = system.atoms[i];
    const float own = narrow(system.solvent.atoms[i].radius) - kRadiusOffset;
    all.push_back({{narrow(x[3 * i]), narrow(x[3 * i + 1]), narrow(x[3 * i + 2])},
                   narrow(atom.charge),
                   narrow(atom.sigma),
                   narrow(std::sqrt(atom.epsilon)),
                   own,
                   narrow(system.solvent.atoms[i].scale) * own});
  }
  std::vector<bool> is_excluded(count * count);
  for (const md::Exception& pair : system.exceptions) {
    is_excluded[std::ranges::max(pair.atoms) * count + std::ranges::min(pair.atoms)] = true;
  }
  set_born_radii(all);

  const float screening =
      narrow(1 / system.solvent.solute_dielectric - 1 / system.solvent.solvent_dielectric);
  each_pair(all, [&](std::size_t i, std::size_t j, float r) {
    Particle& a = all[i];
    Particle& b = all[j];
    const float charges = kCoulomb * a.charge * b.charge;
    const float ratio = r * r / (4 * a.born * b.born);
    const float fading = std::exp(-ratio);
    const float f2 = r * r + a.born * b.born * fading;
    const float by_f2 = screening * charges / (2 * f2 * std::sqrt(f2));
    a.by_born += by_f2 * fading * (1 + ratio) * b.born;
    b.by_born += by_f2 * fading * (1 + ratio) * a.born;
    const float s = (a.sigma + b.sigma) / (2 * r);
    const float s6 = s * s * s * s * s * s;
    const float direct =
        (24 * a.root_epsilon * b.root_epsilon * s6 * (1 - 2 * s6) - charges / r) / r;
    return by_f2 * r * (2 - fading / 2) + (is_excluded[i * count + j] ? 0 : direct);
  });

  for (Particle& a : all) {
    const float radius = a.own + kRadiusOffset;
    const float surface = narrow(4 * std::numbers::pi * system.solvent.surface_tension *
                                 std::pow(radius + kProbeRadius, 2) * std::pow(radius / a.born, 6));
    const float polar = -screening * kCoulomb * a.charge * a.charge / (2 * a.born);
    a.by_born = (a.by_born - (polar + 6 * surface) / a.born) * a.born_slope;
  }
  each_pair(all, [&](std::size_t i, std::size_t j, float r) {
    return all[i].by_born * descreening(all[i], all[j], r)[1] +
           all[j].by_born * descreening(all[j], all[i], r)[1];
  });
  std::vector<double> forces;
  for (const Particle& a : all) {
    forces.insert(forces.end(), a.force.begin(), a.force.end());
  }
  return forces;
}

}  // namespace lockstep::tools::plain
