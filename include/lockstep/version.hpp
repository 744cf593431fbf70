/// The versions of the library, and of the tools and libraries that it was built with.
#pragma once

#include <string>

namespace lockstep {

/// A description of this build, as `lockstep info` prints it.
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
