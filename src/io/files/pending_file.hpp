/// A file on its way to its final name.
#pragma once

#include <thread>

#include "lockstep/io/output.hpp"

namespace lockstep::io {

/// The file that a symbolic link leads to, existing or not; any other path as it is.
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

  /// Lengthens the temporary file, which must exist, with blocks that can't fail to be written.
  /// Throws on all ranks if the disk or the quota is full. False if the file system can't do it.
  bool reserve(std::uint64_t bytes);

  /// Syncs the closed file and renames it. A crash at any point leaves a whole file under the
  /// final name or the previous one, if there was one.
  void commit(Previous previous = Previous::leave);

 private:
  comm::Communicator ranks_;
  std::string path_;
  std::jthread write_behind_;
};

}  // namespace lockstep::io
