/// How failed ranks agree on what to do, although other ranks may be stuck. Each communicator that
/// is passed here must be kept for this purpose, since stuck ranks may be inside a collective on
/// any other.
#pragma once

#include <functional>
#include <optional>

#include "comm/faults/failure.hpp"
#include "lockstep/comm/communicator.hpp"

namespace lockstep::comm {

/// Returns whether all ranks make this call within three seconds.
bool all_ranks_arrive(const Communicator& ranks);

/// Receives another rank's claim to print the error. Returns the sender, or -1 if no claim has
/// arrived. Claims have the tag 0.
int receive_claim(const Communicator& ranks);

/// Elects one of the failed ranks to print the error. The first rank to send a claim wins, or the
/// lowest rank among simultaneous claims. Returns whether this rank won.
bool elect_reporter(const Communicator& ranks);

/// Runs `work`, which all these ranks share. If it throws on all of them, each returns the root's
/// failure. If it throws on only some, the others may be waiting for those, so the exception is
/// passed on, to end the job.
std::optional<Failure> attempt(const Communicator& ranks, const std::function<void()>& work);

}  // namespace lockstep::comm
