/// The sparse algorithms on the GPU.
#include <numeric>

#include "lockstep/exec/cuda.cuh"
#include "sparse/engine_on.hpp"

namespace lockstep::sparse {

namespace {

/// It has the members of `OnCpu`.
struct OnGpu {
  static constexpr Word kLanes = exec::kWarp;

  const comm::Context* context;

  template <class Kernel>
  void for_each(Word count, const Kernel& kernel) const {
    exec::Cuda{&context->device()}.for_each(static_cast<std::int64_t>(count), kernel);
  }

  template <class Operation, class Kernel>
  [[nodiscard]] Word fold(Word count, Operation operation, const Kernel& kernel) const {
    return exec::Cuda{&context->device()}.fold(count, operation, kernel);
  }
};

}  // namespace

std::unique_ptr<Engine> make_gpu_engine(const comm::Context& context) {
  return std::make_unique<EngineOn<OnGpu>>(context);
}

}  // namespace lockstep::sparse
