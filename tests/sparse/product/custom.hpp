/// Semirings as a user of the library writes them.
#pragma once

#include <vector>

#include "lockstep/sparse/product.hpp"
#include "lockstep/sparse/semiring.hpp"

namespace lockstep::test {

/// A semiring whose multiplication doesn't commute, so that swapped operands show.
struct XorMinus {
  using Value = std::int32_t;
  static LOCKSTEP_HD Value identity() { return 0; }
  static LOCKSTEP_HD Value add(Value x, Value y) { return x ^ y; }
  static LOCKSTEP_HD Value multiply(Value a, Value b) { return a - b; }
};

/// A semiring whose result shows which term the ANY monoid takes.
using AnyFirst = sparse::SemiringOf<sparse::Any<double>, sparse::First>;

/// `sparse::multiply<S>` as `custom.cu` has it, which nvcc compiles where there is one.
template <class S>
sparse::Product multiply_by_nvcc(const sparse::Matrix& a, const sparse::Matrix& b,
                                 const sparse::Matrix& mask);

/// A'B, for a B of one column: by dot products, by Gustavson's method, and with B as a vector.
template <class S>
std::vector<sparse::Matrix> unmasked_products(const sparse::Matrix& a, const sparse::Matrix& b);

}  // namespace lockstep::test
