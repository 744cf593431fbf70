/// A hash of an array's bits and global positions that doesn't depend on how the array is
/// distributed.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lockstep/comm/context.hpp"

namespace lockstep::reduce {

/// A rank's hyperslab of a global array of extents `shape`: `count` elements along each axis, from
/// `start`. Both the block and the array are in row-major order.
struct Block {
  std::vector<std::uint64_t> shape;
  std::vector<std::uint64_t> start;
  std::vector<std::uint64_t> count;

  [[nodiscard]] std::uint64_t size() const;
  /// Returns the flat index in the global array of the block's element number `element`.
  [[nodiscard]] std::uint64_t position(std::uint64_t element) const;
  /// Returns the length of the block's runs of elements that are contiguous in the global array
  /// too.
  [[nodiscard]] std::uint64_t run_length() const;
};

/// An array's checksum: the sum, modulo 2^64, of the Philox hashes of each value's position and
/// bits, keyed by the array's name. A digest detects accidents, and is no defence against forgery.
struct Digest {
  std::uint64_t value = 0;

  /// Returns the digest of an array that the caller holds whole, without communication.
  static Digest of(std::string_view name, std::span<const double> values);

  /// Returns the digest of an array that the ranks' blocks cover exactly once. Every rank makes the
  /// call.
  static Digest of(const comm::Context& context, std::string_view name, const Block& block,
                   std::span<const double> values);

  /// Returns the digest that the same values would have as doubles. Every rank makes the call.
  static Digest of_floats(const comm::Context& context, std::string_view name, const Block& block,
                          std::span<const float> values);

  /// Returns the digest of a distributed array of integers. Every rank makes the call.
  static Digest of_integers(const comm::Context& context, std::string_view name, const Block& block,
                            std::span<const std::int64_t> values);

  /// Combines the digests of different arrays, in any order.
  Digest operator+(Digest other) const { return {value + other.value}; }
  bool operator==(const Digest&) const = default;

  /// Sixteen hexadecimal digits.
  [[nodiscard]] std::string hex() const;
};

}  // namespace lockstep::reduce
