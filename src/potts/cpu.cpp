#include "potts/cpu_products.hpp"
#include "potts/engine.hpp"

namespace lockstep::potts {

std::unique_ptr<Objective> make_cpu_objective(const comm::Context& context,
                                              const Alignment& alignment,
                                              const ObjectiveSettings& settings, const Plan& plan) {
  return make_engine<CpuProducts>(context, alignment, settings, plan);
}

}  // namespace lockstep::potts
