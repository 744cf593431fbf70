/// Signals that ask a long run to stop.
#pragma once

namespace lockstep::exec {

/// While this object lives, SIGUSR1, SIGTERM, SIGINT and SIGHUP don't end the process, but make an
/// `io::LongRun` save a checkpoint and stop at its next safe point. A second SIGINT, one second or
/// more after the first, ends the process at once. SIGPIPE is ignored. Construct the object first
/// in `main`, to cover the start of MPI.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  /// Restores the earlier signal handlers, and raises again any signal that has already arrived.
  static void release();

  /// Returns the number of the first signal that has arrived, or 0.
  static int received();
};

}  // namespace lockstep::exec
