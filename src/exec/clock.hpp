/// The host's clock, for pacing a run and reporting its speed.
#pragma once

#include <chrono>

namespace lockstep::exec {

using WallClock = std::chrono::steady_clock;

inline double seconds_since(WallClock::time_point start) {
  return std::chrono::duration<double>(WallClock::now() - start).count();
}

}  // namespace lockstep::exec
