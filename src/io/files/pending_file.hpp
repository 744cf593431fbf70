/// Writes a file atomically: under a temporary name first, and then by a rename.
#pragma once

#include <filesystem>
#include <thread>

#include "lockstep/io/output.hpp"

namespace lockstep::io {

std::filesystem::path folder_of(const std::filesystem::path& path);

/// Follows symbolic links to their target, which need not exist. Any other path is returned as it
/// is. Every rank makes the call.
std::string link_target(const comm::Communicator& ranks, const std::string& path);

/// A file that is written under a temporary name, which is removed unless it is committed. Every
/// rank makes every call.
///
/// No temporary name is used twice. An NFS client remembers for up to a minute which file a name
/// leads to, so another node would write into the file that had the name before. The symbolic link
/// `path`.partial leads to the temporary file, so that the next writer of `path` finds a killed
/// job's file without listing the folder.
class PendingFile {
 public:
  /// If `path` is a symbolic link, its target is written.
  PendingFile(comm::Communicator ranks, const std::string& path);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::string& temporary_path() const { return temporary_; }

  /// Throws on all ranks if the disk or the quota has no room for `bytes` more bytes of the
  /// temporary file, which must exist. The bytes are preallocated if the file system can do so.
  void reserve(std::uint64_t bytes);

  /// Syncs the closed file and renames it atomically. If there was an earlier file, a crash at any
  /// point leaves a whole file under the final name or under `previous_path`.
  void commit(Previous previous = Previous::leave);

 private:
  comm::Communicator ranks_;
  std::string path_;
  std::string temporary_;  ///< Empty once the file is committed.
  std::jthread write_behind_;
};

}  // namespace lockstep::io
