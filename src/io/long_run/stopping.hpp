/// Why and when a long run stops early.
#pragma once

#include <algorithm>
#include <csignal>
#include <cstdint>

#include "exec/clock.hpp"
#include "lockstep/io/long_run.hpp"

namespace lockstep::io {

/// The cause of a stop is a signal's number, or one of these.
inline constexpr int kTimeIsUp = 1000;
inline constexpr int kCallerAsked = 999;

inline const char* name_of_cause(std::uint64_t cause) {
  switch (cause) {
    case SIGUSR1:
      return "SIGUSR1";
    case SIGTERM:
      return "SIGTERM";
    case SIGINT:
      return "SIGINT";
    case SIGHUP:
      return "SIGHUP";
    case kCallerAsked:
      return "the caller";
    default:
      return "--max-time";
  }
}

/// Whether `seconds` more would reach the reserve at the end of `max_time`, which is 5% of it, but
/// at most five minutes.
inline bool is_time_up(const CheckpointSettings& settings, double seconds) {
  constexpr double kReservedShare = 0.05;
  constexpr double kMaxReserveSeconds = 300;
  const double reserve = std::min(kReservedShare * settings.max_time, kMaxReserveSeconds);
  return settings.max_time > 0 &&
         exec::seconds_since(settings.started) + seconds + reserve >= settings.max_time;
}

}  // namespace lockstep::io
