/// When a long run is saved, and what it goes on from.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

#include "lockstep/io/run_file.hpp"

namespace lockstep::io {

/// Receives what a user should know, on every rank.
using Notify = std::function<void(const std::string&)>;

/// Has the root print each notice to standard error, after the program's name.
Notify print_notices(const comm::Communicator& ranks, std::string program);

struct CheckpointSettings {
  std::string output;       ///< The run file. Empty: nothing is saved.
  std::uint64_t every = 0;  ///< Steps between checkpoints. 0: ten minutes.
  bool resume = false;
  bool overwrite = false;
  /// Seconds from `started` within which a `LongRun` is to have stopped. 0: no limit.
  double max_time = 0;
  std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();
};

/// `output`, `checkpoint-every`, `resume`, `overwrite` and `max-time`.
Parameters parameters_of(CheckpointSettings& settings);

/// A run file and the generation before it. `LongRun` adds a lock and early stops. Every rank makes
/// every call.
class Checkpoints {
 public:
  /// Throws an `InputError` if the run file can't be written, or exists and must be left alone.
  Checkpoints(const comm::Context& context, CheckpointSettings settings, std::string application);

  /// If resuming, calls `load` on the newest generation for which it throws no `DamagedFile`.
  /// False if the run starts afresh.
  bool restore(const std::function<void(const RunFileReader&)>& load, const Notify& notify);

  /// Whether to save now that `step` steps are done.
  [[nodiscard]] bool due(std::uint64_t step) const;

  /// Makes checkpoints by count fall on multiples of `steps`, and returns their interval, or 0.
  std::uint64_t round_interval(std::uint64_t steps);

  /// Whether the run file holds what was last saved or restored.
  [[nodiscard]] bool is_intact() const { return previous_ == Previous::rotate; }

  /// Does nothing without a run file.
  void save(const std::function<void(RunFileWriter&)>& write);

 private:
  const comm::Context* context_;
  CheckpointSettings settings_;
  std::string application_;
  Previous previous_ = Previous::remove;
  std::chrono::steady_clock::time_point last_saved_ = std::chrono::steady_clock::now();
};

/// Gives the stored values to the parameters in `names`.
void inherit(const RunFileReader& file, const Parameters& parameters, const Names& names);

/// Throws an `InputError` that names each physics parameter whose value isn't the stored one.
void require_same_physics(const RunFileReader& file, const Parameters& parameters);

}  // namespace lockstep::io
