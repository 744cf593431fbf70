/// A file whose parts several ranks write, each on its own.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <span>
#include <string>

#include "io/files/pending_file.hpp"

namespace lockstep::io {

/// One rank's handle on a pending file. No call is collective, so a failure leaves no other rank
/// waiting, and a rank with nothing to write never opens the file. The writes go through MPI-IO,
/// which takes the locks that NFS needs when several nodes write one file.
class SharedFile {
 public:
  explicit SharedFile(const PendingFile& pending) : pending_(&pending) {}
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;
  ~SharedFile();

  /// Creates the file, with stripes that suit its size. One rank does so, before any rank writes.
  void create(std::uint64_t file_bytes);
  void write_at(std::uint64_t offset, std::span<const std::byte> bytes);
  /// Makes this rank's writes durable, and closes the file.
  void close();

 private:
  [[nodiscard]] std::string action() const { return "write " + pending_->path(); }
  void open(int mode, MPI_Info hints);

  const PendingFile* pending_;
  MPI_File file_ = MPI_FILE_NULL;
};

}  // namespace lockstep::io
