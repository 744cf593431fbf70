/// `lockstep_library_calls APPLICATION WORD...` prints the digest of a call in library_calls.hpp.
/// The [cli] tests, which have no MPI of their own, start this program by `Shell::library_digest`.
#include <iostream>
#include <map>

#include "lockstep/comm/world.hpp"
#include "programs/library_calls.hpp"

int main(int argc, char** argv) {
  using namespace lockstep;
  const test::Words words(argv, argv + argc);
  return comm::run_program("lockstep_library_calls", [&](const comm::Communicator& ranks) {
    const std::map<std::string, decltype(&test::call_gauge)> calls{
        {"gauge", test::call_gauge},
        {"inflation", test::call_inflation},
        {"md", test::call_md},
        {"potts", test::call_potts},
        {"sparse", test::call_sparse}};
    const auto call = calls.at(words.at(1));
    const reduce::Digest digest = call(comm::Context(ranks, {}), {words.begin() + 2, words.end()});
    if (ranks.is_root()) {
      std::cout << digest.hex();
    }
    return 0;
  });
}
