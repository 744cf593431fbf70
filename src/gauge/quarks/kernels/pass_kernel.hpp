/// The kernel of a `DiracPass`. A thread takes one site of one column.
///
/// For SU(3) in double precision, the hopping term reads 512 bytes of links at a site and moves 384
/// of spinors, so memory bounds it. All that a solver does with a result therefore happens here,
/// while it is in registers: the clover term, the sums, the residual's update, and the projection
/// for the halo. Those choices are made at run time, so that each group and precision is compiled
/// once.
#pragma once

#include "gauge/quarks/kernels/diagonal.hpp"
#include "gauge/quarks/kernels/hopping.hpp"

namespace lockstep::gauge {

template <int N, krylov::Precision P, bool kHasFaces>
struct PassKernel {
  using Real = krylov::RealOf<P>;

  StageGeometry stage;
  DiracPass pass;

  /// Returns the terms of the pass's products.
  template <class Sites>
  LOCKSTEP_HD auto operator()(const Sites& sites, int column) const {
    using T = typename Sites::Real;
    using Stored = krylov::StoredBlock<P, T, kSpins * N>;
    const Neighbours<N, P, kHasFaces, Sites> x{stage, pass.hop, sites, column};
    const auto site = sites.index([](const QuarkSite& s) { return s.index; });
    const auto load = [&](const VectorsView& field) {
      return krylov::load_block<P, T, kSpins * N, Access::once>(field, column, site);
    };

    std::array<T, krylov::kProductTerms> terms{};
    Stored last{};
    if (kHasFaces && pass.only_sends()) {
      if (!any(sites.holds([&](const QuarkSite& s) { return lies_on_a_face(s); }))) {
        return terms;
      }
      last = load(pass.base);
    } else {
      Spinor<T, N> y = hopped(x);
      // Both products share the code of one, to spare the instruction cache.
      const int rounds = pass.second.exists() ? 2 : 1;
      LOCKSTEP_NO_UNROLL
      for (int round = 0; round < rounds; ++round) {
        y = times_matrix(round == 0, site, y);
        if (round == 0) {
          terms = complete(y, column, load);
        }
        if (const VectorsView& field = round == 0 ? pass.out : pass.second; field.exists()) {
          last = Stored::of(y);
          store_block(field, column, site, last);
        }
      }
    }
    if (kHasFaces && pass.sends) {
      x.send(last, static_cast<Real>(pass.next));
    }
    return terms;
  }

 private:
  [[nodiscard]] LOCKSTEP_HD bool lies_on_a_face(const QuarkSite& s) const {
    bool found = false;
    LOCKSTEP_UNROLL
    for (int mu = 0; mu < kDirections; ++mu) {
      found = found || stage.board.is_on_face(s, mu, +1) || stage.board.is_on_face(s, mu, -1);
    }
    return found;
  }

  /// Returns H in, or zero without a hop and where quark fields vanish.
  template <class Around>
  [[nodiscard]] LOCKSTEP_HD auto hopped(const Around& x) const {
    using T = typename Around::T;
    const auto is_empty = [&](const QuarkSite& s) { return stage.board.is_empty(s); };
    Spinor<T, N> y{};
    if (pass.hop.in.exists() &&
        any(x.sites.holds([&](const QuarkSite& s) { return !is_empty(s); }))) {
      y = hopping_term<N>(x, static_cast<Real>(pass.hop.dagger));
      if (any(x.sites.holds(is_empty))) {
        // Only a vector's lanes can differ. What they read beyond a hole or an end is finite.
        y = multiple(x.sites.real([&](const QuarkSite& s) { return is_empty(s) ? 0.0F : 1.0F; }),
                     y);
      }
    }
    return y;
  }

  /// Returns factor inner(y), or outer(y).
  template <class Index, class T, std::size_t Count>
  [[nodiscard]] LOCKSTEP_HD auto times_matrix(bool is_inner, const Index& site,
                                              const Entries<T, Count>& y) const {
    return times_diagonal<N, P>(is_inner ? pass.inner : pass.outer, is_inner ? pass.factor : 1,
                                site, y);
  }

  /// Adds the base to y, or makes y the new residual of CG. Returns the terms of the products.
  template <class T, std::size_t Count, class Load>
  LOCKSTEP_HD auto complete(Entries<T, Count>& y, int column, const Load& load) const {
    Entries<T, Count> in{};
    if (pass.base.exists()) {
      in = load(pass.base).values();
      y = add_multiple(T(1), in, y);
    }
    if (const krylov::CgStep& step = pass.step; step.lengths != nullptr) {
      in = y;
      if (step.shift != 0) {
        in = add_multiple(T(static_cast<Real>(step.shift)), load(step.direction).values(), in);
      }
      y = add_multiple(T(static_cast<Real>(-step.lengths[column])), in, load(pass.out).values());
    }
    return krylov::product_terms(pass.products.wanted, y, in,
                                 [&] { return load(pass.products.shadow).values(); });
  }
};

}  // namespace lockstep::gauge
