/// The ranks whose digits are in the argument fail, while the others wait for them in a collective.
#include <span>
#include <string>

#include "lockstep/comm/world.hpp"
#include "lockstep/error.hpp"

int main(int argc, char** argv) {
  const std::string failing = std::span(argv, argc).back();
  return lockstep::comm::run_program("failing", [&](const lockstep::comm::Communicator& ranks) {
    if (failing.find(std::to_string(ranks.rank())) != std::string::npos) {
      throw lockstep::InputError("the planned failure");
    }
    ranks.barrier();
    return 0;
  });
}
