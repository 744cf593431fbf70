/// Lets a minimiser ignore the constraints. It moves free points y, and the energy is taken at
/// their projection P(y), which meets the constraints exactly. A spring between y and P(y) holds
/// what the energy doesn't feel, and is slack at every minimum.
///
/// P keeps a cluster's first atom, and the direction of each link from it; a triangle keeps its
/// first link's direction and its plane.
#pragma once

#include "md/clusters.hpp"
#include "md/force_kernels.hpp"

namespace lockstep::md {

/// In kJ/mol/nm^2: about as stiff as the angles around it.
inline constexpr double kTether = 1e5;

/// The minimiser's unit of length, in nm. Its first step is one unit long, however hard a clash
/// pushes.
inline constexpr double kMinimizerUnit = 1.0 / 64;

/// A vector's direction, and the way back from a derivative by that direction.
struct Direction {
  double inverse_length;
  Vec unit;

  LOCKSTEP_HD explicit Direction(const Vec& vector)
      : inverse_length(rsqrt(dot(vector, vector))), unit(inverse_length * vector) {}

  [[nodiscard]] LOCKSTEP_HD Vec across(const Vec& vector) const {
    return along(vector, -dot(unit, vector), unit);
  }
  [[nodiscard]] LOCKSTEP_HD Vec back(const Vec& by_unit) const {
    return inverse_length * across(by_unit);
  }
};

/// A triangle's third corner is `run` along its first link and `rise` across it.
struct TriangleFrame {
  Vec side;
  Direction first;
  Direction second;
  double run;
  double rise;

  LOCKSTEP_HD TriangleFrame(const Points<3>& y, const std::array<double, kMaxLinks>& l)
      : side(y[2] - y[0]),
        first(y[1] - y[0]),
        second(first.across(side)),
        run((l[0] * l[0] + l[1] * l[1] - l[2] * l[2]) / (2 * l[0])),
        rise(std::sqrt(l[1] * l[1] - run * run)) {}
};

/// The clusters' positions are y.
struct Project {
  Vectors projected;

  template <class Body>
  LOCKSTEP_HD void operator()(const Body& body) const {
    const auto& y = body.x;
    const auto& lengths = body.cluster.lengths;
    body.each_atom([&](int a, int atom, double) {
      projected.set(atom, a == 0 ? y[0] : along(y[0], lengths[a - 1], Direction(y[a] - y[0]).unit));
    });
    if constexpr (Body::kIsTriangle) {
      const TriangleFrame frame(y, lengths);
      projected.set(body.cluster.atoms[2],
                    along(along(y[0], frame.run, frame.first.unit), frame.rise, frame.second.unit));
    }
  }
};

/// Takes the forces at P(y), and stores the gradient by y, in the minimiser's units.
struct PullBack {
  ForceSource source;
  Vectors projected;
  Vectors gradient;
  Shard shard;
  Energies energies;

  template <class Body>
  LOCKSTEP_HD void operator()(const Body& body) const {
    const auto& y = body.x;
    const auto& lengths = body.cluster.lengths;
    const typename Body::Set forces = source.take(body.atoms());
    typename Body::Set by_x{};
    typename Body::Set by_y{};
    body.each_atom([&](int a, int atom, double) {
      const Vec stretch = y[a] - projected[atom];
      by_y[a] = kTether * stretch;
      by_x[a] = -1 * forces[a] - by_y[a];
      if (a > 0 && shard.owns(atom)) {
        energies.add(kTethers, kTether * dot(stretch, stretch) / 2, atom);
      }
    });
    typename Body::Set by_link{};  // By y[a] - y[0].
    if constexpr (Body::kIsTriangle) {
      const TriangleFrame frame(y, lengths);
      const Vec by_across = frame.second.back(frame.rise * by_x[2]);
      by_link[2] = frame.first.across(by_across);
      by_link[1] = frame.first.back(lengths[0] * by_x[1] + frame.run * by_x[2] -
                                    dot(frame.first.unit, frame.side) * by_across -
                                    dot(frame.first.unit, by_across) * frame.side);
    } else {
      body.each_atom([&](int a, int, double) {
        by_link[a] = a == 0 ? Vec{} : Direction(y[a] - y[0]).back(lengths[a - 1] * by_x[a]);
      });
    }
    body.each_atom([&](int a, int, double) {
      by_y[0] = by_y[0] + by_x[a] - by_link[a];
      by_y[a] = by_y[a] + by_link[a];
    });
    body.each_atom([&](int a, int atom, double inverse_mass) {
      gradient.set(atom, inverse_mass > 0 ? kMinimizerUnit * by_y[a] : Vec{});
    });
  }
};

/// Puts a rank's part of the minimiser's vector in its place, in nm, and zeros elsewhere: a sum of
/// the ranks' bits is then the whole vector.
struct Spread {
  int length;
  int first;
  int own;
  const double* part;
  double* whole;

  [[nodiscard]] LOCKSTEP_HD int count() const { return length; }
  LOCKSTEP_HD void operator()(int i) const {
    whole[i] = i >= first && i < first + own ? kMinimizerUnit * part[i - first] : 0;
  }
};

}  // namespace lockstep::md
