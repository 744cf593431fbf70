/// A run's reports and frames, and their files.
#pragma once

#include <optional>

#include "lockstep/md/run.hpp"
#include "md/trajectory.hpp"

namespace lockstep::md {

/// Steps are counted from the run's start. Every rank makes every call.
class Recorder {
 public:
  /// The settings must outlive it.
  Recorder(comm::Communicator ranks, const RunSettings& settings, const State& start);

  /// Takes up what a run file recorded.
  void restore(const io::RunFileReader& file);

  /// Throws an `InputError` if an output may not be written. It changes no file but for cutting a
  /// resumed trajectory back to the checkpoint.
  void claim_files(std::uint64_t done, const io::Notify& notify);
  /// Whether the run file must be saved before `begin_files`, so that a resumed run knows them as
  /// its own.
  [[nodiscard]] bool has_new_files() const;
  void begin_files();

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
  [[nodiscard]] std::string log_line(std::size_t row) const;
  [[nodiscard]] TrajectoryPlan plan() const;

  comm::Communicator ranks_;
  const RunSettings* settings_;
  int atoms_;
  std::uint64_t first_step_;
  double first_time_;
  History history_;

  /// See `place_of`.
  struct Places {
    std::string log;
    std::string state;
    std::string trajectory;

    bool operator==(const Places&) const = default;
  } places_;

  /// As the run file has them.
  struct Earlier {
    Places places;
    std::string trajectory;  ///< As it was named.
    std::uint64_t trajectory_every = 0;
    TrajectoryMark mark;
  } earlier_;

  std::uint64_t first_frame_ = 0;  ///< Its step, as the state counts them.
  std::optional<io::GrowingFile> log_;
  std::optional<Trajectory> trajectory_;
};

/// The next multiple of `every` after `done`.
inline std::uint64_t next_multiple(std::uint64_t done, std::uint64_t every) {
  return (done / every + 1) * every;
}

}  // namespace lockstep::md
