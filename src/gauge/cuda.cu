#include "gauge/dynamics_engine.hpp"
#include "gauge/measure_engine.hpp"
#include "lockstep/reduce/sums.cuh"

namespace lockstep::gauge {

std::unique_ptr<Dynamics> make_dynamics_cuda(const comm::Context& context, const Theory& theory,
                                             Precision precision,
                                             const comm::Decomposition& lattice) {
  return make_dynamics<exec::Cuda>(context, theory, precision, lattice);
}

Observables measure_cuda(const comm::Context& context, const Configuration& configuration) {
  return measure_on<exec::Cuda>(context, configuration);
}

}  // namespace lockstep::gauge
