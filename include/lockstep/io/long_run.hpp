/// What a run needs in order to survive a cluster: a run file that it alone writes, checkpoints,
/// progress, and an orderly stop when its time is up or a signal comes.
#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "lockstep/io/observer.hpp"
#include "lockstep/io/run_file.hpp"

namespace lockstep::io {

/// Where and how often a run saves checkpoints, and whether it resumes from one.
struct CheckpointSettings {
  std::string output;       ///< The run file. If this is empty, nothing is saved.
  std::uint64_t every = 0;  ///< Steps between checkpoints. 0 saves by the clock.
  bool resume = false;
  bool overwrite = false;
  /// The wall-time limit, in seconds from `started`, by which a `LongRun` stops. 0 sets no limit.
  double max_time = 0;
  std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();
  /// Like `resume`, but the run starts afresh whenever there is no run file, as a job script needs.
  bool resume_or_start = false;

  [[nodiscard]] bool resumes() const { return resume || resume_or_start; }
};

/// Declares the parameters `output`, `checkpoint-every`, `resume`, `resume-or-start`, `overwrite`
/// and `max-time`. `unit` is the help text's word for the run's steps.
Parameters parameters_of(CheckpointSettings& settings, const std::string& unit = "steps");

/// Sets the parameters in `names` to the values that the run file stores. Every rank makes the
/// call.
void inherit(const RunFileReader& file, const Parameters& parameters, const Names& names);

/// Throws an `InputError` that names each physics parameter whose value differs from the run
/// file's. Every rank makes the call.
void require_same_physics(const RunFileReader& file, const Parameters& parameters);

/// Calls `inherit` for the parameters in `unset`, and then `require_same_physics`. Make the two
/// calls separately if a default has to be worked out between them.
void resume_parameters(const RunFileReader& file, const Parameters& parameters, const Names& unset);
/// Calls `inherit` for the parameters that are `left_out`, and then `require_same_physics`.
void resume_parameters(const RunFileReader& file, const Parameters& parameters);

/// Returns the key of a new run's random streams, to pass to `random::Stream` as its seed. The key
/// is a hash of the physics parameters, the seed among them, and of the starting state's digest, so
/// different runs never share noise. The hash omits the parameters in `except`, such as file names.
/// It also omits parameters that have their `implied` value, so that adding a parameter doesn't
/// change the keys of runs that don't use it.
std::uint64_t random_key(const Parameters& parameters, reduce::Digest start = {},
                         const Names& except = {});
/// Stores a run's `random_key` in its run file.
void store_key(RunFileWriter& file, std::uint64_t key);
/// Returns the key that `store_key` stored. A run file without a key drew its random numbers from
/// the seed alone, so the seed is returned.
std::uint64_t stored_key(const RunFileReader& file);

/// Identifies a kind of run. A run resumes only from a file of its own application and command.
struct RunKind {
  std::string application;
  std::string unit;     ///< What messages call the run's steps, such as "updates".
  std::string command;  ///< Empty if the application has only one command.
  /// The files that the run reads, which no output may replace. Empty names don't count.
  std::vector<std::string> inputs;
};

/// A file that a run writes beside its run file, such as a log or a final state.
struct SideOutput {
  std::string name;  ///< One word, such as the name of the output's option.
  /// If this is empty, the path that the run file records is used, if there is one.
  std::string path;
  /// Whether the run appends to the file as it goes, and so must itself check the file's contents.
  bool grows = false;
  /// Returns whether an existing file may be replaced, although it isn't recorded as this run's.
  /// Every rank makes the call, and all must return the same answer. Null means that no such file
  /// may be replaced.
  std::function<bool(const std::string& path)> may_replace;
};

/// A side output that `LongRun::claim` has locked.
struct ClaimedOutput {
  std::string path;     ///< Empty if the run has no such output.
  bool is_own = false;  ///< Whether the file exists, and this run wrote it.
};

/// Writes a simulation's state into a checkpoint.
using WriteState = std::function<void(RunFileWriter&)>;

/// The steps that a run is to take, and how to save and describe its state.
struct Schedule {
  std::uint64_t done = 0;  ///< The steps that the checkpoint already held.
  std::uint64_t total = 0;
  /// Stores the state as of the last call of `LongRun::reached`.
  WriteState write;
  /// Returns the text for `Progress::detail`. This function may be null.
  std::function<std::string()> describe;
  /// The interval between checkpoints is rounded up to a multiple of this many steps.
  std::uint64_t grain = 1;
  /// The number of steps in the first batch that `LongRun::next_stop` gives.
  std::uint64_t first_batch = 1;
  /// Whether `total` is only a limit, as for a minimiser.
  bool may_end_early = false;
};

/// The step at which one invocation of a run began, and the time that the invocation took.
struct Effort {
  std::uint64_t resumed_at = 0;
  /// The wall time from before the first step until after the last, including the checkpoints in
  /// between.
  double seconds = 0;
};

/// Manages a run's checkpoints, side outputs, progress reports and orderly stop. Call `open` and
/// `begin`, then `reached` after each step, and last `finish`. Every rank makes every call.
class LongRun {
 public:
  /// Throws an `InputError` if the run file can't be written, exists and must be left alone, or is
  /// in use by another process. `context` must outlive the run.
  LongRun(const comm::Context& context, const CheckpointSettings& settings, RunKind kind,
          Observer observer);
  LongRun(const LongRun&) = delete;
  LongRun& operator=(const LongRun&) = delete;
  ~LongRun();

