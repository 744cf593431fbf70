#include "gauge/engines.hpp"
#include "lockstep/exec/openmp.hpp"

#ifdef __x86_64__
#include "gauge/bundle_launcher.hpp"
#include "gauge/bundle_thermal.hpp"
#endif

namespace lockstep::gauge {

Backend cpu_backend() {
#ifdef __x86_64__
  return make_backend<BundleLauncher>();
#else
  return make_backend<exec::OpenMp>();
#endif
}

}  // namespace lockstep::gauge
