/// The hopping term of Wilson's Dirac operator, and the spin-projected faces that it reads.
#pragma once

#include "gauge/quarks/kernels/dirac_pass.hpp"
#include "gauge/quarks/kernels/quark_link.hpp"

namespace lockstep::gauge {

/// H psi(x) = sum over mu and the side s = +1, -1 of (1 - s gamma_mu) U(x, x + s mu) psi(x + s mu).
///
/// The adjoint of H has the opposite `sign` of gamma_mu. A link multiplies only the two independent
/// spins that a projector leaves.
template <int N, class Neighbours, class Real>
LOCKSTEP_HD auto hopping_term(const Neighbours& x, Real sign) {
  using T = typename Neighbours::T;
  Spinor<T, N> sum{};
  LOCKSTEP_LANES
  for (int side = +1; side >= -1; side -= 2) {
    const Real s = side > 0 ? sign : -sign;
    LOCKSTEP_UNROLL
    for (int mu = 0; mu < kDirections; ++mu) {
      const auto psi = x.projected(mu, side, s);
      add_reconstructed(sum, mu, T(s), psi.weight, x.link(mu, side) * psi.half);
    }
  }
  return sum;
}

/// A spin-projected spinor, which is yet to be multiplied by its weight. In 16 bits the half holds
/// integers, so a message carries it exactly.
template <class T, int N>
struct Projected {
  HalfSpinor<T, N> half;
  T weight;
};

/// Gives the hopping term a site's neighbours and links, and writes the site to the faces that it
/// lies on. A box that isn't split needs no code for faces.
template <int N, krylov::Precision P, bool kHasFaces, class Sites>
struct Neighbours {
  using T = typename Sites::Real;
  using Real = krylov::RealOf<P>;
  using StoredSpinor = krylov::StoredBlock<P, T, kSpins * N>;

  const StageGeometry& stage;
  const Hop& hop;
  const Sites& sites;
  int column;

  /// U(x, x + side mu).
  [[nodiscard]] LOCKSTEP_HD auto link(int mu, int side) const {
    constexpr int kEntries = kLinkEntries<N>;
    const auto site = sites.index([](const QuarkSite& s) { return s.index; });
    const auto load = [&]<int First>() {
      return krylov::load_block<P, T, kEntries, Access::once, First>(
          stage.links, link_column(mu, side), site, 2 * kEntries);
    };
    return link_from<kIsFixed>(
        (mu % 2 == 0 ? load.template operator()<0>() : load.template operator()<kEntries>())
            .unscaled());
  }

  /// (1 - sign gamma_mu) psi(x + side mu), with the boundary condition's sign.
  ///
  /// A face's half spinor is read as the upper half of a spinor, whose lower half is given no
  /// weight. A branch would make a warp wait for its loads twice.
  [[nodiscard]] LOCKSTEP_HD Projected<T, N> projected(int mu, int side, Real sign) const {
    const Checkerboard& board = stage.board;
    const auto site = sites.index([&](const QuarkSite& s) { return board.neighbour(s, mu, side); });
    const Real* field = hop.in.numbers<Real>(column);
    using krylov::address_of;
    const auto lower = address_of(field, site, kSpinorCells / kInWord);
    auto upper = lower;
    T lower_sign = sign;
    StoredSpinor psi;
    psi.scale = 1;
    if (kHasFaces && (Sites::kLanes == 1 || board.is_split(mu))) {
      const auto is_remote = [&](const QuarkSite& s) { return board.is_on_face(s, mu, side); };
      upper = sites.address([&](const QuarkSite& s) {
        const Real* near =
            krylov::address_of(field, board.neighbour(s, mu, side), kSpinorCells / kInWord);
        const Real* far = received(s, mu, side);
        return is_remote(s) ? far : near;
      });
      lower_sign = sites.real([&](const QuarkSite& s) { return is_remote(s) ? 0 : sign; });
      if constexpr (kIsFixed) {
        psi.scale = sites.real([&](const QuarkSite& s) {
          const Real* near = hop.in.scales(column) + board.neighbour(s, mu, side);
          const Real* far = received(s, mu, side) + kScalePlace;
          return *(is_remote(s) ? far : near);
        });
      }
    } else if constexpr (kIsFixed) {
      using krylov::load_scale;
      psi.scale = load_scale(hop.in.scales(column), site);
    }
    krylov::load_cells<Access::shared, Real>(
        [&](int word) { return 2 * word * kInWord < kSpinorCells ? upper : lower; }, kSpinorCells,
        psi.cells);
    const int edge = side > 0 ? board.last_slice : board.first_slice;
    const auto time_weight = [&](const QuarkSite& s) {
      return s.x[kTime] == edge ? hop.boundary_weight : hop.time_weight;
    };
    return {project(mu, lower_sign, psi),
            mu == kTime ? psi.scale * sites.real(time_weight) : psi.scale};
  }

