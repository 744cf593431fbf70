/// Maps each `BuiltIn` to its semiring type. The semirings' own sources instantiate these
/// functions.
#pragma once

#include "lockstep/sparse/semiring.hpp"
#include "sparse/product/semirings/built_in.hpp"

#ifdef __CUDACC__
#include "lockstep/sparse/kernels/cuda.cuh"
#else
#include "lockstep/sparse/kernels/cpu.hpp"
#endif

namespace lockstep::sparse {

template <Scalar T, class Launcher>
detail::SemiringKernels wide_kernels(Launcher launcher, BuiltIn semiring) {
  switch (semiring) {
    case BuiltIn::plus_first:
      return detail::kernels_of<PlusFirst<T>>(launcher);
    case BuiltIn::plus_second:
      return detail::kernels_of<PlusSecond<T>>(launcher);
    case BuiltIn::min_plus:
      return detail::kernels_of<MinPlus<T>>(launcher);
    case BuiltIn::max_plus:
      return detail::kernels_of<MaxPlus<T>>(launcher);
    case BuiltIn::max_min:
      return detail::kernels_of<MaxMin<T>>(launcher);
    case BuiltIn::min_max:
      return detail::kernels_of<MinMax<T>>(launcher);
    default:
      return detail::kernels_of<PlusTimes<T>>(launcher);
  }
}

template <class Launcher>
detail::SemiringKernels narrow_kernels(Launcher launcher, BuiltIn semiring) {
  switch (semiring) {
    case BuiltIn::plus_pair:
      return detail::kernels_of<PlusPair<std::int32_t>>(launcher);
    case BuiltIn::any_pair:
      return detail::kernels_of<AnyPair<bool>>(launcher);
    case BuiltIn::or_and:
      return detail::kernels_of<OrAnd>(launcher);
    default:
      return detail::kernels_of<PlusTimes<float>>(launcher);
  }
}

}  // namespace lockstep::sparse
