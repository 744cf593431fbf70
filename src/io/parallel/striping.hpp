/// Asks a parallel file system to spread a large new file over several of its servers.
#pragma once

#include <mpi.h>

#include <cstdint>

namespace lockstep::io {

/// The MPI-IO hints for creating a file of about a given size. A small file gets none, and so keeps
/// its folder's layout.
class StripingHints {
 public:
  explicit StripingHints(std::uint64_t file_bytes);
  StripingHints(const StripingHints&) = delete;
  StripingHints& operator=(const StripingHints&) = delete;
  ~StripingHints();

  [[nodiscard]] MPI_Info info() const { return info_; }

 private:
  MPI_Info info_ = MPI_INFO_NULL;
};

}  // namespace lockstep::io
