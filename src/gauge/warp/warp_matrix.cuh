/// A complex matrix of up to 8 x 8 that the threads of a warp share, with its products on the
/// tensor cores. A thread's registers can't hold the three matrices of a product beyond SU(4).
///
/// Thread 4 g + q holds the entries (g, 2 q) and (g, 2 q + 1), and zeros beyond the matrix. That is
/// the layout of both factors and of the result of the instruction X Y^T. So a matrix is carried
/// both as it is and transposed, and the compiler drops whichever a formula doesn't read. The
/// arithmetic is in double precision, whatever the fields store.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>

#include "gauge/group/sun.hpp"
#include "lockstep/exec/cuda.cuh"

namespace lockstep::gauge {
namespace warp {

inline constexpr int kRows = 8;
inline constexpr int kThreadsInRow = 4;

/// A thread's two entries of a real matrix, and of a complex one.
using Reals = std::array<double, 2>;
using Entries = std::array<Complex<double>, 2>;

// These few functions are all that only the GPU can run.
#ifdef __CUDA_ARCH__
LOCKSTEP_HD int lane() { return static_cast<int>(threadIdx.x % exec::kWarp); }

template <class T>
LOCKSTEP_HD T from_lane(T value, int source) {
  return __shfl_sync(exec::kWholeWarp, value, source);
}

template <class T>
LOCKSTEP_HD T read_only(const T* from) {
  return __ldg(from);
}
#else
LOCKSTEP_HD int lane() { return 0; }

template <class T>
LOCKSTEP_HD T from_lane(T value, int /*source*/) {
  return value;
}

template <class T>
LOCKSTEP_HD T read_only(const T* from) {
  return *from;
}
#endif

LOCKSTEP_HD int row() { return lane() / kThreadsInRow; }
LOCKSTEP_HD int column(int slot) { return 2 * (lane() % kThreadsInRow) + slot; }
/// The thread that holds entry (i, j).
LOCKSTEP_HD int holder(int i, int j) { return kThreadsInRow * i + j / 2; }

LOCKSTEP_HD Complex<double> from_lane(Complex<double> z, int source) {
  return {from_lane(z.re, source), from_lane(z.im, source)};
}

/// The entries of row i in this thread's columns.
LOCKSTEP_HD Entries from_row(const Entries& own, int i) {
  return {from_lane(own[0], holder(i, column(0))), from_lane(own[1], holder(i, column(0)))};
}

/// The sum over aligned groups of threads. All of a group get the same bits.
template <int Threads, class T>
LOCKSTEP_HD T sum_over(T value) {
  LOCKSTEP_UNROLL
  for (int distance = 1; distance < Threads; distance *= 2) {
    value = value + from_lane(value, lane() ^ distance);
  }
  return value;
}

/// Adds X Y^T to a real matrix.
LOCKSTEP_HD void add_product(const Reals& x, const Reals& y, Reals& sum) {
  LOCKSTEP_UNROLL
  for (int slot = 0; slot < 2; ++slot) {
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(sum[0]), "+d"(sum[1])
        : "d"(x[slot]), "d"(y[slot]));
#else
    for (int k = 0; k < kRows; k += 2) {
      const double left = from_lane(x[slot], holder(row(), k));
      sum[0] = fma(left, from_lane(y[slot], holder(column(0), k)), sum[0]);
      sum[1] = fma(left, from_lane(y[slot], holder(column(1), k)), sum[1]);
    }
#endif
  }
}

/// Adds X Y^T to one real matrix, and X' Y^T to another. Hopper does that as fast as one of them.
LOCKSTEP_HD void add_products(const Reals& x, const Reals& other_x, const Reals& y, Reals& sum,
                              Reals& other_sum) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+d"(sum[0]), "+d"(sum[1]), "+d"(other_sum[0]), "+d"(other_sum[1])
      : "d"(x[0]), "d"(other_x[0]), "d"(x[1]), "d"(other_x[1]), "d"(y[0]), "d"(y[1]));
