/// Keeps two processes from writing one run.
#pragma once

#include <string>

namespace lockstep::io {

/// A POSIX lock on `path`.lock, which holds across the nodes of NFS, Lustre and GPFS and dies with
/// its process. The run file can't bear it, since each checkpoint replaces that.
class Lock {
 public:
  /// Throws an `InputError` that names the holder, if another process has the lock.
  explicit Lock(const std::string& path);
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock();

  /// Whether the lock file is there, and this process sees no other's lock on it. The holder must
  /// not ask, since closing any descriptor of the file releases its lock.
  static bool seems_free(const std::string& path);

  /// False on a file system without locks.
  [[nodiscard]] bool is_held() const { return is_held_; }

 private:
  std::string name_;
  int descriptor_ = -1;
  bool is_held_ = false;
};

}  // namespace lockstep::io
