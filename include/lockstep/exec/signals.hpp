/// Signals that ask a long run to stop.
#pragma once

namespace lockstep::exec {

/// While one lives, SIGUSR1, SIGTERM, SIGINT and SIGHUP don't end the process: they make an
/// `io::LongRun` stop at its next safe point. Another SIGINT, a second or more later, ends the
/// process at once. SIGPIPE is ignored. Make it first in `main`, to cover the start of MPI.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  /// Gives the signals their earlier meaning again, also one that has already come.
  static void release();

  /// The number of the first that has come, or 0.
  static int received();
};

}  // namespace lockstep::exec
