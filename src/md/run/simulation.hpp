/// A run, on its own or as one replica of a set.
#pragma once

#include <cstdint>

#include "lockstep/md/run.hpp"

namespace lockstep::md {

/// What other runs a run is averaged with.
enum class Company : std::uint8_t {
  none,
  replicas,          ///< Each has a start of its own.
  replicas_of_start  ///< All have this run's start.
};

/// Works as `run` does. In company, it leaves the warnings about errors to the whole set.
RunResult simulate(const comm::Context& context, const RunSettings& settings, Company company,
                   const io::Observer& observer);

}  // namespace lockstep::md
