/// Instantiates the kernels that use a fitted model for the GPU.
#include "potts/energy/launches.hpp"
#include "potts/teams/teams.cuh"

namespace lockstep::potts {

template struct EnergyLaunches<exec::Cuda>;

}  // namespace lockstep::potts
