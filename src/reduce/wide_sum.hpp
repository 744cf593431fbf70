/// Order-independent sums of terms that have a separate integer exponent, and so can't overflow.
///
/// This is a binned sum. The bit positions are cut into bins of 24 bits, at fixed boundaries. A sum
/// keeps a window of six bins, from the bin of its largest term downwards, each as an integer, with
/// no carries between them. A bin's integer depends only on which terms were added, so the sum is
/// the same in any order. The sum is exact except for bits more than 120 positions below the top of
/// its largest term.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "lockstep/comm/communicator.hpp"
#include "lockstep/exec/portable.hpp"

namespace lockstep::reduce {

/// `mantissa` times 2^`exponent`.
struct Wide {
  double mantissa;
  std::int64_t exponent;

  /// Returns the number divided by 2^`power`, as a double.
  [[nodiscard]] double scaled(std::int64_t power = 0) const;
};

/// A binned sum of up to `kMaxTerms` terms. Zeroed memory is an empty sum.
class WideSum {
 public:
  static constexpr std::uint64_t kMaxTerms = std::uint64_t{1} << 38;
  static constexpr std::int64_t kMaxExponent = std::int64_t{1} << 53;

  /// Adds `mantissa` times 2^`exponent`, where |`exponent`| is at most `kMaxExponent`. An
  /// infinite or NaN `mantissa` makes the sum NaN.
  LOCKSTEP_HD void add(double mantissa, std::int64_t exponent = 0) {
    constexpr std::uint64_t kLeadingBit = std::uint64_t{1} << kFractionBits;
    std::uint64_t bits = 0;
    std::memcpy(&bits, &mantissa, sizeof bits);
    const int biased = static_cast<int>(bits >> kFractionBits) & kSpecialExponent;
    if (biased == kSpecialExponent) {
      raise(kNotFinite);
    } else if (mantissa != 0) {
      const std::uint64_t digits = (bits & (kLeadingBit - 1)) | (biased > 0 ? kLeadingBit : 0);
      const std::int64_t highest = kZeroBit + exponent + (biased > 0 ? biased : 1) - kExponentBias;
      raise(highest / kBinBits);
      add_digits(digits, highest - kFractionBits, mantissa < 0);
    }
  }

  LOCKSTEP_HD void merge(WideSum other) {
    raise(other.top_);
    other.raise(top_);
    LOCKSTEP_UNROLL
    for (int i = 0; i < kBins; ++i) {
      bins_[i] += other.bins_[i];
    }
  }

  /// Returns the sum, rounded once. The mantissa is in [0.5, 1) in magnitude, or 0, or NaN.
  [[nodiscard]] Wide value() const;

  /// Replaces each sum by its total over the ranks. Every rank makes the call, with the same number
  /// of sums.
  static void merge_ranks(const comm::Communicator& ranks, std::span<WideSum> sums);

  /// Converts sums exactly for a run file: each 64-bit word becomes two doubles, its high and its
  /// low half.
  static std::vector<double> to_halves(std::span<const WideSum> sums);
  static std::vector<WideSum> from_halves(std::span<const double> halves);

 private:
  static constexpr int kBins = 6;
  static constexpr int kBinBits = 24;
  static constexpr int kFractionBits = 52;
  static constexpr int kSpecialExponent = 0x7ff;
  static constexpr int kExponentBias = 1023;
  /// The bit position of 2^0, chosen so that all positions are positive.
  static constexpr std::int64_t kZeroBit = kBinBits * kMaxExponent;
  static constexpr std::int64_t kNotFinite = 4 * kMaxExponent;

  /// Moves the window up, so that it begins at bin `top` or higher. Bins that leave the window are
  /// dropped.
  LOCKSTEP_HD void raise(std::int64_t top) {
    for (int moves = 0; top_ + moves < top && moves < kBins; ++moves) {
      LOCKSTEP_UNROLL
      for (int i = kBins - 1; i > 0; --i) {
        bins_[i] = bins_[i - 1];
      }
      bins_[0] = 0;
    }
    top_ = top > top_ ? top : top_;
  }

  LOCKSTEP_HD void add_digits(std::uint64_t digits, std::int64_t lowest, bool is_negative) {
    constexpr std::uint64_t kMask = (std::uint64_t{1} << kBinBits) - 1;
    LOCKSTEP_UNROLL
    for (int i = 0; i < kBins; ++i) {
      const std::int64_t shift = (top_ - i) * kBinBits - lowest;
      if (shift > -kBinBits && shift <= kFractionBits) {
        const auto digit =
            static_cast<std::int64_t>((shift >= 0 ? digits >> shift : digits << -shift) & kMask);
        bins_[i] += is_negative ? -digit : digit;
      }
    }
  }

  std::int64_t top_ = 0;  ///< The number of the highest bin, `bins_[0]`.
  std::array<std::int64_t, kBins> bins_{};
};

}  // namespace lockstep::reduce
