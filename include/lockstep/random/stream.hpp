/// Counter-based random numbers: Philox4x32-10 (Salmon, Moraes, Dror and Shaw, SC11).
///
/// A number is a function of seed, purpose, global index, step and draw. Each rank computes its
/// own part of one global stream, and there is no state to checkpoint.
#pragma once

#include <Random123/philox.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <string_view>

#include "lockstep/exec/math.hpp"

namespace lockstep::random {

/// The position of a random number in a `Stream`.
struct Counter {
  std::uint64_t index = 0;  ///< A global position, such as a link.
  std::uint64_t step = 0;   ///< The simulation's step, which must be below `kSteps`.
  /// Distinguishes several draws at one index and step.
  std::uint16_t draw = 0;
};

inline constexpr std::uint64_t kSteps = std::uint64_t{1} << 48;

/// 128 bits, with the low word first.
using Block = std::array<std::uint64_t, 2>;

/// The Philox4x32-10 bijection of a 128-bit counter under a 64-bit key.
LOCKSTEP_HD Block philox(const Block& counter, std::uint64_t key) {
  const auto low = [](std::uint64_t word) { return static_cast<std::uint32_t>(word); };
  philox4x32_ctr_t out{
      {low(counter[0]), low(counter[0] >> 32), low(counter[1]), low(counter[1] >> 32)}};
  constexpr int kRounds = 10;
#ifdef __CUDA_ARCH__
  // These are Random123's rounds, written out. In Random123's own loop, nvcc spends an extra
  // addition on each 64-bit product.
  LOCKSTEP_UNROLL
  for (std::uint32_t round = 0; round < kRounds; ++round) {
    out = {{__umulhi(PHILOX_M4x32_1, out.v[2]) ^ out.v[1] ^ (low(key) + round * PHILOX_W32_0),
            PHILOX_M4x32_1 * out.v[2],
            __umulhi(PHILOX_M4x32_0, out.v[0]) ^ out.v[3] ^ (low(key >> 32) + round * PHILOX_W32_1),
            PHILOX_M4x32_0 * out.v[0]}};
  }
#else
  out = philox4x32_R(kRounds, out, {{low(key), low(key >> 32)}});
#endif
  return {out.v[0] | std::uint64_t{out.v[1]} << 32, out.v[2] | std::uint64_t{out.v[3]} << 32};
}

/// Hashes a seed and a purpose into a key, by chaining Philox over the purpose's characters.
inline std::uint64_t make_key(std::uint64_t seed, std::string_view purpose) {
  std::uint64_t key = philox({seed, purpose.size()}, 0)[0];
  for (const char letter : purpose) {
    key = philox({seed, static_cast<unsigned char>(letter)}, key)[0];
  }
  return key;
}

/// The last step of the Box-Muller transform: two standard normal numbers, from a Rayleigh-
/// distributed radius and a uniform point on the unit circle.
template <class Real>
LOCKSTEP_HD std::array<Real, 2> box_muller(Real radius, const std::array<Real, 2>& direction) {
  return {radius * direction[0], radius * direction[1]};
}

/// A stateless stream of random numbers, in which any thread can draw the number at any `Counter`.
class Stream {
 public:
  /// Streams with different purposes, such as "gauge.momenta", are independent.
  Stream(std::uint64_t seed, std::string_view purpose) : key_(make_key(seed, purpose)) {}

  /// Returns 128 random bits.
  [[nodiscard]] LOCKSTEP_HD Block bits(const Counter& at) const {
    return philox({at.index, at.step << 16 | at.draw}, key_);
  }

  /// Two uniform numbers, at the centres of 2^52 equal parts of (0, 1).
  [[nodiscard]] LOCKSTEP_HD std::array<double, 2> uniforms(const Counter& at) const {
    const Block block = bits(at);
    const auto unit = [](std::uint64_t word) {
      return static_cast<double>(word >> 11 | 1) * 0x1p-53;
    };
    return {unit(block[0]), unit(block[1])};
  }

  /// Two independent standard normal numbers, by the Box-Muller transform.
  [[nodiscard]] LOCKSTEP_HD std::array<double, 2> normals(const Counter& at) const {
    const std::array<double, 2> u = uniforms(at);
    return box_muller(std::sqrt(-2 * math::log(u[0])), math::cos_sin_pi(2 * u[1]));
  }

 private:
  std::uint64_t key_;
};

}  // namespace lockstep::random
