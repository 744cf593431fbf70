/// The kernels that fill quark fields, and that contract propagators into meson correlators.
#pragma once

#include <numbers>

#include "gauge/quarks/kernels/arguments.hpp"
#include "gauge/quarks/kernels/spinor.hpp"

namespace lockstep::gauge {

/// Sets a field in double precision. A thread takes one spin of one site, in every column.
template <int N>
struct FillSpinors {
  static constexpr exec::Shape kShape = kStreaming;
  ParitySites sites;
  FillArguments fill;

  LOCKSTEP_HD void operator()(const Coords& cell, int spin) const {
    const QuarkSite s = sites.board.site(cell, sites.parity);
    LOCKSTEP_NO_UNROLL
    for (int i = 0; i < fill.out.columns * N; ++i) {
      const int column = i / N;
      const int colour = i % N;
      krylov::store_word(
          krylov::address_of(fill.out.numbers<double>(column), s.index, kSpins * N),
          spin * N + colour,
          sites.board.is_empty(s) ? std::array<double, 2>{} : value(s.x, column, spin, colour));
    }
  }

 private:
  [[nodiscard]] LOCKSTEP_HD std::array<double, 2> value(const Coords& x, int column, int spin,
                                                        int colour) const {
    if (fill.kind == SpinorFill::gaussian) {
      const auto draw = static_cast<std::uint16_t>((column * kSpins + spin) * N + colour);
      const std::uint64_t index = sites.box.global_index(x);
      const auto pair = fill.stream.normals({index, fill.step, draw});
      return {pair[0] * (std::numbers::sqrt2 / 2), pair[1] * (std::numbers::sqrt2 / 2)};
    }
    const Coords global = sites.box.global_site(x);
    bool is_source = spin == column && colour == fill.colour;
    for (int mu = fill.kind == SpinorFill::wall ? kTime : 0; mu < kDirections; ++mu) {
      is_source = is_source && global[mu] == fill.point[mu];
    }
    return {is_source ? 1.0 : 0.0, 0};
  }
};

/// The terms of each `Channel`, from the four columns of a propagator S that share a source colour:
///   pion = tr S adjoint(S),   axial = -tr gamma_t S adjoint(S),
///   rho_k = tr G S adjoint(G) adjoint(S), with G = gamma_5 gamma_k.
/// A thread takes one source spin of one site.
template <int N>
struct MesonTerms {
  static constexpr exec::Shape kShape = kStreaming;
  ParitySites sites;
  VectorsView propagator;

  LOCKSTEP_HD std::array<double, kChannels> operator()(const Coords& cell, int spin) const {
    const Site site = sites.board.site(cell, sites.parity).index;
    const Spinor<double, N> own = load_spinor<N>(propagator, spin, site);
    std::array<double, kChannels> terms{};
    terms[kPion] = krylov::inner_product(own, own).re;
    terms[kAxial] = -2 * krylov::inner_product(half_of(own, 0), half_of(own, 1)).re;
    LOCKSTEP_UNROLL
    for (int k = 0; k < kSpatialDirections; ++k) {
      // G = ((0, e_k), (e_k, 0)) has one entry in each row, which pairs the source spins.
      const SpinBlock e = spin_block(k);
      const Row<double, 2> row = spin % 2 == 0 ? e.rows[0] : e.rows[1];
      const int paired = (spin < 2 ? 2 : 0) + (abs2(row[0]) > 0 ? 0 : 1);
      const Spinor<double, N> other = load_spinor<N>(propagator, paired, site);
      const auto turned = joined(times_e(k, half_of(other, 1)), times_e(k, half_of(other, 0)));
      terms[kRhoX + k] = (conj(row[0] + row[1]) * krylov::inner_product(own, turned)).re;
    }
    return terms;
  }
};

}  // namespace lockstep::gauge
