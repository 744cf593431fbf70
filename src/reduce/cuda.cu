#include "lockstep/exec/cuda.cuh"
#include "reduce/fold.hpp"
#include "reduce/merge.hpp"

namespace lockstep::reduce {

void launch_on_gpu(exec::Device& device, const Fold& fold) {
  exec::Cuda{&device}.for_each(fold.count, fold);
}

void launch_on_gpu(exec::Device& device, const Merge& merge) {
  exec::Cuda{&device}.for_each(merge.count, merge);
}

}  // namespace lockstep::reduce
