#include "gauge/engines.hpp"
#include "lockstep/exec/openmp.hpp"

namespace lockstep::gauge {

Backend cpu_backend() { return make_backend<exec::OpenMp>(); }

}  // namespace lockstep::gauge
