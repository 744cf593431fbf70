/// The plain formulas of the force field, which share no code with the library.
#include "md/forces/reference.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <set>

#include "support/harness.hpp"

namespace lockstep::test {
namespace plain {
namespace {

using Long = long double;
using Point = std::array<Long, 3>;

constexpr Long kCoulombConstant = 138.935457644382L;

Point between(const std::vector<double>& x, std::size_t from, std::size_t to) {
  return {Long{x[3 * to]} - x[3 * from], Long{x[3 * to + 1]} - x[3 * from + 1],
          Long{x[3 * to + 2]} - x[3 * from + 2]};
}
Long inner(const Point& a, const Point& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
Long norm(const Point& a) { return std::sqrt(inner(a, a)); }
Point outer(const Point& a, const Point& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
Long angle_of(const Point& a, const Point& b) { return std::acos(inner(a, b) / norm(a) / norm(b)); }
Long square(Long value) { return value * value; }

Long lennard_jones(Long r, Long sigma, Long epsilon) {
  const Long sixth = square(sigma / r * square(sigma / r));
  return 4 * epsilon * (square(sixth) - sixth);
}

Long nonbonded(const md::System& system, const std::vector<double>& x) {
  Long sum = 0;
  std::set<std::pair<int, int>> excepted;
  for (const auto& [atoms, charges, sigma, epsilon] : system.exceptions) {
    const Long r = norm(between(x, atoms[0], atoms[1]));
    sum += kCoulombConstant * charges / r + lennard_jones(r, sigma, epsilon);
    excepted.insert(std::minmax(atoms[0], atoms[1]));
  }
  const Long cutoff = system.cutoff;
  const Long e = system.outer_dielectric;
  for (int j = 0; j < std::ssize(system.atoms); ++j) {
    for (int i = 0; i < j; ++i) {
      const Long r = norm(between(x, i, j));
      if (excepted.contains({i, j}) || (cutoff > 0 && r >= cutoff)) {
        continue;
      }
      const md::Atom& a = system.atoms[i];
      const md::Atom& b = system.atoms[j];
      const Long field =
          cutoff > 0 ? ((e - 1) * square(r / cutoff) - 3 * e) / (2 * e + 1) / cutoff : 0;
      sum += kCoulombConstant * a.charge * b.charge * (1 / r + field) +
             lennard_jones(r, (a.sigma + b.sigma) / 2, std::sqrt(a.epsilon * b.epsilon));
    }
  }
  return sum;
}

Long born_radius(const md::Solvent& solvent, const std::vector<double>& x, std::size_t i) {
  const Long radius = solvent.atoms[i].radius;
  const Long own = radius - 0.009L;
  Long sum = 0;
  for (std::size_t j = 0; j < solvent.atoms.size(); ++j) {
    const Long r = norm(between(x, i, j));
    const Long s = solvent.atoms[j].scale * (solvent.atoms[j].radius - 0.009L);
    if (j == i || own >= r + s || (solvent.cutoff > 0 && r >= solvent.cutoff)) {
      continue;
    }
    const Long l = 1 / std::max(own, std::abs(r - s));
    const Long u = 1 / (r + s);
    sum += l - u + r * (u * u - l * l) / 4 + std::log(u / l) / (2 * r) +
           s * s * (l * l - u * u) / (4 * r);
    sum += own < s - r && !solvent.is_custom ? 2 * (1 / own - l) : 0;
  }
  const Long psi = own * sum / 2;
  if (solvent.model == md::SolventModel::hct) {
    return 1 / (1 / own - sum / 2);
  }
  const Long argument = solvent.model == md::SolventModel::obc1
                            ? 0.8L * psi + 2.909125L * psi * psi * psi
                            : psi - 0.8L * psi * psi + 4.85L * psi * psi * psi;
  return 1 / (1 / own - std::tanh(argument) / radius);
}

Long solvation(const md::Solvent& solvent, const std::vector<double>& x) {
  const auto response = [&](Long f) {
    return -(solvent.is_custom ? 138.935485L : kCoulombConstant) *
           (1 / Long{solvent.solute_dielectric} -
            std::exp(-solvent.kappa * f) / solvent.solvent_dielectric);
  };
  std::vector<Long> born;
  Long sum = 0;
  for (std::size_t j = 0; j < solvent.atoms.size(); ++j) {
    const md::SolventAtom& atom = solvent.atoms[j];
    born.push_back(born_radius(solvent, x, j));
    sum += response(born[j]) * square(atom.charge) / (2 * born[j]) +
           4 * std::numbers::pi_v<Long> * solvent.surface_tension * square(atom.radius + 0.14L) *
               std::pow(atom.radius / born[j], 6);
    for (std::size_t i = 0; i < j; ++i) {
      const Long r = norm(between(x, i, j));
      const Long f =
          std::sqrt(r * r + born[i] * born[j] * std::exp(-r * r / (4 * born[i] * born[j])));
      if (solvent.cutoff == 0 || r < solvent.cutoff) {
        sum += response(f) * atom.charge * solvent.atoms[i].charge * (1 / f - solvent.shift);
      }
    }
  }
  return sum;
}

/// The terms are in the order of `md::Energy`.
std::array<Long, 6> terms_of(const md::System& system, const std::vector<double>& x) {
  std::array<Long, 6> sums{0, 0, 0, nonbonded(system, x), solvation(system.solvent, x), 0};
  for (const auto& [atoms, length, k] : system.bonds) {
    sums[0] += k * square(norm(between(x, atoms[0], atoms[1])) - length) / 2;
  }
  for (const auto& [atoms, angle, k] : system.angles) {
    sums[1] +=
        k *
        square(angle_of(between(x, atoms[1], atoms[0]), between(x, atoms[1], atoms[2])) - angle) /
        2;
  }
  for (const auto& [atoms, periodicity, phase, k] : system.torsions) {
    const Point first = between(x, atoms[0], atoms[1]);
    const Point axis = between(x, atoms[1], atoms[2]);
    const Point far_normal = outer(axis, between(x, atoms[2], atoms[3]));
    const Long phi =
        std::copysign(angle_of(outer(first, axis), far_normal), inner(first, far_normal));
    sums[2] += k * (1 + std::cos(periodicity * phi - phase));
  }
  for (const auto& [atoms, position, k] : system.restraints) {
    for (int c = 0; c < 3; ++c) {
      sums[5] += k * square(Long{x[3 * atoms[0] + c]} - position.at(c));
    }
  }
  return sums;
}

}  // namespace

md::Energy energy(const md::System& system, const std::vector<double>& positions) {
  const std::array<Long, 6> terms = terms_of(system, positions);
  const auto term = [&](int k) { return static_cast<double>(terms.at(k)); };
  return {term(0), term(1), term(2), term(3), term(4), term(5)};
}

double force(const md::System& system, std::vector<double> positions, std::size_t coordinate) {
  constexpr double kStep = 0x1p-24;
  const double start = positions[coordinate];
  Long difference = 0;
  for (const int sign : {1, -1}) {
    positions[coordinate] = start + sign * kStep;
    for (const Long term : terms_of(system, positions)) {
      difference += sign * term;
    }
  }
  return static_cast<double>(-difference / (Long{start + kStep} - (start - kStep)));
}

double distance(const std::vector<double>& positions, int a, int b) {
  return static_cast<double>(norm(between(positions, a, b)));
}

}  // namespace plain

md::Molecule helix(int atoms, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  const auto jitter = [&](double size) {
    return size * (static_cast<double>(engine() >> 11) * 0x1p-52 - 1);
  };
  md::Molecule molecule{.system = {.solvent = {.model = md::SolventModel::obc2}}};
  md::System& system = molecule.system;
  std::vector<double>& x = molecule.state.positions;
  const auto add_atom = [&](md::Atom atom, double radius, double turn, double out, double up) {
    atom.charge += jitter(0.05);
    system.atoms.push_back(atom);
    system.solvent.atoms.push_back({atom.charge, radius + jitter(0.01), 0.8 + jitter(0.1)});
    x.insert(x.end(), {out * std::cos(turn) + jitter(0.004), out * std::sin(turn) + jitter(0.004),
                       up + jitter(0.004)});
    return static_cast<int>(system.atoms.size()) - 1;
  };
  // Each hydrogen's turn, distance from the axis and height, from those of its heavy atom.
  constexpr std::array<std::array<double, 3>, 4> kOffsets{
      {{0, 0.06, 0.08}, {0, 0.06, -0.08}, {0.36, 0.03, 0}, {-0.36, 0.03, 0}}};
  std::vector<int> heavy;
  while (std::ssize(system.atoms) < atoms) {
    const auto n = static_cast<int>(heavy.size());
    const int centre = add_atom({12, -0.1 * (n % 5), 0.3, 0.4}, 0.16, 1.745 * n, 0.23, 0.15 * n);
    heavy.push_back(centre);
    for (int h = 0; h < (n % 6 == 5 ? 2 : n % 6) && std::ssize(system.atoms) < atoms; ++h) {
      const auto [turn, out, up] = kOffsets.at(h);
      const int light =
          add_atom({1.5, 0.1, 0.15, 0.07}, 0.12, 1.745 * n + turn, 0.23 + out, 0.15 * n + up);
      for (int other = centre; other < light; ++other) {
        system.exceptions.push_back({{light, other}, 0, 1, 0});
        if (other == centre || n % 6 == 5) {
          system.constraints.push_back({{other, light}, plain::distance(x, other, light)});
        } else {
          system.angles.push_back({{other, centre, light}, 1.7, 100});
        }
      }
    }
    if (n >= 1) {
      system.bonds.push_back({{heavy[n - 1], centre}, 0.38, 5e4});
      system.exceptions.push_back({{heavy[n - 1], centre}, 0, 1, 0});
    }
    if (n >= 2) {
      system.angles.push_back({{heavy[n - 2], heavy[n - 1], centre}, 1.6, 400});
    }
    if (n >= 3) {
      system.torsions.push_back(
          {{heavy[n - 3], heavy[n - 2], heavy[n - 1], centre}, 1 + n % 4, jitter(3), 5});
      system.exceptions.push_back({{heavy[n - 3], centre}, jitter(0.1), 0.3, 0.2});
    }
  }
  if (heavy.size() > 4) {  // Its tile wraps round.
    system.exceptions.push_back({{0, atoms - 1}, 0.5, 0.3, 0.2});
  }
  return molecule;
}

std::vector<double> felt_forces(md::System system, md::State state, md::Precision precision) {
  constexpr double kDt = 1e-5;
  system.constraints.clear();
  state.velocities.assign(state.positions.size(), 0);
  md::Dynamics dynamics(world(), system,
                        {.integrator = md::Integrator::verlet, .dt = kDt, .precision = precision},
                        state);
  dynamics.advance(1);
  std::vector<double> forces = dynamics.state().velocities;
  for (std::size_t i = 0; i < forces.size(); ++i) {
    forces[i] *= system.atoms[i / 3].mass / kDt;
  }
  return forces;
}

std::vector<double> force_errors(const std::vector<double>& found,
                                 const std::vector<double>& expected) {
  std::vector<double> errors;
  for (std::size_t i = 0; i < expected.size(); i += 3) {
    const auto off = [&](std::size_t c) { return found.at(i + c) - expected[i + c]; };
    errors.push_back(std::hypot(off(0), off(1), off(2)) /
                     std::max(std::hypot(expected[i], expected[i + 1], expected[i + 2]), 1e-30));
  }
  std::ranges::sort(errors);
  return errors;
}

}  // namespace lockstep::test
