/// Ends the job when a rank or a link stops answering.
#pragma once

#include <string>
#include <thread>

#include "lockstep/comm/communicator.hpp"

namespace lockstep::comm {

/// Returns the root's LOCKSTEP_PEER_TIMEOUT in seconds, or 0 if that is "none". Every rank makes
/// the call.
double peer_timeout(const Communicator& ranks);

/// A thread that exchanges heartbeats with other ranks' threads, over MPI. If one goes unanswered
/// for the `peer_timeout`, every rank exits with `kContactLostStatus`.
///
/// A time limit on each wait would not do: a rank may rightly wait for hours, while another reads a
/// file or runs a replica. And a wait inside HDF5 has no limit that could be set.
class Watchdog {
 public:
  /// `program` begins the error message. Every rank makes the call.
  Watchdog(const Communicator& ranks, std::string program);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  /// Goes on answering until all ranks have reached their destructors.
  ~Watchdog() = default;

 private:
  std::jthread thread_;
};

}  // namespace lockstep::comm
