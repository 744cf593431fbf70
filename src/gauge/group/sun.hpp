/// SU(N) for N of 4 or more, as full matrices.
#pragma once

#include <algorithm>
#include <type_traits>

#include "gauge/group/algebra.hpp"
#include "gauge/group/matrix.hpp"

namespace lockstep::gauge {

/// The generators are i / 2 times the generalised Gell-Mann matrices, in Gell-Mann's order. For
/// each j from 1, those are a symmetric and an antisymmetric one for each i < j, and then a
/// diagonal one. This is the number of the symmetric one if i < j, and of the diagonal one if i =
/// j.
LOCKSTEP_HD int generator_at(int i, int j) { return j * j - 1 + 2 * i; }

/// The first j entries of diagonal Gell-Mann matrix j. The next one is -j times as much.
template <class T>
LOCKSTEP_HD T diagonal_entry(int j) {
  return static_cast<T>(sqrt(2.0 / (j * (j + 1))));
}

template <class T, int N>
struct SUN : Matrix<T, N> {
  using Sum = Matrix<T, N>;
  using Algebra = gauge::Algebra<T, N * N - 1>;
  using Stored = Matrix<T, N>;
  using Double = SUN<double, N>;
  using Single = SUN<float, N>;

  /// Makes an element from a stored matrix of either precision.
  template <class Other>
  LOCKSTEP_HD static SUN unpack(const Matrix<Other, N>& stored) {
    if constexpr (std::is_same_v<Other, T>) {
      return {stored};
    } else {
      return {Sum::from_entries([&](int i, int j) {
        return Complex<T>{static_cast<T>(stored(i, j).re), static_cast<T>(stored(i, j).im)};
      })};
    }
  }

  LOCKSTEP_HD static SUN from_matrix(const Matrix<double, N>& m) { return unpack(m); }
  LOCKSTEP_HD static SUN from_sum(const Sum& sum) { return {sum}; }

  /// Projects w onto the algebra, as the components Re tr(T_a w).
  LOCKSTEP_HD static Algebra project(const Sum& w) {
    Algebra algebra;
    T above = 0;
    each_colour<N>([&](int j) {
      each_colour<N>([&](int i) {
        if (i < j) {
          algebra.x[generator_at(i, j)] = T(-0.5) * (w(i, j).im + w(j, i).im);
          algebra.x[generator_at(i, j) + 1] = T(-0.5) * (w(i, j).re - w(j, i).re);
        }
      });
      if (j > 0) {
        algebra.x[generator_at(j, j)] =
            T(-0.5) * diagonal_entry<T>(j) * fma(T(-j), w(j, j).im, above);
      }
      above += w(j, j).im;
    });
    return algebra;
  }

  /// The sum of x[a] T_a.
  LOCKSTEP_HD static Sum expand(const Algebra& algebra) {
    Sum x;
    T later = 0;
    each_colour<N>([&](int from_end) {
      const int j = N - 1 - from_end;
      each_colour<N>([&](int i) {
        if (i < j) {
          const int a = generator_at(i, j);
          x.rows[i][j] = {T(0.5) * algebra.x[a + 1], T(0.5) * algebra.x[a]};
          x.rows[j][i] = -conj(x(i, j));
        }
      });
      const T own = j > 0 ? T(0.5) * diagonal_entry<T>(j) * algebra.x[generator_at(j, j)] : 0;
      x.rows[j][j] = {0, fma(T(-j), own, later)};
      later += own;
    });
    return x;
  }

