/// A run's reports and frames, and their files.
#pragma once

#include <optional>
#include <string>

#include "lockstep/md/run.hpp"
#include "md/trajectory.hpp"

namespace lockstep::md {

/// The history is held whole on every rank, at 40 bytes a report.
inline constexpr std::uint64_t kMaxReports = 10'000'000;

/// Steps are counted from the run's start. Every rank makes every call.
class Recorder {
 public:
  /// The settings must outlive it.
  Recorder(comm::Communicator ranks, RunSettings& settings, const State& start);

  /// Takes up what a run file recorded.
  void restore(const io::RunFileReader& file);

  /// Claims the log and the trajectory, and sets their names in the settings to where they lie. It
  /// changes no file, and throws an `InputError` if one may not be written.
  void claim_files(io::LongRun& long_run, const io::RunFileReader* resumed, std::uint64_t done);
  /// Writes them up to the checkpoint.
  void begin_files(const io::Log& log);
  /// Gives the last positions to a trajectory that has no frame. Call it after the last checkpoint,
  /// so that a longer run doesn't keep that frame.
  void end_files(const State& last);

  /// The next step after `done` at which something is recorded.
  [[nodiscard]] std::uint64_t next_after(std::uint64_t done) const;
  /// Records what is due.
  void record(std::uint64_t done, Dynamics& dynamics);

  void write(io::RunFileWriter& file) const;

  [[nodiscard]] const History& history() const { return history_; }
  [[nodiscard]] std::uint64_t frames() const {
    return trajectory_ ? trajectory_->mark().frames : 0;
  }
  /// The same wherever the run was resumed.
  [[nodiscard]] double time_at(std::uint64_t done) const;

 private:
  void claim_log(io::LongRun& long_run, const io::RunFileReader* resumed);
  void claim_trajectory(io::LongRun& long_run, const io::RunFileReader* resumed,
                        std::uint64_t done);
  /// Throws an `InputError` for a file in the run's own place that holds something else.
  void refuse_replaced(const std::string& path) const;
  /// With the header.
  [[nodiscard]] std::string log_text() const;
  [[nodiscard]] std::string log_line(std::size_t row) const;
  [[nodiscard]] TrajectoryPlan plan() const;

  comm::Communicator ranks_;
  RunSettings* settings_;
  int atoms_;
  std::uint64_t first_step_;
  double first_time_;
  History history_;

  TrajectoryMark checkpoint_mark_;  ///< Where the trajectory goes on from.
  std::uint64_t first_frame_ = 0;   ///< Its step, as the state counts them.
  std::optional<io::GrowingFile> log_;
  std::optional<Trajectory> trajectory_;
};

/// The next multiple of `every` after `done`.
inline std::uint64_t next_multiple(std::uint64_t done, std::uint64_t every) {
  return (done / every + 1) * every;
}

}  // namespace lockstep::md
