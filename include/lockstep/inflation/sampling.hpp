/// What ensembles and first passages share.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lockstep/io/long_run.hpp"

namespace lockstep::inflation {

struct Sampling {
  /// Histories or runs. None: a number that suits the back end.
  std::optional<std::uint64_t> count;
  std::uint64_t seed = 1;
  /// `every` counts histories or runs, and is rounded up to whole chunks. Parameters that are left
  /// automatic count as `unset`.
  io::CheckpointSettings checkpoints;
};

/// A result's array, under the name that it has in the run file and the JSON.
struct Column {
  std::string name;
  std::vector<double> values;
};

}  // namespace lockstep::inflation
