/// The operations that the group formulas need of a real number. The real is a float, a double, or
/// on the CPU an `exec::Simd` of either, which brings its own versions of these functions.
#pragma once

#include <cmath>

#include "lockstep/exec/math.hpp"

namespace lockstep::gauge {

using math::atan2;
using math::fast::rsqrt;
using std::fma;
using std::sqrt;

/// `Scalar` is the type of one lane, and `Count` holds a small whole number for each lane.
template <class T>
struct RealTraits {
  using Scalar = T;
  using Count = int;
};

template <class T>
  requires requires { typename T::Scalar; }
struct RealTraits<T> {
  using Scalar = typename T::Scalar;
  using Count = T;
};

/// The type of a real's constants.
template <class T>
using Scalar = typename RealTraits<T>::Scalar;

/// Whether a comparison holds in any lane.
LOCKSTEP_HD bool any(bool holds) { return holds; }

/// Selects `chosen` in the lanes where the comparison holds, and `usual` in the others.
template <class Value>
LOCKSTEP_HD Value where(bool holds, const Value& chosen, const Value& usual) {
  return holds ? chosen : usual;
}

}  // namespace lockstep::gauge
