// Catch2's own implementation takes long to compile, so it has a file that never changes.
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
  // Ranks must take the tests in one order, but each would shuffle them by a seed of its own.
  runner.configData().runOrder = Catch::TestRunOrder::Declared;
  runner.configData().rngSeed = 1;
#endif
  return runner.run(argc, argv);
}

}  // namespace lockstep::test
