/// MPI for a library inside another program, such as an interpreter. Unlike `run_program`, nothing
/// here ends the process, and the host program decides which calls each rank makes.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "lockstep/comm/communicator.hpp"

namespace lockstep::comm {

/// Starts MPI unless the host program has, and returns whether it did. Throws an `Error` if MPI has
/// been finalised.
bool start_mpi_as_guest();
/// Finalises MPI, unless the host program has. Call it only if `start_mpi_as_guest` started MPI.
void stop_mpi_as_guest();

/// Ranks that run calls together, and notice if they have fallen out of step.
class GuestRanks {
 public:
  /// The handles, as the constructor takes them, of all the job's ranks and of this rank alone.
  static int world();
  static int self();

  /// Duplicates the communicator of this Fortran handle. Every rank of it makes the call.
  explicit GuestRanks(int fortran_handle);

  [[nodiscard]] const Communicator& ranks() const { return ranks_; }

  /// Waits for the other ranks, and runs `work`. If that throws on all ranks, each throws the
  /// root's error, and the ranks can go on. If it throws on only some, the others may be stuck, and
  /// all later calls are refused.
  ///
  /// Throws an `InputError` if the ranks' fingerprints of their calls differ, and an `Error` if a
  /// rank has come to `leave` instead.
  void call(std::uint64_t fingerprint, const std::function<void()>& work);

  /// Waits until all ranks have made this call, but no longer than `seconds` if that is given.
  /// Returns whether they have. If not, nothing that needs the other ranks may be destroyed.
  bool leave(std::optional<double> seconds);

 private:
  Communicator ranks_;
  /// Ranks meet on a communicator of their own, since others may be inside a collective on
  /// `ranks_`.
  Communicator meetings_;
  Communicator failures_;
  bool is_broken_ = false;
};

}  // namespace lockstep::comm
