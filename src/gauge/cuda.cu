#include "gauge/engines.hpp"
#include "lockstep/reduce/sums.cuh"

namespace lockstep::gauge {

Backend cuda_backend() { return make_backend<exec::Cuda>(); }

}  // namespace lockstep::gauge
