/// A function that runs on a stack of its own, and can be suspended (a stackful coroutine).
#pragma once

#include <ucontext.h>

#include <exception>
#include <functional>

#include "lockstep/exec/device.hpp"

namespace lockstep::exec {

/// Fibers let several computations wait for a GPU on one thread. Threads would need locks around
/// HDF5 and the caller's callbacks, and would only queue for the CUDA driver's own lock.
class Fiber {
 public:
  /// `body` first runs in `resume`. It suspends itself through the function that it is given.
  explicit Fiber(std::function<void(const TakeTurns&)> body);
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  /// A fiber that has begun must have ended.
  ~Fiber();

  /// Runs the body until it waits or ends, unless what it waits for isn't ready.
  void resume();
  [[nodiscard]] bool has_ended() const { return has_ended_; }
  /// The exception that ended the body, or null.
  [[nodiscard]] std::exception_ptr failure() const { return failure_; }

 private:
  static void enter(unsigned high, unsigned low);
  void wait_until(const std::function<bool()>& is_ready);

  std::function<void(const TakeTurns&)> body_;
  void* stack_;
  ucontext_t own_{};
  ucontext_t caller_{};
  stack_t callers_stack_{};
  const std::function<bool()>* is_ready_ = nullptr;
  bool has_ended_ = false;
  std::exception_ptr failure_;
};

}  // namespace lockstep::exec
