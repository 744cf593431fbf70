/// A hash of values' bits and global positions that doesn't depend on who holds them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lockstep/comm/context.hpp"

namespace lockstep::reduce {

/// A rank's box of a global array. Both are listed with the last index fastest.
struct Block {
  std::vector<std::uint64_t> shape;
  std::vector<std::uint64_t> start;
  std::vector<std::uint64_t> count;

  [[nodiscard]] std::uint64_t size() const;
  /// Where an element of the block lies in the global array.
  [[nodiscard]] std::uint64_t position(std::uint64_t element) const;
  /// How many elements at a time follow each other in the global array too.
  [[nodiscard]] std::uint64_t run_length() const;
};

/// The sum, modulo 2^64, of Philox of each value's position and bits, keyed by the array's name.
/// It finds accidents, and is no defence against forgery.
struct Digest {
  std::uint64_t value = 0;

  /// Of an array that the caller holds whole.
  static Digest of(std::string_view name, std::span<const double> values);

  /// Of an array that the ranks' blocks cover once. Every rank calls it.
  static Digest of(const comm::Context& context, std::string_view name, const Block& block,
                   std::span<const double> values);

  /// Equal to that of the same values as doubles.
  static Digest of_floats(const comm::Context& context, std::string_view name, const Block& block,
                          std::span<const float> values);

  static Digest of_integers(const comm::Context& context, std::string_view name, const Block& block,
                            std::span<const std::int64_t> values);

  /// Of both sets of arrays.
  Digest operator+(Digest other) const { return {value + other.value}; }
  bool operator==(const Digest&) const = default;

  /// Sixteen hexadecimal digits.
  [[nodiscard]] std::string hex() const;
};

}  // namespace lockstep::reduce
