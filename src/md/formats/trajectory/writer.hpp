/// Appends frames to a trajectory, and cuts it back to a checkpoint.
#pragma once

#include <cstdint>
#include <string>

#include "io/files/growing_file.hpp"
#include "md/formats/trajectory/format.hpp"

namespace lockstep::md {

/// How far a trajectory had been written at a checkpoint.
struct TrajectoryMark {
  std::uint64_t frames = 0;
  std::uint64_t checksum = 0;  ///< The CRC-32 of the last frame.
  /// The last frame's first byte, and the byte after it. A run file of format 1 may lack them, and
  /// its trajectory is then a DCD file, whose frames have one size.
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

/// Throws an `InputError` unless the file holds the frames up to the mark, which must count at
/// least one frame.
void require_frames(const comm::Communicator& ranks, const std::string& path,
                    const TrajectoryLayout& layout, const TrajectoryMark& mark);

/// Tells whether the file begins as `TrajectoryWriter` would begin it.
bool has_own_header(const comm::Communicator& ranks, const std::string& path,
                    const TrajectoryLayout& layout);

/// Every rank makes every call.
class TrajectoryWriter {
 public:
  /// Begins a new file if the mark has no frames. Otherwise the writer cuts the file back to the
  /// mark, which must have passed `require_frames`, and continues from there.
  TrajectoryWriter(const comm::Communicator& ranks, const std::string& path,
                   TrajectoryLayout layout, const TrajectoryMark& mark);

  void add(Frame frame);

  /// Flushes the frames to the disk, and returns the mark of the last frame.
  [[nodiscard]] TrajectoryMark mark() const;

  /// Returns the number of frames that the constructor cut off, judged by the last frame's size.
  [[nodiscard]] std::uint64_t frames_cut() const { return frames_cut_; }

 private:
  const TrajectoryFormat* format_;
  TrajectoryLayout layout_;
  TrajectoryMark mark_;
  std::uint64_t frames_cut_ = 0;
  io::GrowingFile file_;
};

}  // namespace lockstep::md
