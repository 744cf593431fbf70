/// Draws four random numbers from one Philox block, for loops that spend most of their time on
/// random numbers. Each number has 32 random bits, and both precisions give the same numbers, up to
/// rounding.
#pragma once

#include "lockstep/exec/math.hpp"
#include "lockstep/random/stream.hpp"

namespace lockstep::random {

/// Splits a block into its four 32-bit words, lowest first.
LOCKSTEP_HD std::array<std::uint32_t, 4> four_words(const Block& block) {
  return {static_cast<std::uint32_t>(block[0]), static_cast<std::uint32_t>(block[0] >> 32),
          static_cast<std::uint32_t>(block[1]), static_cast<std::uint32_t>(block[1] >> 32)};
}

/// Returns a uniform variate: the centre of one of 2^32 equal parts of (0, 1). Single precision may
/// round the result up to 1.
template <class Real>
LOCKSTEP_HD Real uniform_of(std::uint32_t word) {
  return std::fma(static_cast<Real>(word), Real{0x1p-32}, Real{0x1p-33});
}

/// Returns an exponential variate with the given mean. The result is at most 22.9 times the mean.
template <class Real>
LOCKSTEP_HD Real exponential_of(std::uint32_t word, Real mean = 1) {
  return mean * std::numbers::ln2_v<Real> * std::abs(math::fast::log2(uniform_of<Real>(word)));
}

/// Two independent standard normal numbers, by the Box-Muller transform. They are within 6.76 of
/// zero, which leaves out a probability of 1e-11.
template <class Real>
LOCKSTEP_HD std::array<Real, 2> normals_of(std::uint32_t radial, std::uint32_t angular) {
  const Real radius = math::fast::sqrt(exponential_of<Real>(radial, 2));
  return box_muller(radius, math::fast::cos_sin_pi<Real>(static_cast<std::int32_t>(angular)));
}

/// Returns four independent standard normal numbers from one block.
template <class Real>
LOCKSTEP_HD std::array<Real, 4> four_normals(const Block& block) {
  const std::array<std::uint32_t, 4> words = four_words(block);
  const std::array<Real, 2> first = normals_of<Real>(words[0], words[1]);
  const std::array<Real, 2> second = normals_of<Real>(words[2], words[3]);
  return {first[0], first[1], second[0], second[1]};
}

}  // namespace lockstep::random
