/// The masked product over a semiring of your own, whose kernels are compiled where it is called.
///
/// A call in a file that nvcc compiles runs on both back ends. Any other runs on the CPU alone.
#pragma once

#include "lockstep/exec/launch.hpp"
#include "lockstep/sparse/kernels/cpu.hpp"
#include "lockstep/sparse/product.hpp"

#ifdef __CUDACC__
#include "lockstep/sparse/kernels/cuda.cuh"
#endif

namespace lockstep::sparse {
namespace detail {

/// Checks the operands, casts them to the kernels' type, and computes the masked product.
Product multiply(const Matrix& a, const Matrix& b, const Matrix& mask,
                 const SemiringKernels& kernels, const ProductOptions& options);

}  // namespace detail

// The two versions have different names, so that one program can hold both.
#ifdef __CUDACC__
inline namespace with_cuda {
#else
inline namespace without_cuda {
#endif

/// Computes C<M> = A'B over the semiring `S`, as the built-in `multiply` does. A and B are cast to
/// the semiring's type, and integer overflow is not checked. Throws an `InputError` on a GPU if
/// nvcc did not compile the calling file.
template <Semiring S>
Product multiply(const Matrix& a, const Matrix& b, const Matrix& mask,
                 const ProductOptions& options = {}) {
  const auto instantiate = [](auto launcher) -> detail::SemiringKernels {
    // Only nvcc sees the overload for the GPU's launcher.
    if constexpr (requires { detail::kernels_of<S>(launcher); }) {
      return detail::kernels_of<S>(launcher);
    } else {
      throw InputError(
          "this semiring has no GPU kernels: call multiply from a file that nvcc compiles");
    }
  };
  return detail::multiply(a, b, mask, exec::with_launcher(mask.context().device(), instantiate),
                          options);
}

}  // namespace with_cuda or without_cuda
}  // namespace lockstep::sparse
