/// What ensembles and first passages share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lockstep/io/long_run.hpp"
#include "lockstep/io/setting.hpp"

namespace lockstep::inflation {

/// A setting that the run chooses unless it is given. The run leaves its choice there to be read,
/// and another run with the same settings chooses afresh.
template <class T>
using Automatic = io::Setting<std::optional<T>>;

struct Sampling {
  /// None: 100,000 histories or 50,000 runs, on either back end.
  Automatic<std::uint64_t> count;
  io::Setting<std::uint64_t> seed = io::Default(1);
  /// `every` counts histories or runs, and is rounded up to whole chunks.
  io::CheckpointSettings checkpoints;
};

/// A result's array, under the name that it has in the run file and the JSON.
struct Column {
  std::string name;
  std::vector<double> values;
  bool is_boolean = false;  ///< Whether its values are 1 for true and 0 for false.
};

}  // namespace lockstep::inflation
