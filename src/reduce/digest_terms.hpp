/// The terms of a digest, for an array that passes through in parts.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace lockstep::reduce {

/// An array's `Digest` is the sum, modulo 2^64, of the terms of parts that cover it exactly once.
class DigestTerms {
 public:
  explicit DigestTerms(std::string_view name);

  /// Returns the term of consecutive values, of which the first is at `position` in the array.
  [[nodiscard]] std::uint64_t of(std::uint64_t position, std::span<const double> values) const;
  [[nodiscard]] std::uint64_t of_integers(std::uint64_t position,
                                          std::span<const std::int64_t> values) const;

 private:
  std::uint64_t key_;
};

}  // namespace lockstep::reduce
