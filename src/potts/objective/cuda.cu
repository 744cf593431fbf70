/// Instantiates the objective for the GPU.
#include "lockstep/reduce/sums.cuh"
#include "potts/gemm/gpu_products.cuh"
#include "potts/objective/pseudo_likelihood.hpp"

namespace lockstep::potts {

template std::unique_ptr<Objective> make_objective(exec::Cuda, const ObjectiveSetup&);

}  // namespace lockstep::potts
