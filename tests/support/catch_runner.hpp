/// The entry point to Catch2, for the suite's `main`.

#pragma once

namespace lockstep::test {

/// Runs the tests that the command line selects, and returns 0 if they pass.
int run_catch(int argc, char** argv);

}  // namespace lockstep::test
