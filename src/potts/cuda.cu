#include "lockstep/reduce/sums.cuh"
#include "potts/engine.hpp"
#include "potts/gpu_products.cuh"

namespace lockstep::potts {

std::unique_ptr<Objective> make_cuda_objective(const comm::Context& context,
                                               const Alignment& alignment,
                                               const ObjectiveSettings& settings,
                                               const Plan& plan) {
  return make_engine<GpuProducts>(context, alignment, settings, plan);
}

}  // namespace lockstep::potts
