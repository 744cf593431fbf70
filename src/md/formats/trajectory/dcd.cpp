/// CHARMM's DCD format: Fortran records in the machine's byte order, with floats in Angstrom.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>
#include <span>
#include <string>
#include <vector>

#include "md/formats/amber/units.hpp"
#include "md/formats/trajectory/format.hpp"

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

std::string dcd_header(const TrajectoryLayout& layout, std::uint64_t frames) {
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
  control[10] = layout.has_box ? 1 : 0;
  control[19] = kCharmmVersion;
  return record(fmt::format("CORD{}", bytes_of<std::int32_t>(control))) +
         record(bytes_of<std::int32_t>(std::array{2}) +
                fmt::format("{:80}{:80}", "REMARKS Written by Lockstep", "REMARKS")) +
         record(bytes_of<std::int32_t>(std::array{layout.atoms()}));
}

std::string dcd_frame(const TrajectoryLayout& layout, const Frame& frame) {
  std::string bytes;
  if (layout.has_box) {
    // As NAMD and OpenMM do, the record holds the cosines of gamma, beta and alpha among the
    // lengths.
    const UnitCell cell = unit_cell_of(frame.box);
    const auto length = [&](int k) { return cell.lengths.at(k) / kAngstrom; };
    const auto cosine = [&](int k) {
      return std::sin((90 - cell.angles.at(k)) * std::numbers::pi / 180);
    };
    bytes = record(bytes_of<double>(
        std::array{length(0), cosine(2), length(1), cosine(1), cosine(0), length(2)}));
  }
  std::vector<float> axis(layout.atoms());
  for (std::size_t c = 0; c < 3; ++c) {
    for (std::size_t atom = 0; atom < axis.size(); ++atom) {
      axis[atom] = static_cast<float>(frame.positions[3 * atom + c] / kAngstrom);
    }
    bytes += record(bytes_of<float>(axis));
  }
  return bytes;
}

/// The first record counts frames and steps. The title and the atoms follow.
Signature dcd_signature(const TrajectoryLayout& layout) {
  constexpr std::size_t kFirstRecord = 92;
  return {kFirstRecord, dcd_header(layout, 0).substr(kFirstRecord)};
}

}  // namespace

const TrajectoryFormat kDcd{dcd_header, dcd_frame, dcd_signature};

}  // namespace lockstep::md
