/// The settings and result types that ensembles and first passages share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lockstep/io/long_run.hpp"
#include "lockstep/io/setting.hpp"

namespace lockstep::inflation {

/// A setting that the run chooses unless it is given. The result's settings hold the choice. A run
/// that is started from those settings chooses afresh.
template <class T>
using Automatic = io::Setting<std::optional<T>>;

/// How many Monte Carlo samples to take, and where to store their sums.
struct Sampling {
  /// The number of samples. The default is 100,000 histories or 50,000 runs, on either back end.
  Automatic<std::uint64_t> count;
  /// The seed, which selects all random numbers together with the physics.
  io::Setting<std::uint64_t> seed = io::Default(1);
  /// The run file. The interval `every` counts runs, or histories rounded up to a multiple of
  /// 4,096.
  io::CheckpointSettings checkpoints;
};

/// An array of a result, under the name that it has in the run file and in the JSON.
struct Column {
  std::string name;
  std::vector<double> values;
  bool is_boolean = false;  ///< Whether the values are 1 for true and 0 for false.
};

}  // namespace lockstep::inflation
