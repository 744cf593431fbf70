#include "cli/library_calls/calls.hpp"
#include "lockstep/error.hpp"

namespace lockstep::test {

reduce::Digest call_sparse(const comm::Context& /*context*/, const Words& words) {
  throw Error("no such case: " + words.at(0));
}

}  // namespace lockstep::test
