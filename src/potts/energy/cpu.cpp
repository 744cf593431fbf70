/// Instantiates the kernels that use a fitted model for the CPU.
#include "potts/energy/launches.hpp"

namespace lockstep::potts {

template struct EnergyLaunches<exec::OpenMp>;

}  // namespace lockstep::potts