#else
  add_product(x, y, sum);
  add_product(other_x, y, other_sum);
#endif
}

LOCKSTEP_HD Reals real_part(const Entries& a) { return {a[0].re, a[1].re}; }
LOCKSTEP_HD Reals imaginary_part(const Entries& a) { return {a[0].im, a[1].im}; }
LOCKSTEP_HD Entries entries_of(const Reals& re, const Reals& im) {
  return {{{re[0], im[0]}, {re[1], im[1]}}};
}

/// X Y^T + C.
LOCKSTEP_HD Entries times_transposed(const Entries& x, const Entries& y, const Entries& c) {
  Reals re = real_part(c);
  Reals im = imaginary_part(c);
  add_products(real_part(x), imaginary_part(x), real_part(y), re, im);
  add_products({-x[0].im, -x[1].im}, real_part(x), imaginary_part(y), re, im);
  return entries_of(re, im);
}

/// X^T, as the product of the identity with it.
LOCKSTEP_HD Reals transposed(const Reals& x) {
  Reals result{};
  add_product({row() == column(0) ? 1.0 : 0.0, row() == column(1) ? 1.0 : 0.0}, x, result);
  return result;
}

/// The entry on the diagonal of this thread's row, if the thread holds it.
template <class Pair>
LOCKSTEP_HD auto on_diagonal(const Pair& own) {
  return row() % 2 == 0 ? own[0] : own[1];
}

/// The sum over this thread's row of a conj(b).
LOCKSTEP_HD Complex<double> row_overlap(const Entries& a, const Entries& b) {
  return sum_over<kThreadsInRow>(mul_add(a[0], conj(b[0]), a[1] * conj(b[1])));
}

}  // namespace warp

/// An element of su(N), with each component at the place of an entry: a symmetric generator's above
/// the diagonal, an antisymmetric one's below it, and a diagonal one's on it.
struct WarpAlgebra {
  warp::Reals x;

  /// The number of the component at entry (i, j). It is negative at (0, 0).
  LOCKSTEP_HD static int component(int i, int j) {
    return i <= j ? generator_at(i, j) : generator_at(j, i) + 1;
  }
};

LOCKSTEP_HD WarpAlgebra operator*(double s, const WarpAlgebra& a) {
  return {{s * a.x[0], s * a.x[1]}};
}

LOCKSTEP_HD WarpAlgebra mul_add(double s, const WarpAlgebra& b, const WarpAlgebra& c) {
  return {{fma(s, b.x[0], c.x[0]), fma(s, b.x[1], c.x[1])}};
}

template <class Accumulator>
LOCKSTEP_HD double dot(const WarpAlgebra& a, const WarpAlgebra& b) {
  return warp::sum_over<exec::kWarp>(fma(a.x[0], b.x[0], a.x[1] * b.x[1]));
}

template <class Accumulator>
LOCKSTEP_HD double norm2(const WarpAlgebra& a) {
  return dot<double>(a, a);
}

/// It has the members of `SUN`, and stands for both a group element and a sum of them.
template <int N>
struct WarpMatrix {
  using Real = double;
  using Sum = WarpMatrix;
  using Algebra = WarpAlgebra;
  static constexpr int kColours = N;

  warp::Entries rows;
  warp::Entries columns;  ///< The entries of the transpose.

  LOCKSTEP_HD static WarpMatrix from_rows(const warp::Entries& rows) {
    return {rows, warp::entries_of(warp::transposed(warp::real_part(rows)),
                                   warp::transposed(warp::imaginary_part(rows)))};
  }

  /// Applies a function of one entry of each argument.
  template <class F, class... Each>
  LOCKSTEP_HD static WarpMatrix map(const F& f, const Each&... each) {
    return {{f(each.rows[0]...), f(each.rows[1]...)},
            {f(each.columns[0]...), f(each.columns[1]...)}};
  }

