#include "lockstep/exec/cuda.cuh"
#include "reduce/fold.hpp"
#include "reduce/merge.hpp"

namespace lockstep::reduce {

void fold_cuda(exec::Device& device, std::int64_t count, const Fold& fold) {
  exec::Cuda{&device}.for_each(count, fold);
}

void merge_cuda(exec::Device& device, std::int64_t items, const Merge& merge) {
  exec::Cuda{&device}.for_each(items, merge);
}

}  // namespace lockstep::reduce
