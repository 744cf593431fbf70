/// Semirings as compile-time types. As in GraphBLAS, a semiring is a monoid, which adds the terms
/// of a dot product, and a binary operator, which forms them.
#pragma once

#include <limits>
#include <type_traits>

#include "lockstep/sparse/type.hpp"

namespace lockstep::sparse {

/// A type with a `Value`, an `identity()` and an `add(x, y)` that is commutative and, up to
/// rounding, associative. Its functions are marked `LOCKSTEP_HD`.
///
/// A monoid may have `is_terminal(x)`, which is true of the one value that no addition changes: a
/// dot product stops on reaching that value. With `kTakesFirst`, as in `Any`, a dot product stops
/// at its first term.
template <class M>
concept Monoid = Scalar<typename M::Value> && requires(typename M::Value x) {
  { M::identity() } -> std::same_as<typename M::Value>;
  { M::add(x, x) } -> std::same_as<typename M::Value>;
};

/// A monoid with a `multiply(a, b)`, which takes A's value and then B's. If it has
/// `kIgnoresValues`, the operands' values are neither read nor sent.
template <class S>
concept Semiring = Monoid<S> && requires(typename S::Value x) {
  { S::multiply(x, x) } -> std::same_as<typename S::Value>;
};

namespace detail {

/// Integers are added and multiplied as unsigned, so that overflow wraps and is defined.
template <class T>
using Wrapping = typename std::conditional_t<std::integral<T> && !std::same_as<T, bool>,
                                             std::make_unsigned<T>, std::type_identity<T>>::type;

template <class T>
LOCKSTEP_HD bool is_nan(T x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

}  // namespace detail

/// The monoid of addition, which on bool is "or".
template <Scalar T>
struct Plus {
  using Value = T;
  /// Minus zero is the one number that changes no sum, even a sum that is minus zero.
  static LOCKSTEP_HD T identity() { return static_cast<T>(-0.0); }
  static LOCKSTEP_HD T add(T x, T y) {
    return static_cast<T>(static_cast<detail::Wrapping<T>>(x) +
                          static_cast<detail::Wrapping<T>>(y));
  }
};

/// The monoid of the minimum or of the maximum. As in GraphBLAS, a NaN loses to any number.
template <Scalar T, bool IsMax>
struct Extremum {
  using Value = T;
  using Limits = std::numeric_limits<T>;

  static LOCKSTEP_HD T identity() {
    if constexpr (Limits::has_quiet_NaN) {
      return Limits::quiet_NaN();
    } else {
      return IsMax ? Limits::lowest() : Limits::max();
    }
  }
  static LOCKSTEP_HD T add(T x, T y) {
    return (IsMax ? x < y : y < x) || detail::is_nan(x) ? y : x;
  }
  static LOCKSTEP_HD bool is_terminal(T x) {
    if constexpr (Limits::has_infinity) {
      return x == (IsMax ? Limits::infinity() : -Limits::infinity());
    } else {
      return x == (IsMax ? Limits::max() : Limits::lowest());
    }
  }
};

template <Scalar T>
using Min = Extremum<T, false>;
template <Scalar T>
using Max = Extremum<T, true>;
using Or = Max<bool>;

/// GraphBLAS's ANY monoid. To be reproducible, it always takes the term of the first row that the
/// two columns share.
template <Scalar T>
struct Any {
  using Value = T;
  static constexpr bool kTakesFirst = true;
  static LOCKSTEP_HD T identity() { return {}; }
  static LOCKSTEP_HD T add(T /*x*/, T y) { return y; }
};

/// The operator a b, which on bool is "and".
struct Times {
  template <class T>
  static LOCKSTEP_HD T multiply(T a, T b) {
    if constexpr (std::same_as<T, bool>) {
      return a && b;
    } else {
      return static_cast<T>(static_cast<detail::Wrapping<T>>(a) *
                            static_cast<detail::Wrapping<T>>(b));
    }
  }
};

/// The operator that returns A's value.
struct First {
  template <class T>
  static LOCKSTEP_HD T multiply(T a, T /*b*/) {
    return a;
  }
};

/// The operator that returns B's value.
struct Second {
  template <class T>
  static LOCKSTEP_HD T multiply(T /*a*/, T b) {
    return b;
  }
};

/// The operator that returns 1, so that a sum counts the rows that two columns share.
struct Pair {
  static constexpr bool kIgnoresValues = true;
  template <class T>
  static LOCKSTEP_HD T multiply(T /*a*/, T /*b*/) {
    return static_cast<T>(1);
  }
};

/// The operator a + b. An integer sum saturates, since one that wrapped would win a minimum or a
/// maximum.
struct SaturatingPlus {
  template <class T>
  static LOCKSTEP_HD T multiply(T a, T b) {
    const T sum = Plus<T>::add(a, b);
    if constexpr (std::signed_integral<T>) {
      if (((a ^ sum) & (b ^ sum)) < 0) {
        return a < 0 ? std::numeric_limits<T>::lowest() : std::numeric_limits<T>::max();
      }
    }
    return sum;
  }
};

/// A monoid's addition, used as a semiring's multiplication.
template <Monoid M>
struct MonoidOperator {
  using T = typename M::Value;
  static LOCKSTEP_HD T multiply(T a, T b) { return M::add(a, b); }
};

/// The semiring of a monoid and an operator.
template <Monoid Add, class Multiply>
struct SemiringOf : Add, Multiply {};

template <Scalar T>
using PlusTimes = SemiringOf<Plus<T>, Times>;
template <Scalar T>
using PlusPair = SemiringOf<Plus<T>, Pair>;
template <Scalar T>
using PlusFirst = SemiringOf<Plus<T>, First>;
template <Scalar T>
using PlusSecond = SemiringOf<Plus<T>, Second>;
template <Scalar T>
using MinPlus = SemiringOf<Min<T>, SaturatingPlus>;
template <Scalar T>
using MaxPlus = SemiringOf<Max<T>, SaturatingPlus>;
template <Scalar T>
using MaxMin = SemiringOf<Max<T>, MonoidOperator<Min<T>>>;
template <Scalar T>
using MinMax = SemiringOf<Min<T>, MonoidOperator<Max<T>>>;
template <Scalar T>
using AnyPair = SemiringOf<Any<T>, Pair>;
using OrAnd = SemiringOf<Or, Times>;

}  // namespace lockstep::sparse