  LOCKSTEP_HD static WarpMatrix unpack(const WarpMatrix& stored) { return stored; }
  LOCKSTEP_HD static WarpMatrix from_sum(const WarpMatrix& sum) { return sum; }
  [[nodiscard]] LOCKSTEP_HD WarpMatrix pack() const { return *this; }

  LOCKSTEP_HD static Algebra project(const WarpMatrix& w) {
    double above = 0;
    double diagonal = 0;
    LOCKSTEP_UNROLL
    for (int j = 0; j < N; ++j) {
      const double entry = warp::from_lane(w.rows[j % 2].im, warp::holder(j, j));
      if (j > 0 && j == warp::row()) {
        diagonal = diagonal_entry<double>(j) * fma(static_cast<double>(-j), entry, above);
      }
      above += entry;
    }
    const auto component = [&](int slot) {
      const int j = warp::column(slot);
      const double off = warp::row() < j ? w.rows[slot].im + w.columns[slot].im
                                         : w.columns[slot].re - w.rows[slot].re;
      return -0.5 * (warp::row() == j ? diagonal : off);
    };
    return {{component(0), component(1)}};
  }

  LOCKSTEP_HD static WarpMatrix expand(const Algebra& algebra) {
    const warp::Reals own = (0.5 * algebra).x;
    const warp::Reals mirrored = warp::transposed(own);
    double diagonal = 0;
    LOCKSTEP_UNROLL
    for (int j = N - 1; j > 0; --j) {
      const double part =
          diagonal_entry<double>(j) * warp::from_lane(own[j % 2], warp::holder(j, j));
      diagonal = warp::row() <= j ? fma(warp::row() == j ? -j : 1.0, part, diagonal) : diagonal;
    }
    const auto entry = [&](int slot) -> Complex<double> {
      const int j = warp::column(slot);
      if (warp::row() == j) {
        return {0, diagonal};
      }
      return warp::row() < j ? Complex<double>{mirrored[slot], own[slot]}
                             : Complex<double>{-own[slot], mirrored[slot]};
    };
    const warp::Entries rows{entry(0), entry(1)};
    return {rows, {-conj(rows[0]), -conj(rows[1])}};
  }

  LOCKSTEP_HD static WarpMatrix expm1_series(const Algebra& algebra) {
    return from_rows(taylor_expm1(expand(algebra)).rows);
  }
};

template <int N>
LOCKSTEP_HD WarpMatrix<N> adjoint(const WarpMatrix<N>& a) {
  return WarpMatrix<N>::map([](auto z) { return conj(z); }, WarpMatrix<N>{a.columns, a.rows});
}

template <int N>
LOCKSTEP_HD WarpMatrix<N> operator+(const WarpMatrix<N>& a, const WarpMatrix<N>& b) {
  return WarpMatrix<N>::map([](auto y, auto z) { return y + z; }, a, b);
}

template <int N>
LOCKSTEP_HD WarpMatrix<N> operator*(double s, const WarpMatrix<N>& a) {
  return WarpMatrix<N>::map([&](auto z) { return s * z; }, a);
}

template <int N>
LOCKSTEP_HD WarpMatrix<N> times_centre(const Complex<double>& factor, const WarpMatrix<N>& a) {
  return WarpMatrix<N>::map([&](auto z) { return factor * z; }, a);
}

template <int N>
LOCKSTEP_HD WarpMatrix<N> mul_add(double s, const WarpMatrix<N>& b, const WarpMatrix<N>& c) {
  return WarpMatrix<N>::map([&](auto y, auto z) { return mul_add(s, y, z); }, b, c);
}

template <int N>
LOCKSTEP_HD WarpMatrix<N> mul_add(const WarpMatrix<N>& a, const WarpMatrix<N>& b,
                                  const WarpMatrix<N>& c) {
  return {warp::times_transposed(a.rows, b.columns, c.rows),
          warp::times_transposed(b.columns, a.rows, c.columns)};
}

