/// Semirings as compile-time types: a monoid that adds, and an operator that multiplies.
#pragma once

#include <limits>
#include <type_traits>

#include "lockstep/sparse/type.hpp"

namespace lockstep::sparse {

/// `add` is commutative and, up to rounding, associative. Its functions are host-and-device.
///
/// It may have `is_terminal(x)`, true for the one value that no addition changes: a dot product
/// then stops on reaching it. With `kTakesFirst`, as in `Any`, it stops at its first term.
template <class M>
concept Monoid = Scalar<typename M::Value> && requires(typename M::Value x) {
  { M::identity() } -> std::same_as<typename M::Value>;
  { M::add(x, x) } -> std::same_as<typename M::Value>;
};

/// `multiply` takes A's value and then B's. With `kIgnoresValues`, they are not read or sent.
template <class S>
concept Semiring = Monoid<S> && requires(typename S::Value x) {
  { S::multiply(x, x) } -> std::same_as<typename S::Value>;
};

namespace detail {

/// Integers are added and multiplied without sign, so that they wrap.
template <class T>
using Wrapping = typename std::conditional_t<std::integral<T> && !std::same_as<T, bool>,
                                             std::make_unsigned<T>, std::type_identity<T>>::type;

template <class T>
LOCKSTEP_HD bool is_nan(T x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

}  // namespace detail

/// On bool, this is "or".
template <Scalar T>
struct Plus {
  using Value = T;
  /// Minus zero is the one number that changes no sum, that of minus zero included.
  static LOCKSTEP_HD T identity() { return static_cast<T>(-0.0); }
  static LOCKSTEP_HD T add(T x, T y) {
    return static_cast<T>(static_cast<detail::Wrapping<T>>(x) +
                          static_cast<detail::Wrapping<T>>(y));
  }
};

/// As in GraphBLAS, a NaN loses to any number.
template <Scalar T, bool Largest>
struct Extreme {
  using Value = T;
  using Limits = std::numeric_limits<T>;

  static LOCKSTEP_HD T identity() {
    if constexpr (Limits::has_quiet_NaN) {
      return Limits::quiet_NaN();
    } else {
      return Largest ? Limits::lowest() : Limits::max();
    }
  }
  static LOCKSTEP_HD T add(T x, T y) {
    return (Largest ? x < y : y < x) || detail::is_nan(x) ? y : x;
  }
  static LOCKSTEP_HD bool is_terminal(T x) {
    if constexpr (Limits::has_infinity) {
      return x == (Largest ? Limits::infinity() : -Limits::infinity());
    } else {
      return x == (Largest ? Limits::max() : Limits::lowest());
    }
  }
};

template <Scalar T>
using Min = Extreme<T, false>;
template <Scalar T>
using Max = Extreme<T, true>;
using Or = Max<bool>;

/// Takes the term of the first row that the columns share.
template <Scalar T>
struct Any {
  using Value = T;
  static constexpr bool kTakesFirst = true;
  static LOCKSTEP_HD T identity() { return {}; }
  static LOCKSTEP_HD T add(T /*x*/, T y) { return y; }
};

/// On bool, this is "and".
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

struct First {
  template <class T>
  static LOCKSTEP_HD T multiply(T a, T /*b*/) {
    return a;
  }
};

struct Second {
  template <class T>
  static LOCKSTEP_HD T multiply(T /*a*/, T b) {
    return b;
  }
};

/// One for each shared row.
struct Pair {
  static constexpr bool kIgnoresValues = true;
  template <class T>
  static LOCKSTEP_HD T multiply(T /*a*/, T /*b*/) {
    return static_cast<T>(1);
  }
};

/// a + b. An integer is held to its range, since a wrapped one would win a minimum or a maximum.
struct Added {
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

/// A monoid's addition, used as the multiplication.
template <Monoid M>
struct By {
  using T = typename M::Value;
  static LOCKSTEP_HD T multiply(T a, T b) { return M::add(a, b); }
};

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
using MinPlus = SemiringOf<Min<T>, Added>;
template <Scalar T>
using MaxPlus = SemiringOf<Max<T>, Added>;
template <Scalar T>
using MaxMin = SemiringOf<Max<T>, By<Min<T>>>;
template <Scalar T>
using MinMax = SemiringOf<Min<T>, By<Max<T>>>;
template <Scalar T>
using AnyPair = SemiringOf<Any<T>, Pair>;
using OrAnd = SemiringOf<Or, Times>;

}  // namespace lockstep::sparse
