/// Implements `SharedFile` with MPI-IO on `MPI_COMM_SELF`.

#include "io/parallel/shared_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "comm/mpi.hpp"
#include "io/parallel/striping.hpp"
#include "lockstep/error.hpp"

namespace lockstep::io {

SharedFile::~SharedFile() {
  if (file_ != MPI_FILE_NULL) {
    MPI_File_close(&file_);
  }
}

void SharedFile::open(int mode, MPI_Info hints) {
  comm::check_mpi(
      MPI_File_open(MPI_COMM_SELF, pending_->temporary_path().c_str(), mode, hints, &file_),
      action());
}

void SharedFile::create(std::uint64_t file_bytes) {
  open(MPI_MODE_CREATE | MPI_MODE_WRONLY, StripingHints(file_bytes).info());
}

void SharedFile::write_at(std::uint64_t offset, std::span<const std::byte> bytes) {
  constexpr std::size_t kMaxCount = std::size_t{1} << 30;  // MPI counts are ints.
  for (std::size_t done = 0; done < bytes.size(); done += kMaxCount) {
    if (file_ == MPI_FILE_NULL) {
      open(MPI_MODE_WRONLY, MPI_INFO_NULL);
    }
    const auto count = static_cast<int>(std::min(kMaxCount, bytes.size() - done));
    const std::uint64_t position = offset + done;
    MPI_Status status{};
    comm::check_mpi(MPI_File_write_at(file_, static_cast<MPI_Offset>(position), &bytes[done], count,
                                      MPI_BYTE, &status),
                    action());
    int written = 0;
    MPI_Get_count(&status, MPI_BYTE, &written);
    if (written != count) {
      throw Error(fmt::format("could not {}: the disk or the quota is full", action()));
    }
  }
}

void SharedFile::close() {
  if (file_ != MPI_FILE_NULL) {
    comm::check_mpi(MPI_File_sync(file_), action());
    comm::check_mpi(MPI_File_close(&file_), action());
  }
}

}  // namespace lockstep::io