  LOCKSTEP_HD static Sum expm1_series(const Algebra& algebra) {
    return taylor_expm1(expand(algebra));
  }
};

template <class T, int N>
LOCKSTEP_HD SUN<T, N> adjoint(const SUN<T, N>& a) {
  return {adjoint(static_cast<const Matrix<T, N>&>(a))};
}

template <class T, int N>
LOCKSTEP_HD SUN<T, N> operator*(const SUN<T, N>& a, const SUN<T, N>& b) {
  return {mul_add(a, b, Matrix<T, N>{})};
}

/// The sum of a[j] conj(b[j]).
template <class T, std::size_t N>
LOCKSTEP_HD Complex<T> overlap(const std::array<Complex<T>, N>& a,
                               const std::array<Complex<T>, N>& b) {
  Complex<T> sum{};
  for (std::size_t j = 0; j < N; ++j) {
    sum = mul_add(a[j], conj(b[j]), sum);
  }
  return sum;
}

/// Adds z b to a.
template <class T, std::size_t N>
LOCKSTEP_HD void add_multiple(std::array<Complex<T>, N>& a, Complex<T> z,
                              const std::array<Complex<T>, N>& b) {
  for (std::size_t j = 0; j < N; ++j) {
    a[j] = mul_add(z, b[j], a[j]);
  }
}

/// The determinant of a unitary matrix, by Gaussian elimination with each row's largest entry as
/// its pivot.
template <class T, int N>
LOCKSTEP_HD Complex<T> determinant(Matrix<T, N> a) {
  Complex<T> product{1, 0};
  std::array<int, N> pivots{};
  LOCKSTEP_NO_UNROLL
  for (int k = 0; k < N; ++k) {
    int& column = pivots[k];
    for (int j = 1; j < N; ++j) {
      column = abs2(a(k, j)) > abs2(a(k, column)) ? j : column;
    }
    product = product * a(k, column);
    LOCKSTEP_NO_UNROLL
    for (int i = 0; i < N; ++i) {
      if (i > k) {
        add_multiple(a.rows[i], -a(i, column) / a(k, column), a.rows[k]);
      } else if (pivots[i] > column) {
        product = -product;
      }
    }
  }
  return product;
}

/// Orthonormalises the rows from `first` on by Gram-Schmidt, and gives the last one the phase that
/// makes the determinant 1.
template <class T, int N>
LOCKSTEP_HD void orthonormalise(Matrix<T, N>& u, int first) {
  out_of_line([&] {
    const auto scale = [&](int i, Complex<T> z) {
      for (Complex<T>& entry : u.rows[i]) {
        entry = z * entry;
      }
    };
    LOCKSTEP_NO_UNROLL
    for (int i = first; i < N; ++i) {
      LOCKSTEP_NO_UNROLL
      for (int k = 0; k < i; ++k) {
        add_multiple(u.rows[i], -overlap(u.rows[i], u.rows[k]), u.rows[k]);
      }
      scale(i, {1 / sqrt(overlap(u.rows[i], u.rows[i]).re), 0});
    }
    const Complex<T> phase = determinant(u);
    scale(N - 1, 1 / sqrt(abs2(phase)) * conj(phase));
  });
}

/// Projects u back onto the group. Applied to Gaussian rows, that gives the Haar measure.
template <class T, int N>
LOCKSTEP_HD SUN<T, N> reunitarise(const SUN<T, N>& u) {
  SUN<T, N> result = u;
  orthonormalise<T, N>(result, 0);
  return result;
}

/// The group element whose first N - 1 rows are those of m.
template <class G>
Matrix<double, G::kColours> with_last_row(Matrix<double, G::kColours> m) {
  constexpr int kLast = G::kColours - 1;
  if constexpr (G::kColours <= 3) {
    return to_matrix(G::from_matrix(m));
  } else {
    // The row starts as the unit vector that lies least in the span of the others.
    std::array<double, G::kColours> shares{};
    for (int j = 0; j <= kLast; ++j) {
      for (int i = 0; i < kLast; ++i) {
        shares[j] += abs2(m(i, j));
      }
    }
    m.rows[kLast] = {};
    m.rows[kLast][std::ranges::min_element(shares) - shares.begin()].re = 1;
    orthonormalise(m, kLast);
    return m;
  }
}

}  // namespace lockstep::gauge
