/// Output files that appear whole or not at all.
#pragma once

#include <cstdint>
#include <string>

#include "lockstep/comm/communicator.hpp"

namespace lockstep::io {

/// Throws an `InputError` on all ranks if `path` can't be written, lies where some rank doesn't see
/// it, or exists and may not be replaced. Call it before the work that the file is for.
void check_output(const comm::Communicator& ranks, const std::string& path, bool may_replace);

/// Whether the root sees such a file, so that all ranks have one answer.
bool exists(const comm::Communicator& ranks, const std::string& path);

/// The file that a symbolic link leads to, existing or not; any other path as it is.
std::string link_target(const comm::Communicator& ranks, const std::string& path);

/// The name of the generation before `path`.
inline std::string previous_path(const std::string& path) { return path + ".previous"; }

/// What a commit does about the generation before.
enum class Previous : std::uint8_t {
  leave,   ///< Leaves it as it is.
  rotate,  ///< Makes it the file that is being replaced.
  remove   ///< Removes it, since it belongs to another run.
};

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
  bool reserve(std::uint64_t bytes) const;  // NOLINT(modernize-use-nodiscard)

  /// Syncs the closed file and renames it. A crash at any point leaves a whole file under the
  /// final name or the previous one, if there was one.
  void commit(Previous previous = Previous::leave);

 private:
  comm::Communicator ranks_;
  std::string path_;
};

}  // namespace lockstep::io
