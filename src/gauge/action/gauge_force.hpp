/// The loops of the gauge action, and its force.
///
/// S = beta * sum of [c0 (1 - Re tr P / N) + c1 (1 - Re tr R / N)], so the force on link U is
/// F_a = -dS/dw_a = (beta / N) Re tr(T_a U adjoint(staples)), for U -> exp(w_a T_a) U. A staple is
/// the rest of a loop, taken from x to x + mu like U itself.
#pragma once

#include "gauge/lattice/planes.hpp"

namespace lockstep::gauge {

/// Re tr of the plaquette with corners (0, 0) and (1, 1).
template <class Plane>
LOCKSTEP_HD auto plaquette(const Plane& p) {
  return re_trace_adjoint(p.along(0, 0) * p.across(1, 0), p.across(0, 0) * p.along(0, 1));
}

/// Re tr of that plaquette's square.
template <class Plane>
LOCKSTEP_HD auto folded_plaquette(const Plane& p) {
  const auto loop = p.along(0, 0) * p.across(1, 0) * adjoint(p.across(0, 0) * p.along(0, 1));
  return re_trace_adjoint(loop, adjoint(loop));
}

/// Re tr of the rectangle with corners (0, 0) and (2, 1).
template <class Plane>
LOCKSTEP_HD auto rectangle(const Plane& p) {
  return re_trace_adjoint(p.along(0, 0) * p.along(1, 0) * p.across(2, 0),
                          p.across(0, 0) * p.along(0, 1) * p.along(1, 1));
}

/// Multiplies a sum by a loop's factor, which is 1 nearly everywhere.
template <class Sum>
LOCKSTEP_HD void scale(Sum& sum, double factor) {
  using T = typename Sum::Real;
  if (factor != 1) {
    sum = T(static_cast<Scalar<T>>(factor)) * sum;
  }
}

/// Adds `factor` a b to a sum. Scaling the sum before and after leaves one product in the code, and
/// the usual rounding where the factor is 1.
template <class Sum, class Left, class Right>
LOCKSTEP_HD void add_weighted(Sum& sum, double factor, const Left& a, const Right& b) {
  if (factor != 1) {
    scale(sum, 1 / factor);
  }
  sum = mul_add(a, b, sum);
  scale(sum, factor);
}

/// The Wilson action, which has plaquettes alone. Its staples and its force lack the factor beta /
/// N.
struct WilsonForce {
  template <class Link>
  [[nodiscard]] LOCKSTEP_HD auto staples(const Link& u) const {
    typename Link::Group::Sum sum{};
    u.each_half_plane([&](const auto& p) {
      const double factor = p.factors().plaquette;
      if constexpr (Link::Group::kColours <= 3) {
        add_weighted(sum, factor, p.across(0, 0) * p.along(0, 1), adjoint(p.across(1, 0)));
      } else {
        // In this order SU(4) needs fewer registers, and a warp reads half as many transposes.
        add_weighted(sum, factor, p.across(0, 0), p.along(0, 1) * adjoint(p.across(1, 0)));
      }
    });
    return sum;
  }

  template <class Link>
  [[nodiscard]] LOCKSTEP_HD auto operator()(const Link& u) const {
    const auto sum = staples(u);
    return Link::Group::project(u.along(0) * adjoint(sum));
  }
};

/// The same for an improved action of plaquettes and rectangles.
///
/// Each half plane has a plaquette and three rectangles: one tall, one that reaches behind the link
/// and one that reaches ahead. The first three staples end on the same link, and all those that
/// reach ahead end on another. Multiplying by those links last leaves 10 products of the 14.
template <class Real>
struct ImprovedForce {
  Real c1;
  Real c0_over_c1;

  /// This leaves out the folded plaquettes, whose action is not linear in the link.
  template <class Link>
  [[nodiscard]] LOCKSTEP_HD auto staples(const Link& u) const {
    return typename Link::Group::Real(c1) * staples_over_c1<false>(u);
  }

  template <class Link>
  [[nodiscard]] LOCKSTEP_HD auto operator()(const Link& u) const {
    using Group = typename Link::Group;
    const auto sum = staples_over_c1<!Link::kIsRegular>(u);
    return typename Group::Real(c1) * Group::project(u.along(0) * adjoint(sum));
  }

  template <bool kFolds, class Link>
  [[nodiscard]] LOCKSTEP_HD auto staples_over_c1(const Link& u) const {
    using Group = typename Link::Group;
    using Sum = typename Group::Sum;
    using T = typename Group::Real;
    Sum sum{};
    Sum ahead{};
    u.each_half_plane([&](const auto& p) {
      const LoopFactors factors = p.factors();
      const Group up = p.across(0, 0);
      const Group top = p.along(0, 1);
      // Three paths lead from (0, 0) to (1, 1): the tall one, the straight one, and the one behind.
      Sum paths = up * p.across(0, 1) * p.along(0, 2) * adjoint(p.across(1, 1));
      scale(paths, factors.crosswise);
      const Group straight = up * top;
      paths = mul_add(T(static_cast<Real>(c0_over_c1 * factors.plaquette)), straight, paths);
      add_weighted(paths, factors.lengthwise,
                   adjoint(p.along(-1, 0)) * p.across(-1, 0) * p.along(-1, 1), top);
      if constexpr (kFolds) {
        if (factors.is_folded) {
          paths = mul_add(straight * adjoint(p.along(0, 0) * p.across(1, 0)), straight, paths);
        }
      }
      add_weighted(ahead, factors.lengthwise, straight * p.along(1, 1), adjoint(p.across(2, 0)));
      sum = mul_add(paths, adjoint(p.across(1, 0)), sum);
    });
    return mul_add(ahead, adjoint(u.along(1)), sum);
  }
};

/// The improved force for these weights of plaquettes and rectangles.
template <class Real>
ImprovedForce<Real> improved_force(double c0, double c1) {
  return {.c1 = static_cast<Real>(c1), .c0_over_c1 = static_cast<Real>(c0 / c1)};
}

}  // namespace lockstep::gauge
