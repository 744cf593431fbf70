/// What this build of the library is.
#pragma once

#include <string>

namespace lockstep {

struct Build {
  std::string version;
  std::string type;  ///< CMake's build type.
  std::string compiler;
  std::string cuda;                ///< The toolkit's version; empty in a CPU-only build.
  std::string cuda_architectures;  ///< As given to CMake.
  std::string nccl;                ///< The version compiled against; empty without NCCL.
  std::string mpi;
  std::string hdf5;
};

Build build();

}  // namespace lockstep
