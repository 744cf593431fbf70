/// The formats of trajectories. A file is a header of fixed length, followed by its frames.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "lockstep/md/box.hpp"

namespace lockstep::md {

/// The facts that hold for a whole trajectory.
struct TrajectoryLayout {
  /// The names of the atoms that are written, in the form of `System::names`.
  std::vector<std::string> names;
  bool has_box;
  double dt;
  std::uint64_t first_step;  ///< The step of the first frame.
  /// The steps between frames.
  std::uint64_t every;

  [[nodiscard]] int atoms() const { return static_cast<int>(names.size()); }
};

struct Frame {
  std::vector<double> positions;
  Box box;
  std::uint64_t index = 0;  ///< The count of earlier frames in the file.
  std::uint64_t step = 0;
  double time = 0;
};

/// Bytes that stand at one place in every file with a given format and count of atoms.
struct Signature {
  std::uint64_t offset;
  std::string bytes;
};

/// How one format turns a layout and its frames into bytes.
struct TrajectoryFormat {
  std::string (*header)(const TrajectoryLayout& layout, std::uint64_t frames);
  std::string (*frame)(const TrajectoryLayout& layout, const Frame& frame);
  Signature (*signature)(const TrajectoryLayout& layout);
};

extern const TrajectoryFormat kDcd;
extern const TrajectoryFormat kXtc;
extern const TrajectoryFormat kAmberNetcdf;
extern const TrajectoryFormat kPdbModels;

/// Returns the format that a file's extension names, and DCD if it names none. Throws an
/// `InputError` for the extension of a format that isn't written.
const TrajectoryFormat& format_for(const std::string& path);

}  // namespace lockstep::md
