/// What a run needs in order to survive a cluster: a run file that it alone writes, checkpoints,
/// progress, and an orderly stop when its time is up or a signal comes.
#pragma once

#include <chrono>
#include <memory>

#include "lockstep/io/observer.hpp"
#include "lockstep/io/run_file.hpp"

namespace lockstep::io {

struct CheckpointSettings {
  std::string output;       ///< The run file. Empty: nothing is saved.
  std::uint64_t every = 0;  ///< Steps between checkpoints. 0: ten minutes.
  bool resume = false;
  bool overwrite = false;
  /// Seconds from `started` within which a `LongRun` is to have stopped. 0: no limit.
  double max_time = 0;
  std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();
  /// The run's parameters that its user left out. A resumed run takes them from its file, and a
  /// fresh one may choose them to suit its inputs.
  Names unset;
};

/// `output`, `checkpoint-every`, `resume`, `overwrite` and `max-time`. `unit` is for the help.
Parameters parameters_of(CheckpointSettings& settings, const std::string& unit = "steps");

/// Gives the stored values to the parameters in `names`.
void inherit(const RunFileReader& file, const Parameters& parameters, const Names& names);

/// Throws an `InputError` that names each physics parameter whose value isn't the stored one.
void require_same_physics(const RunFileReader& file, const Parameters& parameters);

/// One and then the other, where no default has to be worked out between them.
void resume_parameters(const RunFileReader& file, const Parameters& parameters, const Names& unset);

/// A run resumes only from a file of its own application and command.
struct RunKind {
  std::string application;
  std::string unit;     ///< What messages call its steps, such as "updates".
  std::string command;  ///< Empty if the application has only one.
};

using WriteState = std::function<void(RunFileWriter&)>;

/// The steps that a run is to take.
struct Course {
  std::uint64_t done = 0;  ///< Those that the checkpoint held.
  std::uint64_t total = 0;
  /// Stores the state that was last `reached`.
  WriteState write;
  /// For `Progress::detail`. It may be left out.
  std::function<std::string()> describe;
  /// The interval between checkpoints is rounded up to a multiple of this.
  std::uint64_t grain = 1;
  /// The steps to the first `next_stop`.
  std::uint64_t first_stride = 1;
  /// Whether `total` is only a limit, as for a minimiser.
  bool may_end_early = false;
};

/// Of one call of a run.
struct Effort {
  std::uint64_t resumed_at = 0;
  /// From before the first step until after the last, with any checkpoints on the way.
  double seconds = 0;
};

/// Call `open` and `begin`, then `reached` after each step, and last `finish`. Every rank makes
/// every call.
class LongRun {
 public:
  /// Throws an `InputError` if the run file can't be written, exists and must be left alone, or is
  /// in use by another process. `context` must outlive the run.
  LongRun(const comm::Context& context, const CheckpointSettings& settings, RunKind kind,
          Observer observer);
  LongRun(const LongRun&) = delete;
  LongRun& operator=(const LongRun&) = delete;
  ~LongRun();

  /// Calls `start` with the newest checkpoint, or with null if the run starts afresh. If that
  /// throws a `DamagedFile`, it is called again with the generation before.
  void open(const std::function<void(const RunFileReader*)>& start);

  /// Keeps other processes off a further file that the run writes as it goes. Empty does nothing.
  void lock(const std::string& path);

  /// Throws an `InputError` if more steps are done than are asked for, and an `Error` if the course
  /// has no `write`, or a grain or stride of 0.
  void begin(Course course);

  /// For steps too short to take one by one: how far to go from `done` before the next `reached`.
  /// That is to the next checkpoint or the end, but for about half a second at most.
  std::uint64_t next_stop(std::uint64_t done);

  /// Reports progress, and saves if a checkpoint is due. If steps remain, and any rank has had one
  /// of the `exec::StopSignals` or another step might pass `max_time`, it saves and throws
  /// `Stopped` on all ranks.
  void reached(std::uint64_t done);

  /// Saves now. It does nothing without a run file.
  void save();

  /// Saves, unless the run file holds this state already.
  Effort finish();
  /// For a last file that differs from a checkpoint: `write` stores it, in any case.
  Effort finish(const WriteState& write);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lockstep::io
