/// The loops of the gauge action, and its force.
///
/// S = beta * sum of [c0 (1 - Re tr P / N) + c1 (1 - Re tr R / N)], so the force on link U is
/// F_a = -dS/dw_a = (beta / N) Re tr(T_a U adjoint(staples)), for U -> exp(w_a T_a) U. A staple is
/// the rest of a loop, taken from x to x + mu like U itself.
#pragma once

#include "gauge/lattice/links.hpp"

namespace lockstep::gauge {

/// Re tr of the plaquette with corners (0, 0) and (1, 1).
template <class Plane>
LOCKSTEP_HD auto plaquette(const Plane& p) {
  return re_trace_adjoint(p.along(0, 0) * p.across(1, 0), p.across(0, 0) * p.along(0, 1));
}

/// Re tr of the rectangle with corners (0, 0) and (2, 1).
template <class Plane>
LOCKSTEP_HD auto rectangle(const Plane& p) {
  return re_trace_adjoint(p.along(0, 0) * p.along(1, 0) * p.across(2, 0),
                          p.across(0, 0) * p.along(0, 1) * p.along(1, 1));
}

/// The sum of the staples of the plaquettes through a link.
template <class Link>
LOCKSTEP_HD auto plaquette_staples(const Link& u) {
  typename Link::Group::Sum staples{};
  u.each_half_plane([&](const auto& p) {
    staples = mul_add(p.across(0, 0) * p.along(0, 1), adjoint(p.across(1, 0)), staples);
  });
  return staples;
}

/// The force of the Wilson action, which has plaquettes alone, without the factor beta / N.
struct WilsonForce {
  template <class Link>
  [[nodiscard]] LOCKSTEP_HD auto operator()(const Link& u) const {
    const auto staples = plaquette_staples(u);
    return Link::Group::project(u.along(0) * adjoint(staples));
  }
};

/// The force of an improved action of plaquettes and rectangles, without the factor beta / N.
///
/// Each half plane has a plaquette and three rectangles: one tall, one that reaches behind the link
/// and one that reaches ahead. The first three staples end on the same link, and all those that
/// reach ahead end on another. Multiplying by those links last leaves 10 products of the 14.
template <class Real>
struct ImprovedForce {
  Real c1;
  Real c0_over_c1;

  template <class Link>
  [[nodiscard]] LOCKSTEP_HD auto operator()(const Link& u) const {
    using Group = typename Link::Group;
    using Sum = typename Group::Sum;
    using T = typename Group::Real;
    Sum staples{};
    Sum ahead{};
    u.each_half_plane([&](const auto& p) {
      const Group up = p.across(0, 0);
      const Group top = p.along(0, 1);
      // Three paths lead from (0, 0) to (1, 1): the tall one, the straight one, and the one behind.
      Sum paths = up * p.across(0, 1) * p.along(0, 2) * adjoint(p.across(1, 1));
      const Group straight = up * top;
      paths = mul_add(T(c0_over_c1), straight, paths);
      paths = mul_add(adjoint(p.along(-1, 0)) * p.across(-1, 0) * p.along(-1, 1), top, paths);
      ahead = mul_add(straight * p.along(1, 1), adjoint(p.across(2, 0)), ahead);
      staples = mul_add(paths, adjoint(p.across(1, 0)), staples);
    });
    staples = mul_add(ahead, adjoint(u.along(1)), staples);
    return T(c1) * Group::project(u.along(0) * adjoint(staples));
  }
};

}  // namespace lockstep::gauge
