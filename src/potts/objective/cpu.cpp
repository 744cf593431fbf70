/// Instantiates the objective for the CPU.
#include "potts/gemm/cpu_products.hpp"
#include "potts/objective/pseudo_likelihood.hpp"

namespace lockstep::potts {

template std::unique_ptr<Objective> make_objective(exec::OpenMp, const ObjectiveSetup&);

}  // namespace lockstep::potts
