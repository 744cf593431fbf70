/// Lets a test check that a loop allocates no memory.

#pragma once

#include <cstdint>

namespace lockstep::test {

/// How often this process has called `operator new`.
std::uint64_t allocations();

}  // namespace lockstep::test
