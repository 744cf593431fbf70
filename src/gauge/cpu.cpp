#include "gauge/dynamics_engine.hpp"
#include "gauge/measure_engine.hpp"
#include "lockstep/exec/openmp.hpp"

namespace lockstep::gauge {

std::unique_ptr<Dynamics> make_dynamics_cpu(const comm::Context& context, const Theory& theory,
                                            Precision precision,
                                            const comm::Decomposition& lattice) {
  return make_dynamics<exec::OpenMp>(context, theory, precision, lattice);
}

Observables measure_cpu(const comm::Context& context, const Configuration& configuration) {
  return measure_on<exec::OpenMp>(context, configuration);
}

}  // namespace lockstep::gauge
