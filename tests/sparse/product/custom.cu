/// Instantiates the test semirings in a file that nvcc compiles.
#include "lockstep/sparse/custom.hpp"
#include "sparse/product/custom.hpp"

namespace lockstep::test {

using sparse::Matrix;

template <class S>
sparse::Product multiply_by_nvcc(const Matrix& a, const Matrix& b, const Matrix& mask) {
  return sparse::multiply<S>(a, b, mask);
}

template sparse::Product multiply_by_nvcc<XorMinus>(const Matrix&, const Matrix&, const Matrix&);
template sparse::Product multiply_by_nvcc<AnyFirst>(const Matrix&, const Matrix&, const Matrix&);

}  // namespace lockstep::test
