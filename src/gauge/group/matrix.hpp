/// Small complex matrices, with every rounding written out.
#pragma once

#include <array>

#include "gauge/group/out_of_line.hpp"
#include "gauge/group/real.hpp"
#include "lockstep/exec/complex.hpp"

namespace lockstep::gauge {

using math::Complex;

template <class T, int N>
using Row = std::array<Complex<T>, N>;

/// The fewest colours with which, on the GPU, a warp shares each link. Fields keep such links
/// whole.
inline constexpr int kMinWarpColours = 5;

/// A general complex N x N matrix, such as a sum of group elements or a link exactly as a file
/// holds it.
template <class T, int N>
struct Matrix {
  using Real = T;
  using Stored = Matrix;
  static constexpr int kColours = N;
  static constexpr bool kIsStoredWhole = N >= kMinWarpColours;

  std::array<Row<T, N>, N> rows;

  template <class F>
  LOCKSTEP_HD static Matrix from_entries(F entry) {
    Matrix m;
    if constexpr (N <= kMaxUnrolledColours) {
      LOCKSTEP_UNROLL
      for (int i = 0; i < N; ++i) {
        LOCKSTEP_UNROLL
        for (int j = 0; j < N; ++j) {
          m.rows[i][j] = entry(i, j);
        }
      }
    } else {
      out_of_line([&] {
        each_colour<N>([&](int i) {
          for (int j = 0; j < N; ++j) {
            m.rows[i][j] = entry(i, j);
          }
        });
      });
    }
    return m;
  }

  LOCKSTEP_HD static Matrix identity() {
    return from_entries([](int i, int j) { return Complex<T>{T(i == j), 0}; });
  }
  LOCKSTEP_HD static Matrix unpack(const Matrix& stored) { return stored; }
  LOCKSTEP_HD static Matrix from_matrix(const Matrix& m) { return m; }
  [[nodiscard]] LOCKSTEP_HD Matrix pack() const { return *this; }

  LOCKSTEP_HD const Complex<T>& operator()(int i, int j) const { return rows[i][j]; }
};

template <class T, int N>
LOCKSTEP_HD Matrix<T, N> adjoint(const Matrix<T, N>& a) {
  return Matrix<T, N>::from_entries([&](int i, int j) { return conj(a(j, i)); });
}

template <class T, int N>
LOCKSTEP_HD Matrix<T, N> operator+(const Matrix<T, N>& a, const Matrix<T, N>& b) {
  return Matrix<T, N>::from_entries([&](int i, int j) { return a(i, j) + b(i, j); });
}

template <class T, int N>
LOCKSTEP_HD Matrix<T, N> operator*(T s, const Matrix<T, N>& a) {
  return Matrix<T, N>::from_entries([&](int i, int j) { return s * a(i, j); });
}

/// Adds a b to c, a row at a time and in the order of `mul_add`. A row is a vector of 2 N reals, to
/// which each entry of a adds a multiple of a row of b and of i b.
template <class T, int N>
LOCKSTEP_HD void add_product(const Matrix<T, N>& a, const Matrix<T, N>& b, Matrix<T, N>& c) {
  out_of_line([&] {
    constexpr int kReals = 2 * N;
    Matrix<T, N> turned;
    each_colour<N>([&](int k) {
      for (int j = 0; j < N; ++j) {
        turned.rows[k][j] = times_i(b(k, j));
      }
    });
    const auto reals = [](const Row<T, N>& row) { return reinterpret_cast<const T*>(&row); };
    each_colour<N>([&](int i) {
      const Row<T, N> factors = a.rows[i];
      T* sums = reinterpret_cast<T*>(&c.rows[i]);
      LOCKSTEP_INDEPENDENT
      for (int j = 0; j < kReals; ++j) {
        T sum = sums[j];
        LOCKSTEP_UNROLL
        for (int k = 0; k < N; ++k) {
          sum = fma(factors[k].re, reals(b.rows[k])[j],
                    fma(factors[k].im, reals(turned.rows[k])[j], sum));
        }
        sums[j] = sum;
      }
    });
  });
}

template <class T, int N>
  requires(N > 3)
LOCKSTEP_HD Matrix<T, N> operator*(const Matrix<T, N>& a, const Matrix<T, N>& b) {
  return mul_add(a, b, Matrix<T, N>{});
}

template <class T, int N>
  requires(N <= 3)
LOCKSTEP_HD Matrix<T, N> operator*(const Matrix<T, N>& a, const Matrix<T, N>& b) {
  return Matrix<T, N>::from_entries([&](int i, int j) {
    Complex<T> sum = a(i, 0) * b(0, j);
    LOCKSTEP_UNROLL
    for (int k = 1; k < N; ++k) {
      sum = mul_add(a(i, k), b(k, j), sum);
    }
    return sum;
  });
}

/// s b + c.
template <class T, int N>
LOCKSTEP_HD Matrix<T, N> mul_add(T s, const Matrix<T, N>& b, const Matrix<T, N>& c) {
  return Matrix<T, N>::from_entries([&](int i, int j) { return mul_add(s, b(i, j), c(i, j)); });
}

/// a b + c.
template <class T, int N>
LOCKSTEP_HD Matrix<T, N> mul_add(const Matrix<T, N>& a, const Matrix<T, N>& b,
                                 const Matrix<T, N>& c) {
  if constexpr (N > kMaxUnrolledColours) {
    Matrix<T, N> sum = c;
    add_product(a, b, sum);
    return sum;
  } else {
    return Matrix<T, N>::from_entries([&](int i, int j) {
      Complex<T> sum = c(i, j);
      LOCKSTEP_UNROLL
      for (int k = 0; k < N; ++k) {
        sum = mul_add(a(i, k), b(k, j), sum);
      }
      return sum;
    });
  }
}

/// z a, for an element z of the group's centre.
template <class T, int N>
LOCKSTEP_HD Matrix<T, N> times_centre(const Complex<double>& z, const Matrix<T, N>& a) {
  const Complex<T> factor{T(static_cast<Scalar<T>>(z.re)), T(static_cast<Scalar<T>>(z.im))};
  return Matrix<T, N>::from_entries([&](int i, int j) { return factor * a(i, j); });
}

template <class T, int N>
LOCKSTEP_HD Complex<T> trace(const Matrix<T, N>& a) {
  Complex<T> sum = a(0, 0);
  LOCKSTEP_UNROLL
  for (int i = 1; i < N; ++i) {
    sum = sum + a(i, i);
  }
  return sum;
}

/// Re tr(a adjoint(b)).
template <class T, int N>
LOCKSTEP_HD T re_trace_adjoint(const Matrix<T, N>& a, const Matrix<T, N>& b) {
  T sum = 0;
  each_colour<N>([&](int i) {
    T row = 0;
    LOCKSTEP_UNROLL
    for (int j = 0; j < N; ++j) {
      row = re_dot_add(a(i, j), b(i, j), row);
    }
    sum += row;
  });
  return sum;
}

template <class T, int N>
LOCKSTEP_HD Matrix<T, N> to_matrix(const Matrix<T, N>& a) {
  return a;
}

/// The identity of a group, or of the double-precision matrices.
template <class Group>
LOCKSTEP_HD Group identity_of() {
  return Group::from_matrix(Matrix<double, Group::kColours>::identity());
}

}  // namespace lockstep::gauge
