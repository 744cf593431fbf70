/// Atoms that constraints tie together. One thread moves a whole cluster, and solves its
/// constraints by Newton's method (Kraeutler, van Gunsteren and Huenenberger, J. Comput. Chem. 22,
/// 501, 2001).
#pragma once

#include <vector>

#include "md/bonded.hpp"

namespace lockstep::md {

inline constexpr int kMaxLinks = 4;

/// Link k ties atom k + 1 to atom 0, except that a triangle's last ties atom 2 to atom 1.
struct Cluster {
  /// A star's shape is its count of atoms.
  enum Shape : std::uint8_t { kPadding = 0, kTriangle = kMaxLinks + 2 };

  int shape = kPadding;
  std::array<int, kMaxLinks + 1> atoms{};
  std::array<double, kMaxLinks + 1> inverse_masses{};
  std::array<double, kMaxLinks> lengths{};
};

/// Each atom is in one. Every shape begins a new warp. Throws an `InputError` for constraints that
/// form another shape.
std::vector<Cluster> clusters_of(const System& system);

/// Solves a small system without pivoting, which is safe since its diagonal dominates.
template <std::size_t N>
LOCKSTEP_HD std::array<double, N> solve(std::array<std::array<double, N>, N> matrix,
                                        std::array<double, N> right) {
  LOCKSTEP_UNROLL
  for (std::size_t k = 0; k < N; ++k) {
    const double scale = 1 / matrix[k][k];
    right[k] *= scale;
    LOCKSTEP_UNROLL
    for (std::size_t column = k + 1; column < N; ++column) {
      matrix[k][column] *= scale;
    }
    LOCKSTEP_UNROLL
    for (std::size_t row = 0; row < N; ++row) {
      if (row != k) {
        right[row] = std::fma(-matrix[row][k], right[k], right[row]);
        LOCKSTEP_UNROLL
        for (std::size_t column = k + 1; column < N; ++column) {
          matrix[row][column] = std::fma(-matrix[row][k], matrix[k][column], matrix[row][column]);
        }
      }
    }
  }
  return right;
}

/// A cluster of known shape, at given positions.
template <int kShape>
class Rigid {
 public:
  static constexpr bool kIsTriangle = kShape == Cluster::kTriangle;
  static constexpr int kAtoms = kIsTriangle ? 3 : kShape;
  static constexpr int kLinks = kIsTriangle ? 3 : kShape - 1;
  using Set = Points<kAtoms>;

  Cluster cluster;
  Set x;

  LOCKSTEP_HD Rigid(const Cluster& of, Vectors positions) : cluster(of), x(gather(positions)) {}

  [[nodiscard]] LOCKSTEP_HD Set gather(Vectors vectors) const {
    Set set{};
    each_atom([&](int a, int atom, double /*inverse_mass*/) { set[a] = vectors[atom]; });
    return set;
  }

  [[nodiscard]] LOCKSTEP_HD std::array<int, kAtoms> atoms() const {
    std::array<int, kAtoms> members{};
    each_atom([&](int a, int atom, double /*inverse_mass*/) { members[a] = atom; });
    return members;
  }

  /// Calls `visit(place in the cluster, atom, inverse mass)`.
  template <class Visit>
  LOCKSTEP_HD void each_atom(const Visit& visit) const {
    LOCKSTEP_UNROLL
    for (int a = 0; a < kAtoms; ++a) {
      visit(a, cluster.atoms[a], cluster.inverse_masses[a]);
    }
  }

  /// Takes out of the velocities what would stretch a link.
  LOCKSTEP_HD void make_tangent(Set& velocities) const {
    if constexpr (kLinks > 0) {
      std::array<double, kLinks> rates{};
      LOCKSTEP_UNROLL
      for (int k = 0; k < kLinks; ++k) {
        rates[k] = -dot(link(x, k), link(velocities, k));
      }
      push(velocities, solve(response(x), rates));
    }
  }

  /// Corrects moves from x, along the links at x, until the lengths are right to a relative
  /// `tolerance`. False if that fails.
  LOCKSTEP_HD bool constrain(Set& moves, double tolerance) const {
    if constexpr (kLinks > 0) {
      constexpr int kMaxIterations = 30;
      LOCKSTEP_NO_UNROLL
      for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
        Set moved{};
        each_atom([&](int a, int, double) { moved[a] = (x[a] - x[0]) + moves[a]; });
        std::array<double, kLinks> gaps{};
        bool is_met = true;
        LOCKSTEP_UNROLL
        for (int k = 0; k < kLinks; ++k) {
          const double squared = cluster.lengths[k] * cluster.lengths[k];
          gaps[k] = (squared - dot(link(moved, k), link(moved, k))) / 2;
          is_met = is_met && std::abs(gaps[k]) <= tolerance * squared;
        }
        if (is_met) {
          return true;
        }
        push(moves, solve(response(moved), gaps));
      }
    }
    return kLinks == 0;
  }

 private:
  static constexpr int from(int k) { return kIsTriangle && k == 2 ? 1 : 0; }
  static constexpr int to(int k) { return kIsTriangle && k == 2 ? 2 : k + 1; }
  static constexpr int sign(int k, int a) { return int{a == to(k)} - int{a == from(k)}; }

  static LOCKSTEP_HD Vec link(const Set& set, int k) { return set[to(k)] - set[from(k)]; }

  /// How half the squared length of link k, at `at`, changes with an impulse along link l.
  [[nodiscard]] LOCKSTEP_HD auto response(const Set& at) const {
    std::array<std::array<double, kLinks>, kLinks> matrix{};
    LOCKSTEP_UNROLL
    for (int k = 0; k < kLinks; ++k) {
      LOCKSTEP_UNROLL
      for (int l = 0; l < kLinks; ++l) {
        const double shared = sign(l, to(k)) * cluster.inverse_masses[to(k)] -
                              sign(l, from(k)) * cluster.inverse_masses[from(k)];
        matrix[k][l] = shared * dot(link(at, k), link(x, l));
      }
    }
    return matrix;
  }

  template <std::size_t N>
  LOCKSTEP_HD void push(Set& set, const std::array<double, N>& impulses) const {
    LOCKSTEP_UNROLL
    for (int k = 0; k < kLinks; ++k) {
      set[to(k)] = along(set[to(k)], impulses[k] * cluster.inverse_masses[to(k)], link(x, k));
      set[from(k)] =
          along(set[from(k)], -impulses[k] * cluster.inverse_masses[from(k)], link(x, k));
    }
  }
};

/// Calls `action(rigid)` for each cluster.
template <class Action>
struct EachCluster {
  TermList<Cluster> clusters;
  Vectors positions;
  Action action;

  [[nodiscard]] LOCKSTEP_HD int count() const { return clusters.count; }

  LOCKSTEP_HD void operator()(int i) const {
    const Cluster cluster = clusters.terms[i];
    visit<Cluster::kTriangle>(cluster);
  }

 private:
  template <int kShape>
  LOCKSTEP_HD void visit(const Cluster& cluster) const {
    if (cluster.shape == kShape) {
      action(Rigid<kShape>(cluster, positions));
    } else if constexpr (kShape > 1) {
      visit<kShape - 1>(cluster);
    }
  }
};

}  // namespace lockstep::md
