/// The terms of a digest, for an array that passes through in parts.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "lockstep/random/stream.hpp"

namespace lockstep::reduce {

/// Processors disagree on a NaN's sign and payload, so a double is hashed by these bits.
LOCKSTEP_HD std::uint64_t with_canonical_nan(std::uint64_t bits) {
  constexpr std::uint64_t kInfinity = 0x7ff0'0000'0000'0000;
  constexpr std::uint64_t kQuietNan = 0x7ff8'0000'0000'0000;
  return bits << 1 > kInfinity << 1 ? kQuietNan : bits;
}

/// An array's `Digest` is the sum, modulo 2^64, of the terms of parts that cover it exactly once.
class DigestTerms {
 public:
  explicit DigestTerms(std::string_view name);

  /// Returns the term of consecutive values, of which the first is at `position` in the array.
  [[nodiscard]] std::uint64_t of(std::uint64_t position, std::span<const double> values) const;
  [[nodiscard]] std::uint64_t of_integers(std::uint64_t position,
                                          std::span<const std::int64_t> values) const;
  /// Returns the term of one value.
  [[nodiscard]] LOCKSTEP_HD std::uint64_t of_bits(std::uint64_t position,
                                                  std::uint64_t bits) const {
    return random::philox({position, bits}, key_)[0];
  }

 private:
  std::uint64_t key_;
};

}  // namespace lockstep::reduce
