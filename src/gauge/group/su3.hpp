/// SU(3). The third row of an element is the conjugate cross product of the first two.
///
/// Fields store two rows, and a product multiplies out two. The code always reconstructs the third
/// row, and the compiler drops that work wherever a formula doesn't read it.
#pragma once

#include <numbers>

#include "gauge/group/algebra.hpp"
#include "gauge/group/matrix.hpp"

namespace lockstep::gauge {

template <class T>
struct SU3 : Matrix<T, 3> {
  using Sum = Matrix<T, 3>;  ///< The type of a linear combination of elements.
  using Algebra = gauge::Algebra<T, 8>;
  using Stored = std::array<Row<T, 3>, 2>;
  using Double = SU3<double>;
  using Single = SU3<float>;

  LOCKSTEP_HD static SU3 from_rows(const Row<T, 3>& a, const Row<T, 3>& b) {
    const auto cofactor = [&](int i, int j) { return conj(mul_add(a[i], b[j], -a[j] * b[i])); };
    return {{{a, b, Row<T, 3>{cofactor(1, 2), cofactor(2, 0), cofactor(0, 1)}}}};
  }

  /// Makes an element from two stored rows of either precision.
  template <class Rows>
  LOCKSTEP_HD static SU3 unpack(const Rows& stored) {
    const auto entry = [&](int i, int j) {
      return Complex<T>{static_cast<T>(stored[i][j].re), static_cast<T>(stored[i][j].im)};
    };
    return from_rows({entry(0, 0), entry(0, 1), entry(0, 2)},
                     {entry(1, 0), entry(1, 1), entry(1, 2)});
  }

  LOCKSTEP_HD static SU3 from_matrix(const Matrix<double, 3>& m) { return unpack(m.rows); }
  /// Makes an element from a sum that lies in the group, up to rounding.
  LOCKSTEP_HD static SU3 from_sum(const Sum& sum) { return unpack(sum.rows); }
  [[nodiscard]] LOCKSTEP_HD Stored pack() const { return {this->rows[0], this->rows[1]}; }

  /// Projects w onto the algebra, as the components Re tr(T_a w) for T_a = i lambda_a / 2, with the
  /// Gell-Mann matrices lambda_a.
  LOCKSTEP_HD static Algebra project(const Sum& w) {
    return T(-0.5) *
           Algebra{{w(0, 1).im + w(1, 0).im, w(0, 1).re - w(1, 0).re, w(0, 0).im - w(1, 1).im,
                    w(0, 2).im + w(2, 0).im, w(0, 2).re - w(2, 0).re, w(1, 2).im + w(2, 1).im,
                    w(1, 2).re - w(2, 1).re,
                    std::numbers::inv_sqrt3_v<Scalar<T>> *
                        fma(T(-2), w(2, 2).im, w(0, 0).im + w(1, 1).im)}};
  }

  /// The sum of x[a] T_a.
  LOCKSTEP_HD static Sum expand(const Algebra& algebra) {
    const Sum q = hermitian(T(0.5) * algebra);
    return Sum::from_entries([&](int i, int j) { return Complex<T>{-q(i, j).im, q(i, j).re}; });
  }

  /// exp(iQ) - 1 = f0 + f1 Q + f2 Q^2. Horner's rule runs on the three coefficients alone, because
  /// Q^3 = t Q + d with t = tr Q^2 / 2 and d = det Q (Cayley-Hamilton).
  LOCKSTEP_HD static Sum expm1_series(const Algebra& algebra) {
    const Algebra half = T(0.5) * algebra;
    const Sum q = hermitian(half);
    const Sum q2 = hermitian_square(q);
    const T t = norm2<T>(half);
    const T d = re_trace_adjoint(q2, q) * T(1.0 / 3);

    constexpr auto kTerms = inverse_factorials<Scalar<T>>();
    Complex<T> f0{};
    Complex<T> f1{};
    Complex<T> f2{};
    LOCKSTEP_UNROLL
    for (int k = kSeriesDegree<T>; k >= 0; --k) {
      const Scalar<T> size = k > 0 ? kTerms[k] : 0;
      const T term = k % 4 < 2 ? size : -size;  // i^k / k!
      const Complex<T> top = f2;
      f2 = f1;
      f1 = mul_add(t, top, f0);
      f0 = mul_add(d, top, k % 2 == 0 ? Complex<T>{term, 0} : Complex<T>{0, term});
    }
    return Sum::from_entries([&](int i, int j) {
      return i == j ? mul_add(q2(i, i).re, f2, mul_add(q(i, i).re, f1, f0))
                    : mul_add(f2, q2(i, j), f1 * q(i, j));
    });
  }

