#include "lockstep/sparse/kernels/cuda.cuh"
#include "sparse/semirings.hpp"

namespace lockstep::sparse {

detail::Kernels::Run compiled_for_gpu(BuiltIn semiring, Type type) {
  return visit_compiled(semiring, type,
                        []<class S>(S) -> detail::Kernels::Run { return detail::run_on_gpu<S>; });
}

}  // namespace lockstep::sparse
