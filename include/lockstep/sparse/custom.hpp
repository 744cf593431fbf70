/// The masked product over any semiring, compiled where it is called.
///
/// In a file that nvcc compiles it runs on both back ends, and otherwise on the CPU alone.
#pragma once

#include "lockstep/sparse/kernels/cpu.hpp"
#include "lockstep/sparse/product.hpp"

#ifdef __CUDACC__
#include "lockstep/sparse/kernels/cuda.cuh"
#endif

namespace lockstep::sparse {
namespace detail {

Product multiply(const Matrix& a, const Matrix& b, const Matrix& mask, const Kernels& kernels,
                 const ProductOptions& options);

}  // namespace detail

// The two versions have different names, so that one program can hold both.
#ifdef __CUDACC__
inline namespace with_cuda {
#else
inline namespace without_cuda {
#endif

/// As the built-in `multiply`, with A and B cast to the semiring's type. Overflow is not checked.
template <Semiring S>
Product multiply(const Matrix& a, const Matrix& b, const Matrix& mask,
                 const ProductOptions& options = {}) {
  detail::Kernels kernels = detail::cpu_kernels<S>();
#ifdef __CUDACC__
  kernels.cuda = detail::run_on_gpu<S>;
#endif
  return detail::multiply(a, b, mask, kernels, options);
}

}  // namespace with_cuda or without_cuda
}  // namespace lockstep::sparse
