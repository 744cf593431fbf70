/// Writes DCD trajectories in CHARMM's form and the machine's byte order. A frame holds floats in
/// Angstrom, and no box.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "io/files/growing_file.hpp"

namespace lockstep::md {

/// The path of a DCD file and the facts that its header states.
struct DcdLayout {
  std::string path;
  int atoms;
  double dt;
  std::uint64_t first_step;  ///< The step of the first frame.
  /// The steps between frames.
  std::uint64_t every;
};

/// How far a trajectory had been written at a checkpoint.
struct DcdMark {
  std::uint64_t frames = 0;
  std::uint64_t checksum = 0;  ///< The CRC-32 of the last frame.
};

/// Throws an `InputError` unless the file holds the frames up to the mark, which must count at
/// least one frame.
void require_frames(const comm::Communicator& ranks, const DcdLayout& layout, const DcdMark& mark);

/// Tells whether the file has the title and the atom count that `DcdWriter` would write.
bool has_own_header(const comm::Communicator& ranks, const DcdLayout& layout);

/// Appends frames to a DCD file. Every rank makes every call.
class DcdWriter {
 public:
  /// Begins a new file if the mark has no frames. Otherwise the writer cuts the file back to the
  /// mark, which must have passed `require_frames`, and continues from there.
  DcdWriter(const comm::Communicator& ranks, const DcdLayout& layout, const DcdMark& mark);

  void add(std::span<const double> positions);
  /// Flushes the frames to the disk, and returns the mark of the last frame.
  [[nodiscard]] DcdMark mark() const;

  /// Returns the number of frames that the constructor cut off.
  [[nodiscard]] std::uint64_t frames_cut() const { return frames_cut_; }

 private:
  DcdLayout layout_;
  DcdMark mark_;
  std::uint64_t frames_cut_ = 0;
  io::GrowingFile file_;
};

}  // namespace lockstep::md
