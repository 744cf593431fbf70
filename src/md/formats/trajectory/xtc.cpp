/// GROMACS's XTC format: big-endian frames, whose positions are packed as whole picometres. No
/// library for it is packaged apart from GROMACS itself.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "lockstep/error.hpp"
#include "md/formats/trajectory/format.hpp"

namespace lockstep::md {
namespace {

using Triple = std::array<std::int64_t, 3>;

/// Appends bits to a text, highest first.
class BitStream {
 public:
  void put(std::uint64_t value, int bits) {
    for (int bit = bits - 1; bit >= 0; --bit, ++length_) {
      bytes_.resize(length_ / 8 + 1);
      bytes_.back() = static_cast<char>(bytes_.back() | (value >> bit & 1) << (7 - length_ % 8));
    }
  }

  void put_whole(std::int64_t value) { put(static_cast<std::uint64_t>(value), 32); }
  void put_real(double value) { put(std::bit_cast<std::uint32_t>(static_cast<float>(value)), 32); }

  /// Puts three digits of these radices as one number, whose bytes come lowest first.
  void put_digits(const Triple& digits, const Triple& radices, int bits) {
    auto number =
        static_cast<std::uint64_t>((digits[0] * radices[1] + digits[1]) * radices[2] + digits[2]);
    for (; bits > 0; bits -= 8, number >>= 8) {
      put(number, std::min(bits, 8));
    }
  }

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
  std::size_t length_ = 0;
};

constexpr double kUnitsPerNm = 1000;

/// A near atom is stored by its offset from the atom before, as three digits of 8 bits.
constexpr int kNearBits = 24;
constexpr std::int64_t kNearRadix = 256;
constexpr std::size_t kMaxNearAtoms = 8;

Triple offset_digits(const Triple& from, const Triple& to, std::int64_t zero) {
  return {to[0] - from[0] + zero, to[1] - from[1] + zero, to[2] - from[2] + zero};
}

bool is_near(const Triple& from, const Triple& to) {
  return std::ranges::all_of(offset_digits(from, to, kNearRadix / 2),
                             [](std::int64_t digit) { return digit >= 0 && digit < kNearRadix; });
}

/// Each atom that is stored whole leads a run of near ones. In a run, the first two atoms change
/// places, so that both hydrogens of a water are measured from its oxygen.
std::string packed(std::vector<Triple> atoms, const Triple& lowest, const Triple& radices) {
  const auto bits = static_cast<int>(
      std::bit_width(static_cast<std::uint64_t>(radices[0] * radices[1] * radices[2])));
  BitStream stream;
  std::size_t last_run = kMaxNearAtoms + 1;
  for (std::span rest(atoms); !rest.empty(); rest = rest.subspan(last_run + 1)) {
    std::size_t run = 0;
    if (rest.size() > 1 && is_near(rest[1], rest[0])) {
      std::swap(rest[0], rest[1]);
      while (run < kMaxNearAtoms && run + 1 < rest.size() && is_near(rest[run], rest[run + 1])) {
        ++run;
      }
    }
    stream.put_digits(offset_digits(lowest, rest[0], 0), radices, bits);
    stream.put(run != last_run ? 1 : 0, 1);
    stream.put(3 * run + 1, run != last_run ? 5 : 0);  // The 1 keeps the near atoms' radix.
    for (std::size_t k = 0; k < run; ++k) {
      stream.put_digits(offset_digits(rest[k], rest[k + 1], kNearRadix / 2),
                        {kNearRadix, kNearRadix, kNearRadix}, kNearBits);
    }
    last_run = run;
  }
  return stream.bytes();
}

BitStream xtc_opening(const TrajectoryLayout& layout) {
  constexpr int kMagic = 1995;
  BitStream stream;
  stream.put_whole(kMagic);
  stream.put_whole(layout.atoms());
  return stream;
}

std::string xtc_frame(const TrajectoryLayout& layout, const Frame& frame) {
  constexpr int kMaxPlainAtoms = 9;
  constexpr double kMaxCoordinate = 1000;  // In nm, this keeps three digits within 63 bits.
  BitStream head = xtc_opening(layout);
  head.put_whole(static_cast<std::int64_t>(frame.step % (std::uint64_t{1} << 31)));
  head.put_real(frame.time);
  for (int k = 0; k < 9; ++k) {
    head.put_real(frame.box.vectors.at(k / 3).at(k % 3));
  }
  head.put_whole(layout.atoms());
  if (layout.atoms() <= kMaxPlainAtoms) {
    std::ranges::for_each(frame.positions, [&](double x) { head.put_real(x); });
    return head.bytes();
  }
  std::vector<Triple> atoms(layout.atoms());
  for (std::size_t i = 0; i < frame.positions.size(); ++i) {
    if (!(std::abs(frame.positions[i]) < kMaxCoordinate)) {
      throw Error(
          fmt::format("at step {}, an atom is over {} nm from the origin, which is too far "
                      "for an XTC frame",
                      frame.step, kMaxCoordinate));
    }
    atoms[i / 3].at(i % 3) = std::llround(frame.positions[i] * kUnitsPerNm);
  }
  Triple lowest{};
  Triple highest{};
  for (std::size_t c = 0; c < 3; ++c) {
    const auto [low, high] = std::ranges::minmax(atoms, {}, [&](const Triple& x) { return x[c]; });
    lowest[c] = low[c];
    highest[c] = high[c];
  }
  std::string body = packed(atoms, lowest, offset_digits(lowest, highest, 1));
  head.put_real(kUnitsPerNm);
  for (const std::int64_t number : {lowest[0], lowest[1], lowest[2], highest[0], highest[1],
                                    highest[2], std::int64_t{kNearBits}, std::ssize(body)}) {
    head.put_whole(number);
  }
  body.resize((body.size() + 3) / 4 * 4);
  return head.bytes() + body;
}

}  // namespace

const TrajectoryFormat kXtc{
    [](const TrajectoryLayout& /*layout*/, std::uint64_t /*frames*/) { return std::string(); },
    xtc_frame,
    [](const TrajectoryLayout& layout) { return Signature{0, xtc_opening(layout).bytes()}; }};

}  // namespace lockstep::md
