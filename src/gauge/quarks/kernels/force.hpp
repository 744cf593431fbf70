/// The kernels of the quarks' force, in double precision. They take a small share of the time of
/// the solves that feed them.
///
/// For U -> exp(w_a T_a) U, the derivative of Re tr(U S) by w_a is Re tr(T_a U S).
#pragma once

#include "gauge/group/su3.hpp"
#include "gauge/lattice/planes.hpp"
#include "gauge/quarks/kernels/arguments.hpp"
#include "gauge/quarks/kernels/diagonal.hpp"
#include "gauge/quarks/kernels/hopping.hpp"

namespace lockstep::gauge {

template <int N>
using InsertionView = comm::FieldView<Matrix<double, N>, kPlanes>;

/// The components Re tr(T_a w), for any matrix w.
LOCKSTEP_HD auto algebra_part(const Matrix<double, 3>& w) { return SU3<double>::project(w); }
LOCKSTEP_HD auto algebra_part(const Matrix<double, 2>& w) {
  return SU2<double>::project(0.5 * SU2<double>{w(0, 0) + conj(w(1, 1)), w(0, 1) - conj(w(1, 0))});
}

/// The derivative of Re (other, H in) by the links of its forward hops. The backward hops give the
/// same with the two fields exchanged and the adjoint of H. A thread takes one site.
template <class G>
struct HopForce {
  static constexpr exec::Shape kShape{.row_sites = 16};
  static constexpr int kColours = G::kColours;
  ParitySites sites;
  StageGeometry stage;
  HopForceArguments arguments;

  LOCKSTEP_HD void operator()(const Coords& cell, int /*lane*/) const {
    const OneSite<double> here{sites.board.site(cell, sites.parity)};
    if (sites.board.is_hole(here.site)) {
      return;
    }
    const Neighbours<kColours, krylov::Precision::fp64, true, OneSite<double>> x{
        stage, arguments.hop, here, 0};
    const auto sign = static_cast<double>(arguments.hop.dagger);
    const auto other = load_spinor<kColours>(arguments.other, 0, here.site.index);
    const MomentumView<G> force(arguments.fields.hopping);
    const Site site = sites.box.site(here.site.x);
    LOCKSTEP_NO_UNROLL
    for (int mu = 0; mu < kDirections; ++mu) {
      const auto ahead = x.projected(mu, +1, sign);
      const auto right = x.link(mu, +1) * ahead.half;
      const auto left = spin_project(mu, sign, other);
      const auto outer = Matrix<double, kColours>::from_entries([&](int a, int b) {
        return mul_add(right[a], conj(left[b]), right[kColours + a] * conj(left[kColours + b]));
      });
      const auto before =
          arguments.starts ? typename G::Algebra{} : force.template load<Access::once>(site, mu);
      force.store(site, mu, mul_add(arguments.weight * ahead.weight, algebra_part(outer), before));
    }
  }
};

/// Since dA = -kappa csw sum of gamma_mu gamma_nu (dQ - adjoint(dQ)) / 8, the term Re tr(dA W) has
/// Lambda = -kappa csw (C - adjoint(C)) / 8, where C is the spin trace of gamma_mu gamma_nu W. A
/// thread takes one site.
template <int N>
struct CloverInsertions {
  static constexpr exec::Shape kShape{.row_sites = 16};
  using Colour = Matrix<double, N>;
  ParitySites sites;
  InsertionArguments arguments;

  LOCKSTEP_HD void operator()(const Coords& cell, int /*lane*/) const {
    const QuarkSite s = sites.board.site(cell, sites.parity);
    if (sites.board.is_hole(s)) {
      return;
    }
    const InsertionView<N> insertions(arguments.fields.insertions);
    const Site site = sites.box.site(s.x);
    const double weight = sites.board.is_empty(s) ? 0 : -arguments.weight / 8;
    LOCKSTEP_NO_UNROLL
    for (int pair = 0; pair < kDirections * kDirections; ++pair) {
      if (const int mu = pair / kDirections, nu = pair % kDirections; mu < nu) {
        const Colour c = spin_trace<0>(s.index, mu, nu) + spin_trace<1>(s.index, mu, nu);
        const int plane = plane_number(mu, nu);
        const Colour before =
            arguments.starts ? Colour{} : insertions.template load<Access::once>(site, plane);
        insertions.store(site, plane, mul_add(weight, mul_add(-1.0, adjoint(c), c), before));
      }
    }
  }

