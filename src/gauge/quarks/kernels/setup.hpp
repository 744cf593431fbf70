/// The kernels that derive the Dirac operator's links and clover term from a gauge field. They run
/// once for each field, in double precision, and are written to be short.
#pragma once

#include "gauge/lattice/planes.hpp"
#include "gauge/quarks/kernels/arguments.hpp"
#include "gauge/quarks/kernels/diagonal.hpp"
#include "gauge/quarks/kernels/quark_link.hpp"

namespace lockstep::gauge {

/// Stores numbers in one precision of a field. In 16 bits they are rounded as they are.
template <krylov::Precision P, std::size_t Count>
LOCKSTEP_HD void store_rounded(const EachPrecision& field, int column, Site site,
                               const Entries<double, Count>& entries) {
  using Real = krylov::RealOf<P>;
  store_block(field[static_cast<int>(P)], column, site,
              krylov::StoredBlock<P, Real, Count>::rounded(krylov::converted<Real>(entries), 1));
}

/// Fills `StageGeometry::links` in each precision. A thread takes one column of one site.
template <class G>
struct PackQuarkLinks {
  static constexpr exec::Shape kShape = kStreaming;
  ParitySites sites;
  EachPrecision packed;

  LOCKSTEP_HD void operator()(const Coords& cell, int lane) const {
    using enum krylov::Precision;
    const QuarkSite s = sites.board.site(cell, sites.parity);
    const int mu = lane % 2 * 2;
    const int side = lane < 2 ? +1 : -1;
    const auto first = link(s, mu, side);
    const auto second = link(s, mu + 1, side);
    const int column = link_column(mu, side);
    const auto floating = joined(link_entries<false>(first), link_entries<false>(second));
    store_rounded<fp64>(packed, column, s.index, floating);
    store_rounded<fp32>(packed, column, s.index, floating);
    store_rounded<fixed16>(packed, column, s.index,
                           joined(link_entries<true>(first), link_entries<true>(second)));
  }

 private:
  [[nodiscard]] LOCKSTEP_HD auto link(const QuarkSite& s, int mu, int side) const {
    if (sites.board.is_hole(s)) {
      return Matrix<double, G::kColours>::identity();
    }
    const Link u(Links<G>{LinkView<G>(sites.links)}, sites.box, s.x, mu);
    return side > 0 ? to_matrix(u.along(0)) : adjoint(to_matrix(u.along(-1)));
  }
};

/// The sum of the two plaquettes at a site that lie in a half plane.
template <class Plane>
LOCKSTEP_HD auto clover_leaves(const Plane& p) {
  const auto up = p.across(0, 0);
  return to_matrix(p.along(0, 0) * p.across(1, 0) * adjoint(up * p.along(0, 1))) +
         to_matrix(up * adjoint(p.across(-1, 0) * p.along(-1, 1)) * p.along(-1, 0));
}

/// F_mu_nu = (Q - adjoint(Q)) / 8, with its trace. The leaves on the lower side turn the other way.
template <class Link>
LOCKSTEP_HD auto field_strength(const Link& u, int nu) {
  const auto leaves = mul_add(-1.0, clover_leaves(u.template half_plane<-1, true>(nu)),
                              clover_leaves(u.template half_plane<+1, true>(nu)));
  return 0.125 * mul_add(-1.0, adjoint(leaves), leaves);
}

struct Inversion {
  double log_det = 0;  ///< log |det|
  bool is_singular = false;
};

/// Inverts a matrix in place, by Gauss-Jordan elimination. The clover term of a rough field need
/// not be positive, so the rows are pivoted.
template <int Rows>
LOCKSTEP_HD Inversion invert_in_place(Matrix<double, Rows>& m) {
  constexpr double kLeastPivot = 1e-8;
  const auto exchange = [](auto& a, auto& b) {
    const auto old = a;
    a = b;
    b = old;
  };
  std::array<int, Rows> pivots{};
  double det2 = 1;
  bool is_singular = false;
  LOCKSTEP_NO_UNROLL
  for (int k = 0; k < Rows; ++k) {
    pivots[k] = k;
    for (int i = k + 1; i < Rows; ++i) {
      pivots[k] = abs2(m(i, k)) > abs2(m(pivots[k], k)) ? i : pivots[k];
    }
    exchange(m.rows[k], m.rows[pivots[k]]);
    const Complex<double> pivot = m(k, k);
    det2 *= abs2(pivot);
    is_singular = is_singular || abs2(pivot) < kLeastPivot * kLeastPivot;
    m.rows[k][k] = {1, 0};
    m.rows[k] = multiple(Complex<double>{1, 0} / pivot, m.rows[k]);
    LOCKSTEP_NO_UNROLL
    for (int i = 0; i < Rows; ++i) {
      if (const Complex<double> factor = m(i, k); i != k) {
        m.rows[i][k] = {0, 0};
        m.rows[i] = add_multiple(-factor, m.rows[k], m.rows[i]);
      }
    }
  }
  LOCKSTEP_NO_UNROLL
  for (int k = Rows - 1; k >= 0; --k) {
    for (auto& row : m.rows) {
      exchange(row[k], row[pivots[k]]);
    }
  }
  return {is_singular ? 0 : math::log(det2) / 2, is_singular};
}

/// Computes the clover term and its inverse in double precision, and returns `kCloverSums` terms.
/// A thread takes one chirality of one site. Where quark fields vanish, the term is 1.
template <class G>
struct ComputeClover {
  static constexpr exec::Shape kShape{.lanes = kChiralities, .tile_sites = 64, .row_sites = 16};
  static constexpr int kColours = G::kColours;
  using Block = ChiralBlock<double, kColours>;
  using Full = Matrix<double, Block::kRows>;

