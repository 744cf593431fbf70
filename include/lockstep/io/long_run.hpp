/// What a run needs in order to survive a cluster: a run file that it alone writes, checkpoints,
/// and an orderly stop when its time is up or a signal comes.
#pragma once

#include <memory>

#include "lockstep/io/checkpoints.hpp"

namespace lockstep::io {

/// Every rank makes every call.
class LongRun {
 public:
  using Load = std::function<void(const RunFileReader&)>;
  using Write = std::function<void(RunFileWriter&)>;

  /// Throws an `InputError` if the run file can't be written, exists and must be left alone, or is
  /// in use by another process.
  LongRun(const comm::Context& context, const CheckpointSettings& settings, std::string application,
          Notify notify);
  LongRun(const LongRun&) = delete;
  LongRun& operator=(const LongRun&) = delete;
  ~LongRun();

  /// If resuming, calls `load` on the newest sound checkpoint. False if the run starts afresh.
  bool restore(const Load& load);

  /// Keeps other processes off a further file that the run writes as it goes. Empty does nothing.
  void lock(const std::string& path);

  /// Call it wherever work remains and `write` could store the state after `done` steps, which
  /// messages call `unit`. It saves if a checkpoint is due. If any rank has had one of the
  /// `exec::StopSignals`, or another step might pass `max_time`, it saves and throws `Stopped` on
  /// all ranks.
  void safe_point(std::uint64_t done, std::string_view unit, const Write& write);

  /// Does nothing without a run file.
  void save(const Write& write);

  [[nodiscard]] Checkpoints& checkpoints();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lockstep::io