 private:
  /// The sum of x[a] lambda_a.
  LOCKSTEP_HD static Sum hermitian(const Algebra& algebra) {
    const auto& x = algebra.x;
    const T hyper = std::numbers::inv_sqrt3_v<Scalar<T>> * x[7];
    return {{Row<T, 3>{{{hyper + x[2], 0}, {x[0], -x[1]}, {x[3], -x[4]}}},
             Row<T, 3>{{{x[0], x[1]}, {hyper - x[2], 0}, {x[5], -x[6]}}},
             Row<T, 3>{{{x[3], x[4]}, {x[5], x[6]}, {-2 * hyper, 0}}}}};
  }

  /// The square of a traceless hermitian matrix.
  LOCKSTEP_HD static Sum hermitian_square(const Sum& q) {
    const auto upper = [&](int i, int j) {
      const int k = 3 - i - j;
      return mul_add(q(i, k), q(k, j), -q(k, k).re * q(i, j));
    };
    return Sum::from_entries([&](int i, int j) {
      if (i != j) {
        return i < j ? upper(i, j) : conj(upper(j, i));
      }
      const Complex<T> a = q(i, (i + 1) % 3);
      const Complex<T> b = q(i, (i + 2) % 3);
      return Complex<T>{re_dot_add(a, a, re_dot_add(b, b, q(i, i).re * q(i, i).re)), 0};
    });
  }
};

template <class T>
LOCKSTEP_HD SU3<T> adjoint(const SU3<T>& a) {
  return {adjoint(to_matrix(a))};
}

template <class T>
LOCKSTEP_HD SU3<T> operator*(const SU3<T>& a, const SU3<T>& b) {
  return SU3<T>::from_sum(to_matrix(a) * to_matrix(b));
}

/// a b + c, with the product's third row formed inside the addition.
template <class T>
LOCKSTEP_HD Matrix<T, 3> mul_add(const SU3<T>& a, const SU3<T>& b, const Matrix<T, 3>& c) {
  const SU3<T> ab = a * b;
  return Matrix<T, 3>::from_entries([&](int i, int j) {
    const int k = (j + 1) % 3;
    const int l = (j + 2) % 3;
    return i < 2 ? ab(i, j) + c(i, j)
                 : mul_add(conj(ab(0, k)), conj(ab(1, l)),
                           mul_add(-conj(ab(0, l)), conj(ab(1, k)), c(i, j)));
  });
}

/// Orthonormalises the first two rows by Gram-Schmidt. Applied to Gaussian rows, that gives the
/// Haar measure.
template <class T>
LOCKSTEP_HD SU3<T> reunitarise(const SU3<T>& u) {
  const auto normalised = [](const Row<T, 3>& r) {
    const T scale =
        1 / sqrt(re_dot_add(r[0], r[0], re_dot_add(r[1], r[1], re_dot_add(r[2], r[2], T(0)))));
    return Row<T, 3>{scale * r[0], scale * r[1], scale * r[2]};
  };
  const Row<T, 3> a = normalised(u.rows[0]);
  const Row<T, 3>& b = u.rows[1];
  const Complex<T> shift = -mul_add(conj(a[0]), b[0], mul_add(conj(a[1]), b[1], conj(a[2]) * b[2]));
  return SU3<T>::from_rows(a, normalised({mul_add(shift, a[0], b[0]), mul_add(shift, a[1], b[1]),
                                          mul_add(shift, a[2], b[2])}));
}

}  // namespace lockstep::gauge