template <int N>
LOCKSTEP_HD WarpMatrix<N> operator*(const WarpMatrix<N>& a, const WarpMatrix<N>& b) {
  return mul_add(a, b, WarpMatrix<N>{});
}

template <int N>
LOCKSTEP_HD double re_trace_adjoint(const WarpMatrix<N>& a, const WarpMatrix<N>& b) {
  return warp::sum_over<exec::kWarp>(
      re_dot_add(a.rows[0], b.rows[0], re_dot_add(a.rows[1], b.rows[1], 0.0)));
}

template <int N>
LOCKSTEP_HD WarpMatrix<N> to_matrix(const WarpMatrix<N>& a) {
  return a;
}

template <int N>
LOCKSTEP_HD Complex<double> trace(const WarpMatrix<N>& a) {
  const bool holds = warp::lane() == warp::holder(warp::row(), warp::row());
  return warp::sum_over<exec::kWarp>(holds ? warp::on_diagonal(a.rows) : Complex<double>{});
}

/// The determinant of a unitary matrix, by the method of sun.hpp.
template <int N>
LOCKSTEP_HD Complex<double> determinant(const WarpMatrix<N>& u) {
  warp::Entries a = u.rows;
  Complex<double> product{1, 0};
  unsigned odd_ones =
      0;  // Bit j says whether an odd number of the pivots so far lie beyond column j.
  LOCKSTEP_NO_UNROLL
  for (int k = 0; k < N; ++k) {
    const warp::Entries pivot_row = warp::from_row(a, k);
    // The column's number takes the place of its entry's lowest bits.
    const auto ranked = [&](int slot) {
      const auto size = static_cast<float>(abs2(pivot_row[slot]));
      int bits = 0;
      std::memcpy(&bits, &size, sizeof bits);
      return (bits & -warp::kRows) | warp::column(slot);
    };
    int best = std::max(ranked(0), ranked(1));
    best = std::max(best, warp::from_lane(best, warp::lane() ^ 1));
    best = std::max(best, warp::from_lane(best, warp::lane() ^ 2));
    const int column = best & (warp::kRows - 1);
    const Complex<double> offered = column % 2 == 0 ? a[0] : a[1];
    const Complex<double> pivot = warp::from_lane(offered, warp::holder(k, column));
    const Complex<double> factor =
        -warp::from_lane(offered, warp::holder(warp::row(), column)) / pivot;
    a = {mul_add(factor, pivot_row[0], a[0]), mul_add(factor, pivot_row[1], a[1])};
    product = product * ((odd_ones >> column & 1) != 0 ? -pivot : pivot);
    odd_ones ^= (1U << column) - 1;
  }
  return product;
}

/// Orthonormalises the rows by Gram-Schmidt, and gives the last one the phase that makes the
/// determinant 1.
template <int N>
LOCKSTEP_HD WarpMatrix<N> reunitarise(const WarpMatrix<N>& u) {
  warp::Entries a = u.rows;
  LOCKSTEP_NO_UNROLL
  for (int k = 0; k < N; ++k) {
    const warp::Entries pivot_row = warp::from_row(a, k);
    const Complex<double> overlap = warp::row_overlap(a, pivot_row);
    const double inverse = rsqrt(warp::from_lane(overlap.re, warp::holder(k, 0)));
    if (warp::row() == k) {
      a = {inverse * a[0], inverse * a[1]};
    } else if (warp::row() > k) {
      const Complex<double> factor = -(inverse * inverse) * overlap;
      a = {mul_add(factor, pivot_row[0], a[0]), mul_add(factor, pivot_row[1], a[1])};
    }
  }
  const Complex<double> phase = determinant(WarpMatrix<N>{a});
  if (warp::row() == N - 1) {
    const Complex<double> factor = rsqrt(abs2(phase)) * conj(phase);
    a = {factor * a[0], factor * a[1]};
  }
  return WarpMatrix<N>::from_rows(a);
}

}  // namespace lockstep::gauge
