/// Heatbath and overrelaxation. Both multiply a link U by an element g of SU(2) or U(1), whose
/// weight is exp(beta Re tr(g w) / N), with w the part of U adjoint(staples) that g acts on.
#pragma once

#include "gauge/action/gauge_force.hpp"
#include "gauge/group/su3.hpp"
#include "gauge/update/heatbath_sampling.hpp"
#include "gauge/update/link_subsets.hpp"

namespace lockstep::gauge {

/// |w|^2, for w a multiple of an element of SU(2) or U(1).
template <class Subgroup>
LOCKSTEP_HD auto squared_modulus(const Subgroup& w) {
  return re_trace_adjoint(w, w) / Subgroup::kColours;
}

/// Returns `scale` w, or the identity if w is zero, since that favours no element.
template <class Subgroup, class T>
LOCKSTEP_HD Subgroup scaled_or_identity(const Subgroup& w, T norm2_w, T scale) {
  return where(norm2_w == 0, identity_of<Subgroup>(), Subgroup::from_sum(scale * w));
}

/// The heatbath, which draws g from its weight.
template <class Real>
struct HeatbathRule {
  random::Stream stream;
  std::uint64_t step;
  Real coupling;  ///< The coupling is beta / N.

  /// The rule with the random numbers and the coupling of one link.
  template <class Index>
  struct AtLink {
    LinkRandom<Index> rng;
    Real coupling;

    template <class Subgroup>
    LOCKSTEP_HD Subgroup operator()(const Subgroup& w, int subgroup) const {
      using T = typename Subgroup::Real;
      const T norm2_w = squared_modulus(w);
      const T inverse = rsqrt(norm2_w);
      const T alpha =
          where(norm2_w == 0, T(0), Subgroup::kColours * coupling * (norm2_w * inverse));
      const Subgroup back = adjoint(scaled_or_identity(w, norm2_w, inverse));
      LinkRandom<Index> own = rng;
      own.first_draw = subgroup * (kMaxAttempts + 1);
      if constexpr (Subgroup::kColours == 1) {
        return sample_u1(alpha, own) * back;
      } else {
        return sample_su2(alpha, own) * back;
      }
    }
  };

  /// The staples of a link in an end slice come doubled, so its coupling is halved.
  template <class Index>
  [[nodiscard]] LOCKSTEP_HD AtLink<Index> at(const Index& link, bool lies_in_end_slice) const {
    return {{stream, link, step}, lies_in_end_slice ? coupling / 2 : coupling};
  }
};

/// Overrelaxation: g = adjoint(w)^2 / |w|^2 turns w into its adjoint, which has the same trace.
struct OverrelaxationRule {
  template <class Subgroup>
  LOCKSTEP_HD Subgroup operator()(const Subgroup& w, int /*subgroup*/) const {
    const auto norm2_w = squared_modulus(w);
    return adjoint(scaled_or_identity(w * w, norm2_w, 1 / norm2_w));
  }

  template <class Index>
  [[nodiscard]] LOCKSTEP_HD OverrelaxationRule at(const Index& /*link*/,
                                                  bool /*lies_in_end_slice*/) const {
    return *this;
  }
};

/// Updates a link of SU(2) or U(1), where the rule `choose` gives g directly.
template <class Subgroup, class Choose>
LOCKSTEP_HD Subgroup updated_link(const Subgroup& u, const typename Subgroup::Sum& staples,
                                  const Choose& choose) {
  return choose(Subgroup::from_sum(u * adjoint(staples)), 0) * u;
}

/// Updates an SU(3) link in three SU(2) subgroups in turn (Cabibbo and Marinari, Phys. Lett. B 119
/// (1982) 387). Each subgroup acts on the first two rows, and then the rows are permuted
/// cyclically.
template <class T, class Choose>
LOCKSTEP_HD SU3<T> updated_link(const SU3<T>& link, const Matrix<T, 3>& staples,
                                const Choose& choose) {
  Matrix<T, 3> u = to_matrix(link);
  Matrix<T, 3> s = staples;
  LOCKSTEP_LANES
  for (int subgroup = 0; subgroup < 3; ++subgroup) {
    const Matrix<T, 3> w = u * adjoint(s);
    const SU2<T> g =
        choose(T(0.5) * SU2<T>{w(0, 0) + conj(w(1, 1)), w(0, 1) + -conj(w(1, 0))}, subgroup);
    u = Matrix<T, 3>::from_entries([&](int i, int j) {
      if (i == 1) {
        return u(2, j);
      }
      return i == 0 ? mul_add(conj(g.a), u(1, j), -conj(g.b) * u(0, j))
                    : mul_add(g.a, u(0, j), g.b * u(1, j));
    });
    s = {{s.rows[1], s.rows[2], s.rows[0]}};
  }
  return SU3<T>::from_sum(u);
}

/// Updates each site's link of one subset, in place: no thread reads a link that another writes.
///
/// The kernel is bound by the traffic from L2, since neighbours along x update different directions
/// and so use half of each sector. Three tiles leave a thread 168 registers; with 128 it spills,
/// and is slower.
template <class Group, class Rule, PlaneLoop Loop>
struct LocalUpdate {
  static constexpr exec::Shape kShape{.tile_sites = 128, .resident_tiles = 3, .row_sites = 16};
  using LaneReal = typename Group::Real;
  Box box;
  Links<Group> u;
  LinkSubset subset;
  Rule rule;
  comm::Routes routes;

  /// The direction of the link that a site updates. The sites of one SIMD batch share it.
  [[nodiscard]] LOCKSTEP_HD int direction(const Coords& x) const {
    return subset.direction(box.global_site(x));
  }

  template <class SiteType>
  LOCKSTEP_HD void operator()(const SiteType& x, int /*lane*/) const {
    const int mu = direction(first_site(x));
    const Link<Links<Group>, SiteType, Loop> link(u, box, x, mu);
    if (link.exists()) {
      const auto staples = plaquette_staples(link);
      const auto copies = find_copies(routes, link.site(), mu);
      const auto choose = rule.at(link_index_of(box, x, mu), link.lies_in_end_slice());
      const auto updated = reunitarise(updated_link(link.along(0), staples, choose)).pack();
      store(u.view, link.site(), mu, updated);
      store_copies(routes, copies, updated, updated);
    }
  }
};

}  // namespace lockstep::gauge
