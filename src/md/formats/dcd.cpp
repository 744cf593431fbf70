/// The header and the frames of a DCD file, which are Fortran records.
#include "md/formats/dcd.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/parallel/raw_file.hpp"
#include "lockstep/error.hpp"
#include "lockstep/io/output.hpp"
#include "md/formats/amber/units.hpp"

namespace lockstep::md {
namespace {

template <class T>
std::string bytes_of(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

/// Makes a Fortran record, which is the body between two copies of its length.
std::string record(const std::string& body) {
  const std::string length =
      bytes_of<std::int32_t>(std::array{static_cast<std::int32_t>(body.size())});
  return length + body + length;
}

std::string header_of(const DcdLayout& layout, std::uint64_t frames) {
  constexpr double kAkmaTime = 0.04888821;  // This is CHARMM's unit of time, in ps.
  constexpr std::int32_t kCharmmVersion = 24;
  // Steps that 32 bits can't count are counted in frames, with a time step to match.
  const bool fits =
      layout.first_step + frames * layout.every <= std::numeric_limits<std::int32_t>::max();
  const std::uint64_t unit = fits ? 1 : layout.every;
  const auto word = [](std::uint64_t value) {
    return static_cast<std::int32_t>(
        std::min<std::uint64_t>(value, std::numeric_limits<std::int32_t>::max()));
  };
  std::array<std::int32_t, 20> control{
      word(frames), word(layout.first_step / unit), word(layout.every / unit),
      word(frames == 0 ? 0 : (layout.first_step + (frames - 1) * layout.every) / unit)};
  control[9] = std::bit_cast<std::int32_t>(
      static_cast<float>(layout.dt * static_cast<double>(unit) / kAkmaTime));
  control[19] = kCharmmVersion;
  return record(fmt::format("CORD{}", bytes_of<std::int32_t>(control))) +
         record(bytes_of<std::int32_t>(std::array{2}) +
                fmt::format("{:80}{:80}", "REMARKS Written by Lockstep", "REMARKS")) +
         record(bytes_of<std::int32_t>(std::array{layout.atoms}));
}

std::uint64_t checksum_of(std::string_view frame) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(frame.data()), frame.size());
}

std::size_t frame_bytes_of(const DcdLayout& layout) {
  return 3 * (layout.atoms + std::size_t{2}) * sizeof(float);
}

std::uint64_t end_of(const DcdLayout& layout, std::uint64_t frames) {
  return header_of(layout, frames).size() + frames * frame_bytes_of(layout);
}

/// Creates the file if the trajectory is new, and returns the path.
const std::string& prepare(const comm::Communicator& ranks, const DcdLayout& layout,
                           const DcdMark& mark) {
  if (mark.frames == 0) {
    io::write_text(ranks, layout.path, [&] { return header_of(layout, 0); });
  }
  return layout.path;
}

}  // namespace

void require_frames(const comm::Communicator& ranks, const DcdLayout& layout, const DcdMark& mark) {
  if (!io::exists(ranks, layout.path)) {
    throw InputError(
        fmt::format("{}: is missing, and held the run's {} frames; put it back, or name a new "
                    "--trajectory for the frames to come",
                    layout.path, mark.frames));
  }
  const io::GrowingFile file(ranks, layout.path);
  const std::size_t frame_bytes = frame_bytes_of(layout);
  const std::uint64_t end = end_of(layout, mark.frames);
  if (file.size() < end ||
      checksum_of(file.read(end - frame_bytes, frame_bytes)) != mark.checksum) {
    throw InputError(
        fmt::format("{}: doesn't hold the {} frames that the run file records; put that trajectory "
                    "back, or name a new --trajectory for the frames to come",
                    layout.path, mark.frames));
  }
}

bool has_own_header(const comm::Communicator& ranks, const DcdLayout& layout) {
  // The first record counts frames and steps. The title and the atoms follow.
  constexpr std::size_t kFirstRecord = 92;
  const std::string header = header_of(layout, 0);
  return io::GrowingFile(ranks, layout.path).read(kFirstRecord, header.size() - kFirstRecord) ==
         header.substr(kFirstRecord);
}

DcdWriter::DcdWriter(const comm::Communicator& ranks, const DcdLayout& layout, const DcdMark& mark)
    : layout_(layout), mark_(mark), file_(ranks, prepare(ranks, layout, mark)) {
  if (mark.frames > 0) {
    const std::uint64_t end = end_of(layout, mark.frames);
    frames_cut_ = (file_.size() - end) / frame_bytes_of(layout);
    file_.overwrite(0, header_of(layout, mark.frames));
    file_.cut(end);
  }
}

void DcdWriter::add(std::span<const double> positions) {
  std::string frame;
  std::vector<float> axis(layout_.atoms);
  for (std::size_t c = 0; c < 3; ++c) {
    for (std::size_t atom = 0; atom < axis.size(); ++atom) {
      axis[atom] = static_cast<float>(positions[3 * atom + c] / kAngstrom);
    }
    frame += record(bytes_of<float>(axis));
  }
  file_.append(frame);
  mark_ = {mark_.frames + 1, checksum_of(frame)};
  file_.overwrite(0, header_of(layout_, mark_.frames));
}

DcdMark DcdWriter::mark() const {
  file_.sync();
  return mark_;
}

}  // namespace lockstep::md
