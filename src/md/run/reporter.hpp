/// Records a run's energy reports and trajectory frames, and keeps their files in step with the
/// checkpoints.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "lockstep/md/run.hpp"
#include "md/formats/dcd.hpp"

namespace lockstep::md {

/// The names of the history's datasets in a run file.
inline constexpr std::array kHistoryColumns{
    std::pair{"step", &History::step}, std::pair{"time", &History::time},
    std::pair{"potential", &History::potential}, std::pair{"kinetic", &History::kinetic},
    std::pair{"temperature", &History::temperature}};

/// The limit on reports. Every rank holds the whole history, at 40 bytes a report.
inline constexpr std::uint64_t kMaxReports = 10'000'000;

/// Writes the energy log and the trajectory. `done` counts steps from the run's start. Every rank
/// makes every call.
class Reporter {
 public:
  /// The settings must outlive the reporter.
  Reporter(comm::Communicator ranks, RunSettings& settings, const State& start);

  /// Reads the history and the trajectory's position from a checkpoint.
  void restore(const io::RunFileReader& file);

  /// Claims the log and the trajectory, and stores their paths in the settings. The call changes no
  /// file, and throws an `InputError` if a file may not be written.
  void claim_files(io::LongRun& long_run, const io::RunFileReader* resumed, std::uint64_t done);
  /// Opens the log and the trajectory, with their contents as they were at the checkpoint.
  void begin_files(const io::Log& log);
  /// Writes the last positions to a trajectory that has no frame. Call this after the last
  /// checkpoint, so that a run which is later extended doesn't keep that frame.
  void end_files(const State& last);

  /// Returns the next step after `done` at which a report or a frame is due.
  [[nodiscard]] std::uint64_t next_after(std::uint64_t done) const;
  /// Records the report and the frame that are due at this step, if any.
  void record(std::uint64_t done, Dynamics& dynamics);

  /// Stores the history and the trajectory's position in a checkpoint.
  void write(io::RunFileWriter& file) const;

  [[nodiscard]] const History& history() const { return history_; }
  [[nodiscard]] std::uint64_t frames() const {
    return trajectory_ ? trajectory_->mark().frames : 0;
  }
  /// Returns the time in ps, which has the same bits wherever the run was resumed.
  [[nodiscard]] double time_at(std::uint64_t done) const;

 private:
  void claim_log(io::LongRun& long_run, const io::RunFileReader* resumed);
  void claim_trajectory(io::LongRun& long_run, const io::RunFileReader* resumed,
                        std::uint64_t done);
  /// Throws an `InputError` for a foreign file at the path of one of the run's outputs, unless
  /// overwriting is allowed.
  void refuse_replaced(const std::string& path) const;
  /// Returns the whole log, with its header line.
  [[nodiscard]] std::string log_text() const;
  [[nodiscard]] std::string log_line(std::size_t row) const;
  [[nodiscard]] DcdLayout layout() const;

  comm::Communicator ranks_;
  RunSettings* settings_;
  int atoms_;
  std::uint64_t first_step_;
  double first_time_;
  History history_;

  DcdMark checkpoint_mark_;  ///< The point from which the trajectory continues.
  /// The step of the trajectory's first frame, as the state counts steps.
  std::uint64_t first_frame_ = 0;
  std::optional<io::GrowingFile> log_;
  std::optional<DcdWriter> trajectory_;
};

/// Returns the first multiple of `every` after `done`.
inline std::uint64_t next_multiple(std::uint64_t done, std::uint64_t every) {
  return (done / every + 1) * every;
}

}  // namespace lockstep::md
