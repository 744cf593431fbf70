/// Reports the versions that CMake recorded for this build.

#include "lockstep/version.hpp"

#include "comm/mpi.hpp"

namespace lockstep {

Build build() {
  return {.version = LOCKSTEP_VERSION,
          .type = LOCKSTEP_BUILD_TYPE,
          .compiler = LOCKSTEP_COMPILER,
          .cuda = LOCKSTEP_CUDA_VERSION,
          .cuda_architectures = LOCKSTEP_CUDA_ARCHITECTURES,
          .nccl = LOCKSTEP_NCCL_VERSION,
          .mpi = comm::mpi_library(),
          .hdf5 = LOCKSTEP_HDF5_VERSION};
}

}  // namespace lockstep
