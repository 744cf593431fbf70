/// Dirac spinors, and the gamma matrices that act on them.
///
/// The basis is chiral. In blocks of two spins, gamma_mu = ((0, e_mu), (adjoint(e_mu), 0)), with
/// e_k = -i sigma_k in space and e_t = 1. Then gamma_5 = gamma_x gamma_y gamma_z gamma_t is
/// diag(1, 1, -1, -1).
#pragma once

#include "gauge/group/matrix.hpp"
#include "gauge/lattice/box.hpp"
#include "lockstep/krylov/blocks.hpp"

namespace lockstep::gauge {

using comm::Access;
using krylov::add_multiple;
using krylov::Entries;
using krylov::multiple;

inline constexpr int kSpins = 4;
inline constexpr int kChiralities = 2;

/// The colour runs fastest in both. A half spinor has two spins, such as those of one chirality.
template <class T, int N>
using Spinor = Entries<T, std::size_t{kSpins} * N>;
template <class T, int N>
using HalfSpinor = Entries<T, std::size_t{2} * N>;

/// Loads a site's spinor in double precision.
template <int N>
LOCKSTEP_HD Spinor<double, N> load_spinor(const krylov::VectorsView& field, int column, Site site) {
  return krylov::load_block<krylov::Precision::fp64, double, kSpins * N, Access::shared>(
             field, column, site)
      .values();
}

/// The first or the second half of a spinor, or of a half spinor.
template <class T, std::size_t Count>
LOCKSTEP_HD Entries<T, Count / 2> half_of(const Entries<T, Count>& whole, int which) {
  Entries<T, Count / 2> half;
  LOCKSTEP_UNROLL
  for (std::size_t i = 0; i < Count / 2; ++i) {
    half[i] = whole[which * (Count / 2) + i];
  }
  return half;
}

template <class T, std::size_t Count>
LOCKSTEP_HD Entries<T, 2 * Count> joined(const Entries<T, Count>& first,
                                         const Entries<T, Count>& second) {
  Entries<T, 2 * Count> whole;
  LOCKSTEP_UNROLL
  for (std::size_t i = 0; i < Count; ++i) {
    whole[i] = first[i];
    whole[Count + i] = second[i];
  }
  return whole;
}

/// Calls `take(i, z)` with each entry z of e_mu h, where h is the last 2 N entries of `psi`.
template <int N, class T, std::size_t Count, class Take>
LOCKSTEP_HD void each_of_e_times(int mu, const Entries<T, Count>& psi, const Take& take) {
  const auto spins = [&](const auto& first, const auto& second) {
    LOCKSTEP_UNROLL
    for (int a = 0; a < N; ++a) {
      const Complex<T>& up = psi[Count - N - N + a];
      const Complex<T>& down = psi[Count - N + a];
      take(a, first(up, down));
      take(N + a, second(up, down));
    }
  };
  using C = const Complex<T>&;
  if (mu == 0) {
    spins([](C, C down) { return -times_i(down); }, [](C up, C) { return -times_i(up); });
  } else if (mu == 1) {
    spins([](C, C down) { return -down; }, [](C up, C) { return up; });
  } else if (mu == 2) {
    spins([](C up, C) { return -times_i(up); }, [](C, C down) { return times_i(down); });
  } else {
    spins([](C up, C) { return up; }, [](C, C down) { return down; });
  }
}

/// e_mu h, for a half spinor h.
template <class T, std::size_t Count>
LOCKSTEP_HD Entries<T, Count> times_e(int mu, const Entries<T, Count>& h) {
  Entries<T, Count> product;
  each_of_e_times<Count / 2>(mu, h, [&](int i, const Complex<T>& z) { product[i] = z; });
  return product;
}

/// The projector 1 - sign gamma_mu has rank two. Its product with a spinor is known from the upper
/// half, which this returns.
template <class T, std::size_t Count>
LOCKSTEP_HD Entries<T, Count / 2> spin_project(int mu, const T& sign,
                                               const Entries<T, Count>& psi) {
  Entries<T, Count / 2> h;
  each_of_e_times<Count / kSpins>(
      mu, psi, [&](int i, const Complex<T>& z) { h[i] = mul_add(-sign, z, psi[i]); });
  return h;
}

/// Adds `weight` times the spinor whose `spin_project` is h. That is (h, -sign adjoint(e_mu) h).
template <class T, std::size_t Count>
LOCKSTEP_HD void add_reconstructed(Entries<T, 2 * Count>& sum, int mu, const T& sign,
                                   const T& weight, const Entries<T, Count>& h) {
  const T lower = mu == kTime ? -(sign * weight) : sign * weight;
  LOCKSTEP_UNROLL
  for (std::size_t i = 0; i < Count; ++i) {
    sum[i] = mul_add(weight, h[i], sum[i]);
  }
  each_of_e_times<Count / 2>(mu, h, [&](int i, const Complex<T>& z) {
    sum[Count + i] = mul_add(lower, z, sum[Count + i]);
  });
}

using SpinBlock = Matrix<double, 2>;

/// e_mu as a matrix.
LOCKSTEP_HD SpinBlock spin_block(int mu) {
  const auto e = times_e(mu, krylov::same_bits<Entries<double, 4>>(SpinBlock::identity()));
  return krylov::same_bits<SpinBlock>(e);
}

/// One chirality's block of gamma_mu gamma_nu.
LOCKSTEP_HD SpinBlock gamma_product(int chirality, int mu, int nu) {
  return chirality == 0 ? spin_block(mu) * adjoint(spin_block(nu))
                        : adjoint(spin_block(mu)) * spin_block(nu);
}

}  // namespace lockstep::gauge
