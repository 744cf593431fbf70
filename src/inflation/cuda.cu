#include "inflation/kernels.hpp"
#include "lockstep/inflation/kernels/cuda.cuh"

namespace lockstep::inflation {
namespace {

template <class Real>
void queue_on_gpu(exec::Device& device, const QuarticWalk<Real>& kernel) {
  detail::walk_on_gpu(device, kernel.model, kernel.walk);
}

template <class Items>
void queue_on_gpu(exec::Device& device, const Items& items) {
  exec::Cuda{&device}.for_each(items.count(), items);
}

}  // namespace

void launch_on_gpu(exec::Device& device, const Kernel& kernel) {
  std::visit([&](const auto& chosen) { queue_on_gpu(device, chosen); }, kernel);
}

}  // namespace lockstep::inflation