 private:
  template <int Chirality>
  [[nodiscard]] LOCKSTEP_HD Colour spin_trace(Site site, int mu, int nu) const {
    const SpinBlock gammas = gamma_product(Chirality, mu, nu);
    const auto trace_of = [&](const auto& w) {
      return Colour::from_entries([&](int a, int b) {
        Complex<double> sum{};
        LOCKSTEP_UNROLL
        for (int k = 0; k < 4; ++k) {
          sum = mul_add(gammas(k / 2, k % 2), w(k % 2 * N + a, k / 2 * N + b), sum);
        }
        return sum;
      });
    };
    if (!arguments.left.exists()) {
      return trace_of(
          ChiralBlock<double, N>{load_chiral_block<N, krylov::Precision::fp64, double, Chirality>(
                                     arguments.inverse, 0, site)
                                     .values()});
    }
    const auto left = half_of(load_spinor<N>(arguments.left, 0, site), Chirality);
    const auto right = half_of(load_spinor<N>(arguments.right, 0, site), Chirality);
    return trace_of([&](int i, int j) { return right[i] * conj(left[j]); });
  }
};

/// A plaquette through a link is a clover leaf at each of its four corners. This is the sum of its
/// staples with the insertion `at(i, j)` of each corner in turn.
template <class Plane, class Insertion>
LOCKSTEP_HD auto inserted_staples(const Plane& p, const Insertion& at) {
  const auto up = to_matrix(p.across(1, 0));
  const auto back = adjoint(to_matrix(p.along(0, 1)));
  const auto down = adjoint(to_matrix(p.across(0, 0)));
  return mul_add(mul_add(at(1, 0), up, up * at(1, 1)), back * down,
                 up * back * mul_add(at(0, 1), down, down * at(0, 0)));
}

/// Adds the clover term's force to that of the hopping term, and kicks the momenta by both. A
/// thread takes one link.
template <class G>
struct KickByQuarks {
  static constexpr exec::Shape kShape{.lanes = kDirections, .tile_sites = 32, .row_sites = 8};
  using Colour = Matrix<double, G::kColours>;
  ParitySites sites;
  QuarkKickArguments arguments;

  LOCKSTEP_HD void operator()(const Coords& x, int mu) const {
    if (!sites.box.has_link(x, mu)) {
      return;
    }
    const Link link(Links<G>{LinkView<G>(sites.links)}, sites.box, x, mu);
    auto force = MomentumView<G>(arguments.fields.hopping).load(link.site(), mu);
    if (arguments.fields.insertions != nullptr) {
      force = mul_add(1.0, algebra_part(to_matrix(link.along(0)) * staples(link)), force);
    }
    if (arguments.precision == Precision::fp64) {
      kick<G>(x, mu, force);
    } else {
      kick<typename G::Single>(x, mu, force);
    }
  }

 private:
  template <class Link>
  [[nodiscard]] LOCKSTEP_HD Colour staples(const Link& link) const {
    const InsertionView<G::kColours> insertions(arguments.fields.insertions);
    const int mu = link.axis().direction;
    Colour sum{};
    const auto add = [&](const auto& p, int side) {
      const int nu = p.nu.direction;
      const auto at = [&](int i, int j) {
        return insertions.load(p.x + p.mu[i] + p.nu[side * j], plane_number(mu, nu));
      };
      // A leaf that turns against its plane's sense is the adjoint of one that Q holds.
      sum = mul_add(static_cast<double>(mu < nu ? side : -side), inserted_staples(p, at), sum);
    };
    LOCKSTEP_NO_UNROLL
    for (int k = 1; k < kDirections; ++k) {
      add(link.template half_plane<+1, true>(mu ^ k), +1);
      add(link.template half_plane<-1, true>(mu ^ k), -1);
    }
    return sum;
  }

  template <class Stored>
  LOCKSTEP_HD void kick(const Coords& x, int mu, const typename G::Algebra& force) const {
    const MomentumView<Stored> momenta(arguments.momenta);
    const Site site = arguments.layout.site(x);
    auto p = momenta.template load<Access::once>(site, mu);
    LOCKSTEP_UNROLL
    for (int a = 0; a < G::Algebra::kGenerators; ++a) {
      p.x[a] = static_cast<typename Stored::Real>(fma(arguments.time, force.x[a], double{p.x[a]}));
    }
    momenta.store(site, mu, p);
  }
};

}  // namespace lockstep::gauge
