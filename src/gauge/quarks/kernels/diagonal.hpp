/// The Hermitian blocks of the clover term and of its inverse, and their product with a spinor.
#pragma once

#include "gauge/quarks/kernels/dirac_pass.hpp"
#include "gauge/quarks/kernels/spinor.hpp"

namespace lockstep::gauge {

/// One chirality's Hermitian matrix in spin and colour. Its real diagonal fills the first N
/// entries, two to each, and the rows of its lower triangle follow.
template <class T, int N>
struct ChiralBlock {
  static constexpr int kRows = 2 * N;
  static constexpr int kEntries = 2 * N * N;

  Entries<T, kEntries> entries;

  /// The place of entry (i, j), for j < i.
  LOCKSTEP_HD static constexpr int lower_place(int i, int j) { return N + i * (i - 1) / 2 + j; }

  [[nodiscard]] LOCKSTEP_HD T diagonal(int i) const {
    return i % 2 == 0 ? entries[i / 2].re : entries[i / 2].im;
  }

  LOCKSTEP_HD Complex<T> operator()(int i, int j) const {
    if (i == j) {
      return {diagonal(i), 0};
    }
    return j < i ? entries[lower_place(i, j)] : conj(entries[lower_place(j, i)]);
  }

  LOCKSTEP_HD HalfSpinor<T, N> operator*(const HalfSpinor<T, N>& h) const {
    HalfSpinor<T, N> product;
    LOCKSTEP_UNROLL
    for (int i = 0; i < kRows; ++i) {
      product[i] = diagonal(i) * h[i];
    }
    // Each stored entry serves twice in a row, and then gives up its registers.
    LOCKSTEP_UNROLL
    for (int i = 1; i < kRows; ++i) {
      LOCKSTEP_UNROLL
      for (int j = 0; j < i; ++j) {
        product[i] = mul_add((*this)(i, j), h[j], product[i]);
        product[j] = mul_add((*this)(j, i), h[i], product[j]);
      }
    }
    return product;
  }
};

/// The complex numbers of both chiralities' blocks at a site.
template <int N>
inline constexpr int kBlockEntries = kChiralities * ChiralBlock<double, N>::kEntries;

/// Loads one chirality's block, without its scale. A pass may read it twice.
template <int N, krylov::Precision P, class T, int Chirality, class Index>
LOCKSTEP_HD auto load_chiral_block(const VectorsView& blocks, int part, const Index& site) {
  constexpr int kEntries = ChiralBlock<T, N>::kEntries;
  return krylov::load_block<P, T, kEntries, Access::shared, Chirality * kEntries>(
      blocks, part, site, kBlockEntries<N>);
}

/// Returns factor (X + i Y) psi, or the same with the adjoint X - i Y.
template <int N, krylov::Precision P, class T, class Index>
LOCKSTEP_HD Spinor<T, N> times_diagonal(const Diagonal& matrix, double factor, const Index& site,
                                        Spinor<T, N> psi) {
  using Real = krylov::RealOf<P>;
  const auto sign = static_cast<Real>(matrix.dagger);
  if (!matrix.blocks.exists()) {
    const T real = static_cast<Real>(factor * matrix.real);
    if (matrix.imaginary == 0) {
      return multiple(real, psi);
    }
    const Complex<T> upper{real, sign * static_cast<Real>(factor * matrix.imaginary)};
    return joined(multiple(upper, half_of(psi, 0)), multiple(conj(upper), half_of(psi, 1)));
  }
  Spinor<T, N> sum{};
  auto weight = static_cast<Real>(factor);
  LOCKSTEP_NO_UNROLL
  for (int part = 0; part < matrix.blocks.columns; ++part) {
    const auto upper = load_chiral_block<N, P, T, 0>(matrix.blocks, part, site);
    const auto lower = load_chiral_block<N, P, T, 1>(matrix.blocks, part, site);
    sum = add_multiple(upper.scale * T(weight),
                       joined(ChiralBlock<T, N>{upper.unscaled()} * half_of(psi, 0),
                              ChiralBlock<T, N>{lower.unscaled()} * half_of(psi, 1)),
                       sum);
    if (part + 1 == matrix.blocks.columns) {
      break;
    }
    weight *= sign;
    LOCKSTEP_UNROLL
    for (Complex<T>& entry : psi) {
      entry = times_i(entry);
    }
  }
  return sum;
}

}  // namespace lockstep::gauge
