/// Represents a site that a whole warp works on, so that a formula for one site runs on
/// `WarpMatrix` links. The functions here overload those of lattice/links.hpp.
#pragma once

#include <type_traits>

#include "gauge/lattice/links.hpp"
#include "gauge/warp/warp_matrix.cuh"

namespace lockstep::gauge {

/// The type in which a warp holds a `Value`.
template <class Value>
struct InWarp {
  using Type = double;
};
template <class T, int N>
struct InWarp<Matrix<T, N>> {
  using Type = WarpMatrix<N>;
};
template <class T, int N>
struct InWarp<SUN<T, N>> {
  using Type = WarpMatrix<N>;
};

struct WarpSite : Coords {
  template <class Value>
  using Lanes = typename InWarp<Value>::Type;
};

/// A `WarpSite`'s index in the fields.
struct WarpIndex {
  template <class Value>
  using Lanes = typename InWarp<Value>::Type;

  Site site;

  LOCKSTEP_HD WarpIndex operator+(Site offset) const { return {site + offset}; }
};

LOCKSTEP_HD WarpIndex site_of(const Box& box, const WarpSite& x) { return {box.site(x)}; }
LOCKSTEP_HD WarpIndex at_most(WarpIndex x, Site limit) { return {at_most(x.site, limit)}; }

namespace warp {

/// The type by which the GPU moves a complex number in one instruction.
template <class T>
using Pair = std::conditional_t<std::is_same_v<T, double>, double2, float2>;

template <class T, int N>
LOCKSTEP_HD Complex<double> load_entry(const Matrix<T, N>* from, int i, int j) {
  if (N < kRows && (i >= N || j >= N)) {
    return {};
  }
  const Pair<T> entry = read_only(reinterpret_cast<const Pair<T>*>(from) + (i * N + j));
  return {entry.x, entry.y};
}

template <class T, int N>
LOCKSTEP_HD void store_rows(Matrix<T, N>* to, const WarpMatrix<N>& value) {
  LOCKSTEP_UNROLL
  for (int slot = 0; slot < 2; ++slot) {
    if (N == kRows || (row() < N && column(slot) < N)) {
      reinterpret_cast<Pair<T>*>(to)[row() * N + column(slot)] = {
          static_cast<T>(value.rows[slot].re), static_cast<T>(value.rows[slot].im)};
    }
  }
}

/// The number of a thread's component of an algebra element, or a negative one if it has none.
template <int Generators>
LOCKSTEP_HD int own_component(int slot) {
  const int component = WarpAlgebra::component(row(), column(slot));
  return component < Generators ? component : -1;
}

}  // namespace warp

template <comm::Access Policy = comm::Access::shared, class T, int N>
LOCKSTEP_HD WarpMatrix<N> load(const comm::FieldView<Matrix<T, N>, kDirections>& view, WarpIndex x,
                               int mu) {
  const Matrix<T, N>* from = view.address(x.site, mu);
  const int i = warp::row();
  return {{warp::load_entry(from, i, warp::column(0)), warp::load_entry(from, i, warp::column(1))},
          {warp::load_entry(from, warp::column(0), i), warp::load_entry(from, warp::column(1), i)}};
}

template <comm::Access Policy = comm::Access::shared, class T, int Generators>
LOCKSTEP_HD WarpAlgebra load(const comm::FieldView<Algebra<T, Generators>, kDirections>& view,
                             WarpIndex x, int mu) {
  const auto component = [&](int slot) -> double {
    const int a = warp::own_component<Generators>(slot);
    return a >= 0 ? view.address(x.site, mu)->x[a] : 0;
  };
  return {{component(0), component(1)}};
}

template <class T, int N>
LOCKSTEP_HD void store(const comm::FieldView<Matrix<T, N>, kDirections>& view, WarpIndex x, int mu,
                       const WarpMatrix<N>& value) {
  warp::store_rows(view.address(x.site, mu), value);
}

template <class T, int Generators>
LOCKSTEP_HD void store(const comm::FieldView<Algebra<T, Generators>, kDirections>& view,
                       WarpIndex x, int mu, const WarpAlgebra& value) {
  LOCKSTEP_UNROLL
  for (int slot = 0; slot < 2; ++slot) {
    if (const int a = warp::own_component<Generators>(slot); a >= 0) {
      view.address(x.site, mu)->x[a] = static_cast<T>(value.x[slot]);
    }
  }
}

LOCKSTEP_HD comm::Routes::Found find_copies(const comm::Routes& routes, WarpIndex x, int mu) {
  return find_copies(routes, x.site, mu);
}

/// No copy of these groups' links takes a momentum: see `halo_formats`.
template <class Group, int N, class Momentum>
LOCKSTEP_HD void store_copies(const comm::Routes& routes, const comm::Routes::Found& copies,
                              const WarpMatrix<N>& link, const Momentum& /*momentum*/) {
  routes.each_destination(copies, [&](void* address, bool /*takes_update*/) {
    warp::store_rows(static_cast<typename Group::Stored*>(address), link);
  });
}

}  // namespace lockstep::gauge
