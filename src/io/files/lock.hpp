/// Keeps two processes from writing one run.
#pragma once

#include <string>

namespace lockstep::io {

/// A POSIX lock on the file `path`.lock. Such a lock holds across nodes on NFS, Lustre and GPFS,
/// and is released when its process dies. The run file itself can't carry the lock, since each
/// checkpoint replaces that file.
class Lock {
 public:
  /// Throws an `InputError` that names the holder, if another process has the lock.
  explicit Lock(const std::string& path);
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock();

  /// Whether the lock file exists, and this process sees no other process's lock on it. The holder
  /// must not call this function, since closing any descriptor of the file releases the lock.
  static bool seems_free(const std::string& path);

  /// False on a file system without locks.
  [[nodiscard]] bool is_held() const { return is_held_; }

 private:
  std::string name_;
  int descriptor_ = -1;
  bool is_held_ = false;
};

}  // namespace lockstep::io
