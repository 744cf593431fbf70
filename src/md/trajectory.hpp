/// A DCD trajectory in CHARMM's form, in the machine's byte order: floats in Angstrom, and no box.
#pragma once

#include <span>

#include "io/files/growing_file.hpp"

namespace lockstep::md {

struct TrajectoryPlan {
  std::string path;
  int atoms;
  double dt;
  std::uint64_t first_step;  ///< Of the first frame.
  std::uint64_t every;
};

/// What a checkpoint keeps of a trajectory.
struct TrajectoryMark {
  std::uint64_t frames = 0;
  std::uint64_t checksum = 0;  ///< Of the last frame.
};

/// Throws an `InputError` unless the file holds the frames of the mark, of which there are some.
void require_frames(const comm::Communicator& ranks, const TrajectoryPlan& plan,
                    const TrajectoryMark& mark);

/// Whether the file starts as one of ours does for so many atoms.
bool has_our_header(const comm::Communicator& ranks, const TrajectoryPlan& plan);

/// Every rank makes every call.
class Trajectory {
 public:
  /// With no frames in the mark, begins a new file. Otherwise it goes on from the mark, which must
  /// have passed `require_frames`, and cuts off the frames after it.
  Trajectory(const comm::Communicator& ranks, const TrajectoryPlan& plan,
             const TrajectoryMark& mark);

  void add(std::span<const double> positions);
  /// Once all frames are on the disk.
  [[nodiscard]] TrajectoryMark mark() const;

  /// Those that the file held past the mark that it was opened at.
  [[nodiscard]] std::uint64_t frames_cut() const { return frames_cut_; }

 private:
  TrajectoryPlan plan_;
  TrajectoryMark mark_;
  std::uint64_t frames_cut_ = 0;
  io::GrowingFile file_;
};

}  // namespace lockstep::md
