/// Starts and stops MPI around a program, and turns exceptions into exit statuses.
#pragma once

#include <functional>
#include <string_view>

#include "lockstep/comm/communicator.hpp"

namespace lockstep::comm {

/// Starts MPI, runs `program` on all ranks, stops MPI and returns the exit status.
///
/// An exception on any rank ends every rank, and is printed once to standard error after "`name`:
/// error: ". The status is then 2 for an `InputError`, 3 for `Stopped`, whose message omits "error:
/// ", 4 for `ContactLost`, and 1 for any other exception. After an exception, the process may end
/// without returning.
///
/// Meanwhile a thread on each rank exchanges heartbeats. If a rank is silent for the time in the
/// environment variable LOCKSTEP_PEER_TIMEOUT, 60s by default, every rank exits with status 4.
int run_program(std::string_view name, const std::function<int(const Communicator&)>& program);

}  // namespace lockstep::comm