  /// Calls `start` with the newest checkpoint, or with null if the run starts afresh. If `start`
  /// throws a `DamagedFile`, it is called again with the previous checkpoint.
  void open(const std::function<void(const RunFileReader*)>& start);

  /// Like the other `open`, but throws an `InputError` if `resume` finds no run file and too little
  /// is given to describe a new run. A new run needs a physics parameter, or else input files
  /// together with any stored parameter.
  void open(const Parameters& parameters, const std::function<void(const RunFileReader*)>& start);
  /// Registers a side output. Call `claim` within `open` or after it, and before `begin`. The
  /// output is locked against other jobs, and the run file records its relative path.
  ///
  /// Throws an `InputError` if the path is an input or another output, if the run file is a copy
  /// and the output belongs to the original, or if a file exists there that this run didn't write
  /// and may not replace.
  ClaimedOutput claim(const SideOutput& output);
  /// Calls `write(path)` to produce a claimed output that doesn't grow. With a run file, `path` is
  /// a temporary name, and the output is renamed once the next checkpoint has recorded it; so call
  /// `write_output` before `finish`. Does nothing if the run has no such output.
  void write_output(const std::string& name,
                    const std::function<void(const std::string& path)>& write);
  /// The run's log, which holds the warnings so far about the run's files.
  [[nodiscard]] const Log& log() const;

  /// Starts the clock and the progress reports. A new run saves a checkpoint here, so that a job
  /// that is killed early has left its parameters. Throws an `InputError` if more steps are done
  /// than are asked for, and an `Error` if the schedule has no `write`, or a `grain` or
  /// `first_batch` of 0.
  void begin(Schedule schedule);

  /// Batches steps that are too short to report one by one. Returns the step count to advance to
  /// from `done` before the next call of `reached`: the next checkpoint or the end, but at most
  /// about half a second's work away.
  std::uint64_t next_stop(std::uint64_t done);

  /// Reports that `done` steps are complete, and saves a checkpoint if one is due. If steps remain,
  /// and either a rank has received one of the `exec::StopSignals` or another step might pass
  /// `max_time`, this call saves a checkpoint and throws `Stopped` on all ranks.
  void reached(std::uint64_t done);

  /// Saves a checkpoint now. Does nothing without a run file.
  void save();

  /// Saves the final state, unless the run file holds that state already.
  Effort finish();
  /// Saves a final run file whose contents differ from a checkpoint's. `write` stores the contents,
  /// even if the run took no step.
  Effort finish(const WriteState& write);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lockstep::io
