/// A program in which some ranks throw while the others wait for them in a collective write. The
/// digits of the argument name the ranks that throw.
#include <span>
#include <string>

#include "lockstep/comm/world.hpp"
#include "lockstep/error.hpp"
#include "lockstep/io/run_file.hpp"

int main(int argc, char** argv) {
  using namespace lockstep;
  const std::string failing = std::span(argv, argc).back();
  return comm::run_program("failing", [&](const comm::Communicator& ranks) {
    const comm::Context context(ranks, {.backend = comm::BackendChoice::cpu});
    io::RunFileWriter file(context, "never.h5", "test");
    if (failing.find(std::to_string(ranks.rank())) != std::string::npos) {
      throw InputError("the planned failure");
    }
    file.write("nothing", {});
    file.commit();
    return 0;
  });
}
