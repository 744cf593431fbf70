/// What the formulas ask of a real. It is a float or a double, or on the CPU an `exec::Simd` of
/// them, which brings its own versions of these functions.
#pragma once

#include <cmath>

#include "lockstep/exec/math.hpp"

namespace lockstep::gauge {

using math::fast::rsqrt;
using std::atan2;
using std::fma;
using std::sqrt;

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

template <class Value>
LOCKSTEP_HD Value where(bool holds, const Value& chosen, const Value& usual) {
  return holds ? chosen : usual;
}

}  // namespace lockstep::gauge