  /// Projects the site's spinor for the ranks beyond its faces. A site on the lower face is read by
  /// a hop to the side +1. Only in a box of extent 1 does a site lie on both.
  LOCKSTEP_HD void send(const StoredSpinor& psi, Real sign) const {
    const Checkerboard& board = stage.board;
    LOCKSTEP_LANES
    for (int mu = 0; mu < kDirections; ++mu) {
      const int faces = board.is_split(mu) ? 1 + static_cast<int>(board.extent[mu] == 1) : 0;
      LOCKSTEP_NO_UNROLL
      for (int face = 0; face < faces; ++face) {
        send_across(mu, face == 0, psi, sign);
      }
    }
  }

 private:
  static constexpr bool kIsFixed = P == krylov::Precision::fixed16;
  static constexpr int kInWord = krylov::kCellsInWord<Real>;
  static constexpr int kSpinorCells = krylov::cells_for<P>(kSpins * N);
  static constexpr int kFaceCells = face_cells(P, N);
  /// Where a 16-bit half spinor's last cell lies, which is its scale.
  static constexpr int kScalePlace = kInWord * comm::kSitesPerGroup + kInWord - 1;

  /// Projects a stored spinor, in units of its scale. The bias of 16-bit numbers is projected too,
  /// and taken off the upper half alone, which is exact and saves a tenth of the additions.
  LOCKSTEP_HD static HalfSpinor<T, N> project(int mu, const T& sign, const StoredSpinor& psi) {
    if constexpr (kIsFixed) {
      Spinor<T, N> entries = psi.biased();
      const Complex<T> bias{krylov::kFixedBias, krylov::kFixedBias};
      const auto offsets = spin_project(mu, sign, Entries<T, kSpins>{{bias, bias, bias, bias}});
      LOCKSTEP_UNROLL
      for (int i = 0; i < 2 * N; ++i) {
        entries[i] = entries[i] - offsets[i / N];
      }
      return spin_project(mu, sign, entries);
    } else {
      return spin_project(mu, sign, psi.biased());
    }
  }

  [[nodiscard]] LOCKSTEP_HD const Real* received(const QuarkSite& s, int mu, int side) const {
    const Site place = stage.faces.first_incoming[face_number(mu, side)] +
                       stage.faces.place(stage.board, s, mu, column);
    return krylov::address_of(reinterpret_cast<const Real*>(stage.faces.incoming), place,
                              kFaceCells / kInWord);
  }

  /// Sends the site across the face that it lies on, if any. The lower face counts only if asked
  /// for.
  LOCKSTEP_HD void send_across(int mu, bool with_lower, const StoredSpinor& psi, Real sign) const {
    const Checkerboard& board = stage.board;
    const auto side = [&](const QuarkSite& s) { return with_lower && s.x[mu] == 0 ? +1 : -1; };
    const auto is_read = [&](const QuarkSite& s) { return board.is_on_face(s, mu, -side(s)); };
    if (any(sites.holds(is_read))) {
      const T signs = sites.real([&](const QuarkSite& s) { return side(s) > 0 ? sign : -sign; });
      store_face(project(mu, signs, psi), psi.scale, sites.index([&](const QuarkSite& s) {
        const auto& firsts = stage.faces.first_outgoing;
        const Site first = side(s) > 0 ? firsts[face_number(mu, +1)] : firsts[face_number(mu, -1)];
        return is_read(s) ? first + stage.faces.place(board, s, mu, column) : kNowhere;
      }));
    }
  }

  template <class Index>
  LOCKSTEP_HD void store_face(const HalfSpinor<T, N>& half, const T& scale,
                              const Index& place) const {
    const auto stored = krylov::StoredBlock<P, T, 2 * N>::rounded(half, 1);
    std::array<T, kFaceCells> cells;
    LOCKSTEP_UNROLL
    for (std::size_t i = 0; i < cells.size(); ++i) {
      cells[i] = i < stored.cells.size() ? stored.cells[i] : scale;
    }
    krylov::store_cells(reinterpret_cast<Real*>(stage.faces.outgoing), place, kFaceCells, cells);
  }
};

}  // namespace lockstep::gauge
