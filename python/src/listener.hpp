/// Passes a call's messages and progress to Python, and Python's interrupts to the call.
#pragma once

#include <nanobind/nanobind.h>

#include <functional>

#include "exec/clock.hpp"
#include "lockstep/io/observer.hpp"

namespace lockstep::python {

namespace nb = nanobind;

/// Wraps an object of the package's class `Listener`. An exception in a callback can't pass through
/// the library, which would leave the other ranks waiting. So the first is handed to the object as
/// its `exception`, and the run is asked to stop. The constructor needs the GIL, and nothing else.
class Listener {
 public:
  Listener(nb::handle listener, const comm::Communicator& ranks);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  /// The observer must not outlive this object.
  [[nodiscard]] io::Observer observer();

  /// Runs Python code under the GIL. Returns false if that raised an exception.
  bool call(const std::function<void()>& code);
  /// Lets Python's signal handlers run, at most every 50 ms, since taking the GIL from a busy
  /// thread takes 5 ms. Returns whether the call should stop.
  bool poll();

  /// Whether a KeyboardInterrupt was raised on this rank.
  [[nodiscard]] bool was_interrupted() const { return interrupts_ > 0; }

 private:
  void show(const io::Progress& progress);

  nb::handle listener_;
  const comm::Communicator* ranks_;
  bool is_quiet_;
  bool draws_progress_;
  bool takes_progress_;
  bool redraws_;
  bool may_save_;
  bool should_stop_ = false;
  int interrupts_ = 0;
  exec::WallClock::time_point polled_ = exec::WallClock::now();
};

}  // namespace lockstep::python
