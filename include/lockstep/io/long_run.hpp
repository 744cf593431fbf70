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

struct CheckpointSettings {
  std::string output;       ///< The run file. Empty: nothing is saved.
  std::uint64_t every = 0;  ///< Steps between checkpoints. 0: ten minutes.
  bool resume = false;
  bool overwrite = false;
  /// Seconds from `started` within which a `LongRun` is to have stopped. 0: no limit.
  double max_time = 0;
  std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();
  /// As `resume`, but the run starts afresh whenever there is no run file, as a job script needs.
  bool resume_or_start = false;

  [[nodiscard]] bool resumes() const { return resume || resume_or_start; }
};

/// `output`, `checkpoint-every`, `resume`, `resume-or-start`, `overwrite` and `max-time`. `unit`
/// is for the help.
Parameters parameters_of(CheckpointSettings& settings, const std::string& unit = "steps");

/// Gives the stored values to the parameters in `names`.
void inherit(const RunFileReader& file, const Parameters& parameters, const Names& names);

/// Throws an `InputError` that names each physics parameter whose value isn't the stored one.
void require_same_physics(const RunFileReader& file, const Parameters& parameters);

/// One and then the other, where no default has to be worked out between them.
void resume_parameters(const RunFileReader& file, const Parameters& parameters, const Names& unset);
/// The same, for the parameters that are `left_out`.
void resume_parameters(const RunFileReader& file, const Parameters& parameters);

/// The key of a new run's random streams, to pass where they take a seed. It is a hash of the
/// physics parameters, the seed among them, and of the start, so different runs never share noise.
/// It leaves out the parameters in `except`, such as files' names, and those that have their
/// `implied` value, so that a new parameter doesn't change the keys of runs that don't use it.
std::uint64_t random_key(const Parameters& parameters, reduce::Digest start = {},
                         const Names& except = {});
void store_key(RunFileWriter& file, std::uint64_t key);
/// A run file without a key drew its numbers from the seed alone.
std::uint64_t stored_key(const RunFileReader& file);

/// A run resumes only from a file of its own application and command.
struct RunKind {
  std::string application;
  std::string unit;     ///< What messages call its steps, such as "updates".
  std::string command;  ///< Empty if the application has only one.
  /// The files that the run reads, which no output may replace. Empty names don't count.
  std::vector<std::string> inputs;
};

/// A file that a run writes beside its run file, such as a log or a final state.
struct SideOutput {
  std::string name;  ///< One word, such as its option's name.
  std::string path;  ///< Empty: where the run file says that it lies, if the run had one.
  /// Whether the run extends it as it goes, and so must itself check what the file holds.
  bool grows = false;
  /// Whether a file that is there may be replaced, although it isn't known as this run's. Every
  /// rank calls it, and they must agree. Null: no.
  std::function<bool(const std::string& path)> may_replace;
};

struct ClaimedOutput {
  std::string path;     ///< Empty if the run has no such output.
  bool is_own = false;  ///< Whether a file is there that this run wrote.
};

using WriteState = std::function<void(RunFileWriter&)>;

/// The steps that a run is to take.
struct Schedule {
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

  /// The same, but it throws an `InputError` if `resume` finds no run file and too little is given
  /// to describe a new run: neither a physics parameter, nor input files with any stored parameter.
  void open(const Parameters& parameters, const std::function<void(const RunFileReader*)>& start);
  /// Takes a further output, within `open` or after it, and before `begin`. It is locked against
  /// other jobs, and the run file records where it lies from there. Throws an `InputError` if it is
  /// an input or another output, if it belongs to the run file that this one is a copy of, or if a
  /// file is there that this run didn't write and may not replace.
  ClaimedOutput claim(const SideOutput& output);
  /// Has `write` make a claimed output that doesn't grow, under the path that it is given. With a
  /// run file, the output gets its own name once the next save has recorded it, so call this before
  /// `finish`. It does nothing if the run has no such output.
  void write_output(const std::string& name,
                    const std::function<void(const std::string& path)>& write);
  /// It has the warnings about the run's files so far.
  [[nodiscard]] const Log& log() const;

  /// Throws an `InputError` if more steps are done than are asked for, and an `Error` if the
  /// schedule has no `write`, or a grain or stride of 0. A fresh run saves here, so that a job that
  /// is killed early has left its parameters.
  void begin(Schedule schedule);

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
