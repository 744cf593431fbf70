/// Keeps the arithmetic of large matrices out of line, so that it is compiled once and not for each
/// of a formula's products.
#pragma once

#include "lockstep/exec/openmp.hpp"
#include "lockstep/exec/portable.hpp"

namespace lockstep::gauge {

/// The most colours with which a thread keeps whole matrices in registers. Loops over larger ones
/// are not unrolled.
#ifdef __CUDA_ARCH__
inline constexpr int kMaxUnrolledColours = 4;
#else
inline constexpr int kMaxUnrolledColours = 3;
#endif

#ifdef __CUDACC__
inline namespace by_nvcc {

template <class Work>
__host__ __device__ __attribute__((noinline)) void out_of_line(const Work& work) {
  work();
}

}  // namespace by_nvcc
#else
template <class Work>
[[gnu::noinline]] void out_of_line(const Work& work) {
  exec::run_native(work);
}
#endif

/// Calls `visit(i)` for i from 0 to N - 1, in a loop that is unrolled for small matrices.
template <int N, class Visit>
LOCKSTEP_HD void each_colour(const Visit& visit) {
  if constexpr (N <= kMaxUnrolledColours) {
    LOCKSTEP_UNROLL
    for (int i = 0; i < N; ++i) {
      visit(i);
    }
  } else {
    LOCKSTEP_NO_UNROLL
    for (int i = 0; i < N; ++i) {
      visit(i);
    }
  }
}

}  // namespace lockstep::gauge
