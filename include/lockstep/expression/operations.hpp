/// The operations of the expression language, and their arithmetic on the host and the device.
#pragma once

#include <cmath>
#include <cstdint>

#include "lockstep/exec/math.hpp"

namespace lockstep::expression {

/// What a node of a `Graph`, or an `Instruction`, computes.
enum class Operation : std::uint8_t {
  constant,
  variable,
  lookup,  ///< An entry of a discrete table.
  spline,  ///< The value or a derivative of a spline.
  output,  ///< Only a program has this operation, which hands over a result.
  add,
  subtract,
  multiply,
  divide,
  power,
  negate,
  select,
  min,
  max,
  abs,
  floor,
  ceil,
  step,
  delta,
  sqrt,
  exp,
  log,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  atan2,
  sinh,
  cosh,
  tanh,
  erf,
  erfc
};

/// Applies an operation from `add` on to as many of the operands as it takes.
LOCKSTEP_HD double apply(Operation operation, double a, double b, double c) {
  // clang-format off
  switch (operation) {
    case Operation::add: return a + b;
    case Operation::subtract: return a - b;
    case Operation::multiply: return a * b;
    case Operation::divide: return a / b;
    case Operation::power: return math::pow(a, b);
    case Operation::negate: return -a;
    case Operation::select: return a != 0 ? b : c;
    case Operation::min: return b < a || std::isnan(b) ? b : a;
    case Operation::max: return b > a || std::isnan(b) ? b : a;
    case Operation::abs: return std::abs(a);
    case Operation::floor: return std::floor(a);
    case Operation::ceil: return -std::floor(-a);
    case Operation::step: return a >= 0 ? 1 : 0;
    case Operation::delta: return a == 0 ? 1 : 0;
    case Operation::sqrt: return std::sqrt(a);
    case Operation::exp: return math::exp(a);
    case Operation::log: return math::log(a);
    case Operation::sin: return math::sin(a);
    case Operation::cos: return math::cos(a);
    case Operation::tan: return math::tan(a);
    case Operation::asin: return math::asin(a);
    case Operation::acos: return math::acos(a);
    case Operation::atan: return math::atan(a);
    case Operation::atan2: return math::atan2(a, b);
    case Operation::sinh: return math::sinh(a);
    case Operation::cosh: return math::cosh(a);
    case Operation::tanh: return math::tanh(a);
    case Operation::erf: return math::erf(a);
    case Operation::erfc: return math::erfc(a);
    default: return 0;
  }
  // clang-format on
}

}  // namespace lockstep::expression
