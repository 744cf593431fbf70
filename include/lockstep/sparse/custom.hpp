/// Products over a semiring of your own, whose kernels are compiled where they are called.
///
/// A call in a file that nvcc compiles runs on both back ends. Any other runs on the CPU alone, and
/// throws an `InputError` on a GPU. The operands are cast to the semiring's type, and integer
/// overflow is not checked.
#pragma once

#include "lockstep/exec/launch.hpp"
#include "lockstep/sparse/kernels/cpu.hpp"
#include "lockstep/sparse/product.hpp"
#include "lockstep/sparse/vector.hpp"

#ifdef __CUDACC__
#include "lockstep/sparse/kernels/cuda.cuh"
#endif

namespace lockstep::sparse {
namespace detail {

/// Checks the operands, casts them to the kernels' type, and computes the product. The mask may be
/// null.
Product multiply(const Matrix& a, const Matrix& b, const Matrix* mask,
                 const SemiringKernels& kernels, const ProductOptions& options);
Vector multiply(const SlicedMatrix& a, const Vector& x, const SemiringKernels& kernels);

}  // namespace detail

// The two versions have different names, so that one program can hold both.
#ifdef __CUDACC__
inline namespace with_cuda {
#else
inline namespace without_cuda {
#endif

/// The kernels of the semiring `S` for the back end of a matrix.
template <Semiring S>
detail::SemiringKernels kernels_for(const Matrix& matrix) {
  const auto instantiate = [](auto launcher) -> detail::SemiringKernels {
    // Only nvcc sees the overload for the GPU's launcher.
    if constexpr (requires { detail::kernels_of<S>(launcher); }) {
      return detail::kernels_of<S>(launcher);
    } else {
      throw InputError(
          "this semiring has no GPU kernels: call multiply from a file that nvcc compiles");
    }
  };
  return exec::with_launcher(matrix.context().device(), instantiate);
}

/// These three are the built-in `multiply` functions, over the semiring `S`.
template <Semiring S>
Product multiply(const Matrix& a, const Matrix& b, const Matrix& mask,
                 const ProductOptions& options = {}) {
  return detail::multiply(a, b, &mask, kernels_for<S>(a), options);
}

template <Semiring S>
Product multiply(const Matrix& a, const Matrix& b, const ProductOptions& options = {}) {
  return detail::multiply(a, b, nullptr, kernels_for<S>(a), options);
}

template <Semiring S>
Vector multiply(const SlicedMatrix& a, const Vector& x) {
  return detail::multiply(a, x, kernels_for<S>(x.row()));
}

}  // namespace with_cuda or without_cuda
}  // namespace lockstep::sparse