  ParitySites sites;
  CloverArguments arguments;

  LOCKSTEP_HD std::array<double, kCloverSums> operator()(const Coords& cell, int chirality) const {
    const QuarkSite s = sites.board.site(cell, sites.parity);
    Full a = sites.board.is_empty(s) ? Full::identity() : term(s.x, chirality);
    store(arguments.term, s.index, chirality, a);
    const Inversion inversion = invert_in_place(a);
    store(arguments.inverse[0], s.index, chirality, a);
    return {inversion.log_det, inversion.is_singular ? 1.0 : 0.0};
  }

 private:
  [[nodiscard]] LOCKSTEP_HD Full term(const Coords& x, int chirality) const {
    const DiagonalCouplings& couplings = arguments.couplings;
    Full a{};
    LOCKSTEP_NO_UNROLL
    for (int pair = 0; pair < kDirections * kDirections; ++pair) {
      if (const int mu = pair / kDirections, nu = pair % kDirections; mu < nu) {
        const auto f =
            field_strength(Link(Links<G>{LinkView<G>(sites.links)}, sites.box, x, mu), nu);
        const SpinBlock gammas = -couplings.clover * gamma_product(chirality, mu, nu);
        a = Full::from_entries([&](int i, int j) {
          return mul_add(gammas(i / kColours, j / kColours), f(i % kColours, j % kColours),
                         a(i, j));
        });
      }
    }
    const bool meets_end = sites.board.has_ends && (sites.box.is_end_slice(x[kTime] - 1) ||
                                                    sites.box.is_end_slice(x[kTime] + 1));
    const Complex<double> diagonal{meets_end ? 1 + couplings.boundary : 1,
                                   chirality == 0 ? couplings.twist : -couplings.twist};
    return Full::from_entries([&](int i, int j) { return i == j ? a(i, j) + diagonal : a(i, j); });
  }

  /// Stores the X and the Y of m = X + i Y, as far as the field has columns.
  LOCKSTEP_HD static void store(const VectorsView& field, Site site, int chirality, const Full& m) {
    LOCKSTEP_NO_UNROLL
    for (int part = 0; part < field.columns; ++part) {
      auto* address =
          krylov::address_of(field.numbers<double>(part), site, kBlockEntries<kColours>);
      const auto put = [&](int place, double first, double second) {
        krylov::store_word(address, chirality * Block::kEntries + place, {first, second});
      };
      const auto entry = [&](int i, int j) {
        return part == 0 ? 0.5 * (m(i, j) + conj(m(j, i)))
                         : -0.5 * times_i(m(i, j) - conj(m(j, i)));
      };
      LOCKSTEP_NO_UNROLL
      for (int i = 0; i < Block::kRows; ++i) {
        if (i % 2 == 0) {
          put(i / 2, entry(i, i).re, entry(i + 1, i + 1).re);
        }
        for (int j = 0; j < i; ++j) {
          put(Block::lower_place(i, j), entry(i, j).re, entry(i, j).im);
        }
      }
    }
  }
};

/// Copies one column of the clover term's inverse into the two lower precisions.
template <int N>
struct RoundClover {
  static constexpr exec::Shape kShape{.row_sites = 32};
  ParitySites sites;
  EachPrecision inverse;
  int column;

  LOCKSTEP_HD void operator()(const Coords& cell, int /*lane*/) const {
    using enum krylov::Precision;
    constexpr int kEntries = kBlockEntries<N>;
    const Site site = sites.board.site(cell, sites.parity).index;
    const auto rounded = krylov::converted<float>(
        krylov::load_block<fp64, double, kEntries, Access::once>(inverse[0], column, site)
            .values());
    store_block(inverse[1], column, site, krylov::StoredBlock<fp32, float, kEntries>::of(rounded));
    store_block(inverse[2], column, site,
                krylov::StoredBlock<fixed16, float, kEntries>::of(rounded));
  }
};

}  // namespace lockstep::gauge
