/// What ensembles and first passages share.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lockstep/io/checkpoints.hpp"

namespace lockstep::inflation {

struct Sampling {
  /// Histories or runs. None: a number that suits the back end.
  std::optional<std::uint64_t> count;
  std::uint64_t seed = 1;
  /// `every` counts histories or runs, and is rounded up to whole chunks.
  io::CheckpointSettings checkpoints;
  /// Parameters that a resumed run takes from its file. So do those that are left automatic.
  io::Names unset;
};

struct Observer {
  io::Notify notify = [](const std::string&) {};
  /// Before the first sample, and a few times a second.
  std::function<void(std::uint64_t done, std::uint64_t total)> progress = [](std::uint64_t,
                                                                             std::uint64_t) {};
};

/// Of one call.
struct Effort {
  std::uint64_t resumed_at = 0;
  /// From the first launch until the sums are on the host, with any checkpoints on the way.
  double seconds = 0;
};

/// A result's array, under the name that it has in the run file and the JSON.
struct Column {
  std::string name;
  std::vector<double> values;
};

}  // namespace lockstep::inflation
