/// The listed terms that CHARMM brought in: CMAP, which ff19SB has too, harmonic impropers, and 1-4
/// pairs with Lennard-Jones parameters of their own.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "md/forces/bonded/term_sink.hpp"

namespace lockstep::md {

/// The energy at a point of a CMAP's grid, its slopes along the two angles, and its mixed
/// derivative. An angle's unit is the grid's step.
using CmapKnot = std::array<std::array<double, 2>, 2>;

struct CmapTerm {
  std::array<int, 8> atoms;
  int size;
  int first_knot;
};

/// The cubic Hermite basis within the interval of a periodic grid that holds an angle.
struct HermiteBasis {
  std::array<int, 2> knots;
  /// These are the weights of each knot's value and slope, and their derivatives by the angle.
  std::array<std::array<double, 2>, 2> weights;
  std::array<std::array<double, 2>, 2> slopes;

  LOCKSTEP_HD HermiteBasis(double angle, int size) {
    const double density = size / (2 * std::numbers::pi);
    const double place = angle * density;
    const double t = place - std::floor(place);
    const double s = 1 - t;
    const int first = std::isnan(place) ? 0 : static_cast<int>(std::floor(place)) + size;
    knots = {first % size, (first + 1) % size};
    weights = {{{s * s * (1 + 2 * t), s * s * t}, {t * t * (1 + 2 * s), -t * t * s}}};
    slopes = {{{-6 * s * t * density, s * (1 - 3 * t) * density},
               {6 * s * t * density, t * (1 - 3 * s) * density}}};
  }
};

/// A CMAP correction (MacKerell, Feig and Brooks, J. Comput. Chem. 25, 1400, 2004).
LOCKSTEP_HD EnergyAndForces<8> evaluate_term(const CmapTerm& term, const Vec3Tuple<8>& x,
                                             const CmapKnot* knots) {
  const Dihedral phi({x[0], x[1], x[2], x[3]});
  const Dihedral psi({x[4], x[5], x[6], x[7]});
  const HermiteBasis u(phi.angle(), term.size);
  const HermiteBasis v(psi.angle(), term.size);
  double energy = 0;
  double by_phi = 0;
  double by_psi = 0;
  LOCKSTEP_UNROLL
  for (int k = 0; k < 16; ++k) {
    const int i = k % 2;
    const int j = k / 2 % 2;
    const int p = k / 4 % 2;
    const int q = k / 8;
    const double value = knots[term.first_knot + u.knots[i] + term.size * v.knots[j]][p][q];
    energy += value * u.weights[i][p] * v.weights[j][q];
    by_phi += value * u.slopes[i][p] * v.weights[j][q];
    by_psi += value * u.weights[i][p] * v.slopes[j][q];
  }
  const Vec3Tuple<4> f = phi.forces(by_phi);
  const Vec3Tuple<4> g = psi.forces(by_psi);
  return {energy, {f[0], f[1], f[2], f[3], g[0], g[1], g[2], g[3]}};
}

/// A harmonic improper: E = k (phi - angle)^2.
LOCKSTEP_HD EnergyAndForces<4> evaluate_term(const Improper& improper, const Vec3Tuple<4>& x) {
  constexpr double kTurn = 2 * std::numbers::pi;
  const Dihedral dihedral(x);
  double excess = dihedral.angle() - improper.angle;
  excess -= improper.wraps ? kTurn * std::floor(excess / kTurn + 0.5) : 0;
  return {improper.k * excess * excess, dihedral.forces(2 * improper.k * excess)};
}

LOCKSTEP_HD EnergyAndForces<2> evaluate_term(const LennardJonesPair& pair, const Vec3Tuple<2>& x) {
  return evaluate_term(Exception{pair.atoms, 0, pair.sigma, pair.epsilon}, x);
}

/// The item kernel that evaluates a rank's share of these terms.
struct CharmmKernel {
  DeviceList<CmapTerm> cmaps;
  const CmapKnot* knots;
  DeviceList<Improper> impropers;
  DeviceList<LennardJonesPair> pairs;
  TermSink sink;

  [[nodiscard]] LOCKSTEP_HD int count() const {
    return padded(cmaps) + padded(impropers) + pairs.count;
  }

  LOCKSTEP_HD void operator()(int i) const {
    sink.add_listed(cmaps, kCmap, i, knots);
    sink.add_listed(impropers, kCustomTorsions, i);
    sink.add_listed(pairs, kCustomBonds, i);
  }
};

}  // namespace lockstep::md
