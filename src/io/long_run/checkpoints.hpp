/// A run file and the generation before it.
#pragma once

#include "lockstep/io/long_run.hpp"

namespace lockstep::io {

/// Every rank makes every call.
class Checkpoints {
 public:
  /// Throws an `InputError` if the run file can't be written, or exists and must be left alone.
  Checkpoints(const comm::Context& context, CheckpointSettings settings, std::string application);

  /// If resuming, calls `load` on the newest generation for which it throws no `DamagedFile`.
  /// False if the run starts afresh.
  bool restore(const std::function<void(const RunFileReader&)>& load, const Log& log);

  /// Whether the run file holds what was last saved or restored.
  [[nodiscard]] bool is_intact() const { return previous_ == Previous::rotate; }

  /// Does nothing without a run file.
  void save(const WriteState& write);
  /// The same for a run's start, which is not worth keeping as a generation of its own.
  void save_start(const WriteState& write);

 private:
  const comm::Context* context_;
  CheckpointSettings settings_;
  std::string application_;
  Previous previous_ = Previous::remove;
};

}  // namespace lockstep::io
