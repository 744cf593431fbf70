/// The library's side of the tests that compare the library with the commands. Each function makes
/// the calls that a user's program would make, for the case that `words` names, and returns the
/// digest that the command reports. A case sets only the settings that its command line sets too.
#pragma once

#include <string>
#include <vector>

#include "lockstep/reduce/digest.hpp"

namespace lockstep::test {

using Words = std::vector<std::string>;

reduce::Digest call_gauge(const comm::Context& context, const Words& words);
reduce::Digest call_inflation(const comm::Context& context, const Words& words);
reduce::Digest call_md(const comm::Context& context, const Words& words);
reduce::Digest call_potts(const comm::Context& context, const Words& words);
reduce::Digest call_sparse(const comm::Context& context, const Words& words);

}  // namespace lockstep::test
