/// The loops of the gauge action, and its force.
///
/// S = beta * sum of [c0 (1 - Re tr P / N) + c1 (1 - Re tr R / N)], so the force on link U is
/// F_a = -dS/dw_a = (beta / N) Re tr(T_a U adjoint(staples)), for U -> exp(w_a T_a) U. A staple is
/// the rest of a loop, taken from x to x + mu like U itself.
#pragma once

#include "gauge/links.hpp"

namespace lockstep::gauge {

/// Re tr of the plaquette with corners (0, 0) and (1, 1).
template <class Plane>
LOCKSTEP_HD auto plaquette(const Plane& p) {
  return overlap(p.along(0, 0) * p.across(1, 0), p.across(0, 0) * p.along(0, 1));
}

/// Re tr of the rectangle with corners (0, 0) and (2, 1).
template <class Plane>
LOCKSTEP_HD auto rectangle(const Plane& p) {
  return overlap(p.along(0, 0) * p.along(1, 0) * p.across(2, 0),
                 p.across(0, 0) * p.along(0, 1) * p.along(1, 1));
}

/// Plaquettes alone. The force leaves out the factor beta / N.
template <class Group>
struct WilsonAction {
  template <class Link>
  [[nodiscard]] LOCKSTEP_HD typename Group::Algebra force(const Link& u) const {
    using Sum = typename Group::Sum;
    const Sum staples = u.template sum_around<Sum>([](const auto& p, const Sum& sum) {
      return mul_add(p.across(0, 0) * p.along(0, 1), adjoint(p.across(1, 0)), sum);
    });
    return Group::project(u.along(0) * adjoint(staples));
  }
};

/// Plaquettes and rectangles. The force leaves out the factor beta / N.
///
/// The 18 rectangles fall into three families. Those that reach behind the link all start with the
/// same link and those that reach ahead all end with one, which is multiplied in once. The tall
/// ones share their legs with the plaquettes. One family at a time also keeps the registers few.
template <class Group>
struct ImprovedAction {
  typename Group::Real c1;
  typename Group::Real c0_over_c1;

  template <class Link>
  [[nodiscard]] LOCKSTEP_HD typename Group::Algebra force(const Link& u) const {
    using Sum = typename Group::Sum;
    const Sum behind = u.template sum_around<Sum>([](const auto& p, const Sum& sum) {
      return mul_add(p.across(-1, 0) * p.along(-1, 1) * p.along(0, 1), adjoint(p.across(1, 0)),
                     sum);
    });
    auto force = c1 * Group::project(u.along(0) * adjoint(behind) * u.along(-1));

    const Sum ahead = u.template sum_around<Sum>([](const auto& p, const Sum& sum) {
      return mul_add(p.across(0, 0) * p.along(0, 1) * p.along(1, 1), adjoint(p.across(2, 0)), sum);
    });
    force = mul_add(c1, Group::project(u.along(0) * u.along(1) * adjoint(ahead)), force);

    const Sum upright = u.template sum_around<Sum>([this](const auto& p, const Sum& sum) {
      const Sum top = mul_add(c0_over_c1, p.along(0, 1),
                              p.across(0, 1) * p.along(0, 2) * adjoint(p.across(1, 1)));
      return mul_add(p.across(0, 0) * top, adjoint(p.across(1, 0)), sum);
    });
    return mul_add(c1, Group::project(u.along(0) * adjoint(upright)), force);
  }
};

}  // namespace lockstep::gauge
