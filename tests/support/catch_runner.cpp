// Compiles Catch2's own implementation, which is slow, in a file that seldom changes.
#if LOCKSTEP_CATCH_VERSION >= 3
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include "support/catch_runner.hpp"

namespace lockstep::test {

int run_catch(int argc, char** argv) {
  Catch::Session runner;
#if LOCKSTEP_CATCH_VERSION >= 3
  // All ranks must run the tests in the same order, but each would shuffle them with a seed of its
  // own.
  runner.configData().runOrder = Catch::TestRunOrder::Declared;
  runner.configData().rngSeed = 1;
#endif
  return runner.run(argc, argv);
}

}  // namespace lockstep::test
