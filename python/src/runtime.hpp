/// What the package holds for the life of the process: MPI, the sessions, and the memory that
/// Python objects refer to. Python frees its objects at any time, on any thread and in any order,
/// so they own nothing, and only tell the runtime that they are gone. Every call needs the GIL.
#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "session.hpp"

namespace lockstep::python {

class Runtime {
 public:
  /// MPI is global to the process, and so the runtime is. It is never destroyed.
  static Runtime& instance();

  /// Starts MPI if need be, and opens a session on the communicator whose handle `handle` returns.
  Session& open(const std::function<int()>& handle);

  /// Runs the library without the GIL. Nothing is freed meanwhile. The package lets only one thread
  /// in at a time, though that thread's callbacks may come in again.
  void run(const std::function<void()>& work);

  /// Keeps memory of this device alive, and returns a token for `release`.
  std::uint64_t hold(std::shared_ptr<const void> memory, exec::Device* gpu);
  void release(std::uint64_t token) noexcept;
  void drop(Session& session, std::uint64_t simulation) noexcept;

  /// Notes that the script ends with an uncaught exception, so other ranks may never come.
  void note_failure() { has_failed_ = true; }

 private:
  struct Held {
    std::shared_ptr<const void> memory;
    exec::Device* gpu;  ///< It is null for host memory.
  };

  [[nodiscard]] bool is_forked() const;
  void free_garbage() noexcept;
  /// Runs when the interpreter has ended.
  void shut_down() noexcept;

  pid_t process_ = 0;  ///< The process that opened the first session.
  bool owns_mpi_ = false;
  bool has_failed_ = false;
  int running_ = 0;
  std::vector<std::unique_ptr<Session>> sessions_;
  std::map<std::uint64_t, Held> held_;
  std::uint64_t tokens_ = 0;
  std::vector<std::uint64_t> released_;
  std::vector<std::pair<Session*, std::uint64_t>> dropped_;
};

}  // namespace lockstep::python
