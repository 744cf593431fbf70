#include "lockstep/exec/cuda.cuh"
#include "reduce/fold.hpp"

namespace lockstep::reduce {

void fold_cuda(exec::Device& device, std::int64_t count, const Fold& fold) {
  exec::Cuda{&device}.for_each(count, fold);
}

}  // namespace lockstep::reduce
