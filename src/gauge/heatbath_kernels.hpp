/// Heatbath and overrelaxation. Both multiply a link U by an element g of SU(2) or U(1), whose
/// weight is exp(beta Re tr(g w) / N), with w the part of U adjoint(staples) that g acts on.
#pragma once

#include "gauge/action.hpp"
#include "gauge/colouring.hpp"
#include "gauge/su3.hpp"
#include "gauge/thermal.hpp"

namespace lockstep::gauge {

/// |w|^2, for w a multiple of an element of SU(2) or U(1).
template <class Small>
LOCKSTEP_HD auto size2_of(const Small& w) {
  return overlap(w, w) / Small::kColours;
}

/// `scale` w; or 1 if w is zero, which favours no element.
template <class Small, class T>
LOCKSTEP_HD Small scaled_or_unit(const Small& w, T size2, T scale) {
  return where(size2 == 0, unit_of<Small>(), Small::from_sum(scale * w));
}

/// Draws g from its weight.
template <class Real>
struct Thermalise {
  random::Stream stream;
  std::uint64_t step;
  Real coupling;  ///< beta / N.

  template <class Index>
  struct AtLink {
    Dice<Index> dice;
    Real coupling;

    template <class Small>
    LOCKSTEP_HD Small operator()(const Small& w, int subgroup) const {
      using T = typename Small::Real;
      const T size2 = size2_of(w);
      const T inverse = rsqrt(size2);
      const T alpha = where(size2 == 0, T(0), Small::kColours * coupling * (size2 * inverse));
      const Small back = adjoint(scaled_or_unit(w, size2, inverse));
      Dice<Index> own = dice;
      own.first_draw = subgroup * (kMaxAttempts + 1);
      if constexpr (Small::kColours == 1) {
        return thermal_u1(alpha, own) * back;
      } else {
        return thermal_su2(alpha, own) * back;
      }
    }
  };

  /// In an end slice the staples come doubled.
  template <class Index>
  [[nodiscard]] LOCKSTEP_HD AtLink<Index> at(const Index& link, bool lies_in_end) const {
    return {{stream, link, step}, lies_in_end ? coupling / 2 : coupling};
  }
};

/// g = adjoint(w)^2 / |w|^2 turns w into its adjoint, which has the same trace.
struct Reflect {
  template <class Small>
  LOCKSTEP_HD Small operator()(const Small& w, int /*subgroup*/) const {
    const auto size2 = size2_of(w);
    return adjoint(scaled_or_unit(w * w, size2, 1 / size2));
  }

  template <class Index>
  [[nodiscard]] LOCKSTEP_HD Reflect at(const Index& /*link*/, bool /*lies_in_end*/) const {
    return *this;
  }
};

template <class Small, class Choose>
LOCKSTEP_HD Small renewed(const Small& u, const typename Small::Sum& staples,
                          const Choose& choose) {
  return choose(Small::from_sum(u * adjoint(staples)), 0) * u;
}

/// Three SU(2) subgroups in turn (Cabibbo and Marinari, Phys. Lett. B 119 (1982) 387). Each acts on
/// the first two rows, and then the rows move round.
template <class T, class Choose>
LOCKSTEP_HD SU3<T> renewed(const SU3<T>& link, const Matrix<T, 3>& staples, const Choose& choose) {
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

/// Renews each site's link of one colour, in place: no thread reads a link that another writes.
///
/// Bound by the traffic from L2, since neighbours along x renew different directions and so use
/// half of each sector. Three tiles leave a thread 168 registers; with 128 it spills, and is
/// slower.
template <class Group, class Rule, Planes Kind>
struct Renew {
  static constexpr exec::Shape kShape{.tile_sites = 128, .resident_tiles = 3, .row_sites = 16};
  using LaneReal = typename Group::Real;
  Box box;
  Links<Group> u;
  LinkColour colour;
  Rule rule;

  /// Of the link that a site renews. A bundle's sites agree in it.
  [[nodiscard]] LOCKSTEP_HD int direction(const Coords& x) const {
    return colour.direction(box.global_site(x));
  }

  template <class Where>
  LOCKSTEP_HD void operator()(const Where& x, int /*lane*/) const {
    const int mu = direction(first_of(x));
    const Link<Links<Group>, Where, Kind> link(u, box, x, mu);
    if (link.exists()) {
      const auto staples = plaquette_staples(link);
      const auto choose = rule.at(link_index_of(box, x, mu), link.lies_in_end());
      store(u.view, link.site(), mu, reunitarise(renewed(link.along(0), staples, choose)).pack());
    }
  }
};

}  // namespace lockstep::gauge
