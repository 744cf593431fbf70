#include "md/trajectory.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <vector>

#include "io/files/raw_file.hpp"
#include "lockstep/error.hpp"
#include "lockstep/io/output.hpp"
#include "md/amber_units.hpp"

namespace lockstep::md {
namespace {

template <class T>
std::string bytes_of(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

/// Fortran's: between two copies of its length.
std::string record(const std::string& body) {
  const std::string length =
      bytes_of<std::int32_t>(std::array{static_cast<std::int32_t>(body.size())});
  return length + body + length;
}

std::string header_of(const TrajectoryPlan& plan, std::uint64_t frames) {
  constexpr double kAkmaTime = 0.04888821;  // ps
  constexpr std::int32_t kCharmmVersion = 24;
  // Steps that 32 bits can't count are counted in frames, with a time step to match.
  const bool fits =
      plan.first_step + frames * plan.every <= std::numeric_limits<std::int32_t>::max();
  const std::uint64_t unit = fits ? 1 : plan.every;
  const auto word = [](std::uint64_t value) {
    return static_cast<std::int32_t>(
        std::min<std::uint64_t>(value, std::numeric_limits<std::int32_t>::max()));
  };
  std::array<std::int32_t, 20> control{
      word(frames), word(plan.first_step / unit), word(plan.every / unit),
      word(frames == 0 ? 0 : (plan.first_step + (frames - 1) * plan.every) / unit)};
  control[9] = std::bit_cast<std::int32_t>(
      static_cast<float>(plan.dt * static_cast<double>(unit) / kAkmaTime));
  control[19] = kCharmmVersion;
  return record(fmt::format("CORD{}", bytes_of<std::int32_t>(control))) +
         record(bytes_of<std::int32_t>(std::array{2}) +
                fmt::format("{:80}{:80}", "REMARKS Written by Lockstep", "REMARKS")) +
         record(bytes_of<std::int32_t>(std::array{plan.atoms}));
}

std::uint64_t checksum_of(std::string_view frame) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(frame.data()), frame.size());
}

std::size_t frame_bytes_of(const TrajectoryPlan& plan) {
  return 3 * (plan.atoms + std::size_t{2}) * sizeof(float);
}

std::uint64_t end_of(const TrajectoryPlan& plan, std::uint64_t frames) {
  return header_of(plan, frames).size() + frames * frame_bytes_of(plan);
}

/// Returns the path.
const std::string& prepare(const comm::Communicator& ranks, const TrajectoryPlan& plan,
                           const TrajectoryMark& mark) {
  if (mark.frames == 0) {
    io::write_text(ranks, plan.path, [&] { return header_of(plan, 0); });
  }
  return plan.path;
}

}  // namespace

void require_frames(const comm::Communicator& ranks, const TrajectoryPlan& plan,
                    const TrajectoryMark& mark) {
  if (!io::exists(ranks, plan.path)) {
    throw InputError(
        fmt::format("{}: is missing, and held the run's {} frames; put it back, or name a new "
                    "--trajectory for the frames to come",
                    plan.path, mark.frames));
  }
  const io::GrowingFile file(ranks, plan.path);
  const std::size_t frame_bytes = frame_bytes_of(plan);
  const std::uint64_t end = end_of(plan, mark.frames);
  if (file.size() < end ||
      checksum_of(file.read(end - frame_bytes, frame_bytes)) != mark.checksum) {
    throw InputError(
        fmt::format("{}: doesn't hold the {} frames that the run file records; put that trajectory "
                    "back, or name a new --trajectory for the frames to come",
                    plan.path, mark.frames));
  }
}

bool has_our_header(const comm::Communicator& ranks, const TrajectoryPlan& plan) {
  // The first record counts frames and steps. The title and the atoms follow.
  constexpr std::size_t kFirstRecord = 92;
  const std::string header = header_of(plan, 0);
  return io::GrowingFile(ranks, plan.path).read(kFirstRecord, header.size() - kFirstRecord) ==
         header.substr(kFirstRecord);
}

Trajectory::Trajectory(const comm::Communicator& ranks, const TrajectoryPlan& plan,
                       const TrajectoryMark& mark)
    : plan_(plan), mark_(mark), file_(ranks, prepare(ranks, plan, mark)) {
  if (mark.frames > 0) {
    const std::uint64_t end = end_of(plan, mark.frames);
    frames_cut_ = (file_.size() - end) / frame_bytes_of(plan);
    file_.overwrite(0, header_of(plan, mark.frames));
    file_.cut(end);
  }
}

void Trajectory::add(std::span<const double> positions) {
  std::string frame;
  std::vector<float> axis(plan_.atoms);
  for (std::size_t c = 0; c < 3; ++c) {
    for (std::size_t atom = 0; atom < axis.size(); ++atom) {
      axis[atom] = static_cast<float>(positions[3 * atom + c] / kAngstrom);
    }
    frame += record(bytes_of<float>(axis));
  }
  file_.append(frame);
  mark_ = {mark_.frames + 1, checksum_of(frame)};
  file_.overwrite(0, header_of(plan_, mark_.frames));
}

TrajectoryMark Trajectory::mark() const {
  file_.sync();
  return mark_;
}

}  // namespace lockstep::md
