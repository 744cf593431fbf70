/// Instantiates the test semirings in a file that nvcc compiles.
#include "lockstep/sparse/custom.hpp"
#include "sparse/product/custom.hpp"

namespace lockstep::test {

using sparse::Matrix;

template <class S>
sparse::Product multiply_by_nvcc(const Matrix& a, const Matrix& b, const Matrix& mask) {
  return sparse::multiply<S>(a, b, mask);
}

template <class S>
std::vector<Matrix> unmasked_products(const Matrix& a, const Matrix& b) {
  sparse::ProductOptions options;
  std::vector<Matrix> products{
      sparse::multiply<S>(sparse::SlicedMatrix(a), sparse::Vector(b)).column()};
  for (const sparse::Method method : {sparse::Method::dot, sparse::Method::gustavson}) {
    options.method = method;
    products.push_back(sparse::multiply<S>(a, b, options).matrix);
  }
  return products;
}

template std::vector<Matrix> unmasked_products<XorMinus>(const Matrix&, const Matrix&);
template std::vector<Matrix> unmasked_products<AnyFirst>(const Matrix&, const Matrix&);
template sparse::Product multiply_by_nvcc<XorMinus>(const Matrix&, const Matrix&, const Matrix&);
template sparse::Product multiply_by_nvcc<AnyFirst>(const Matrix&, const Matrix&, const Matrix&);

}  // namespace lockstep::test
