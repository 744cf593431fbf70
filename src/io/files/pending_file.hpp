/// Writes a file atomically: under a temporary name first, and then by a rename.
#pragma once

#include <thread>

#include "lockstep/io/output.hpp"

namespace lockstep::io {

/// Follows symbolic links to their target, which need not exist. Any other path is returned as it
/// is. Every rank makes the call.
std::string link_target(const comm::Communicator& ranks, const std::string& path);

/// A file that is written under a temporary name, which is removed unless it is committed. Every
/// rank makes every call.
class PendingFile {
 public:
  /// If `path` is a symbolic link, its target is written.
  PendingFile(comm::Communicator ranks, const std::string& path);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string temporary_path() const { return path_ + ".partial"; }

  /// Preallocates `bytes` more bytes of the temporary file, which must exist, so that writing them
  /// can't run out of space. Throws on all ranks if the disk or the quota is full. Returns false if
  /// the file system can't preallocate.
  bool reserve(std::uint64_t bytes);

  /// Syncs the closed file and renames it atomically. If there was an earlier file, a crash at any
  /// point leaves a whole file under the final name or under `previous_path`.
  void commit(Previous previous = Previous::leave);

 private:
  comm::Communicator ranks_;
  std::string path_;
  std::jthread write_behind_;
};

}  // namespace lockstep::io
