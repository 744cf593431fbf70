/// The limits that Linux control groups, of version 1 or 2, set on this process.
#pragma once

#include <cstdint>
#include <optional>

namespace lockstep::exec {

/// The tightest limit on CPU time, in CPUs.
std::optional<double> control_group_cpus();

/// The memory that can still be allocated before a group reaches its limit.
std::optional<std::uint64_t> control_group_free_bytes();

}  // namespace lockstep::exec
