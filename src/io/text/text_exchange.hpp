/// Passes texts between all pairs of ranks.
#pragma once

#include <string>
#include <vector>

#include "lockstep/comm/communicator.hpp"

namespace lockstep::io {

/// Sends `texts[r]` to rank r, and returns the texts that arrive, end to end in the ranks' order.
/// Throws an `InputError` if a rank would send or receive 2 GiB. Every rank makes the call.
std::string exchange_texts(const comm::Communicator& ranks, const std::vector<std::string>& texts);

}  // namespace lockstep::io
