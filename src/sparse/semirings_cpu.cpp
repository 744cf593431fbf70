#include "sparse/semirings.hpp"

#include "lockstep/sparse/kernels/cpu.hpp"

namespace lockstep::sparse {

detail::Kernels compiled_kernels(BuiltIn semiring, Type type) {
  detail::Kernels kernels =
      visit_compiled(semiring, type, []<class S>(S) { return detail::cpu_kernels<S>(); });
#if LOCKSTEP_WITH_CUDA
  kernels.cuda = compiled_for_gpu(semiring, type);
#endif
  return kernels;
}

}  // namespace lockstep::sparse
