/// The two operands of a tensor-core product, laid out as `tile_product.cuh` streams them.
///
/// The left operand is a matrix of bits. The right operand holds 24-bit integers, each cut into
/// three signed bytes, which are called its slices.
#pragma once

#include <array>
#include <cstdint>

#include "lockstep/exec/portable.hpp"

namespace lockstep::potts::tiles {

/// A block multiplies `kRows` x `kDepth` bits by `kDepth` x `kColumns` integers in each stage.
inline constexpr int kRows = 512;
inline constexpr int kDepth = 128;
inline constexpr int kColumns = 32;
inline constexpr int kSlices = 3;
inline constexpr int kThreads = 256;
/// A thread ends with the sums for this many consecutive rows.
inline constexpr int kThreadRows = 8;

inline constexpr int kBitWords = kRows * kDepth / 32;
inline constexpr int kSliceWords = kSlices * kColumns * kDepth / 4;
/// A split tile needs a 64-bit word for each sum, and a cache line for the count of its parts.
inline constexpr int kSplitWords = kRows * kColumns + 16;

/// A dense left operand may hold any bits. A sparse one has at most one bit in each pair 2k, 2k + 1
/// along a row, which lets the tensor cores skip half of the work.
enum class Sparsity : std::uint8_t { dense, sparse };

/// Returns word `index` of the left operand, whose entries are `bit(row, k)`. A thread has four
/// words for every 64 of depth. Bit s of a byte belongs to the thread's row s, so that one AND
/// makes a register of the instruction's operand, with 2^s standing for 1.
template <Sparsity kSparsity, class Bit>
LOCKSTEP_HD std::uint32_t bit_word(std::int64_t index, std::int64_t stages, const Bit& bit) {
  const int word = static_cast<int>(index % 4);
  const int thread = static_cast<int>(index / 4 % kThreads);
  const int part = thread % 4;
  const std::int64_t step = index / 4 / kThreads;
  const int row = static_cast<int>(step / (2 * stages)) * kRows + thread / 4 * kThreadRows;
  const int k = static_cast<int>(step % (2 * stages)) * 64;
  std::uint32_t bits = 0;
  for (int position = 0; position < 32; ++position) {
    const int s = position % 8;
    bool set = false;
    if (kSparsity == Sparsity::dense) {
      set = bit(row + s, k + (16 * word + 4 * part + position / 8));
    } else if (word < 2) {  // These words say whether a pair has a bit.
      const int pair = 32 * word + 8 * part + position / 8 * 2;
      set = bit(row + s, k + pair) || bit(row + s, k + pair + 1);
    } else {  // These say whether that bit is the pair's second, for two instructions at once.
      set = bit(row + (4 * (word - 2) + position % 2 * 2 + part % 2),
                k + (part / 2 * 32 + (position | 1)));
    }
    bits |= (set ? 1U : 0U) << position;
  }
  return bits;
}

LOCKSTEP_HD std::uint32_t byte_of_each(const std::array<std::uint32_t, 4>& words, int byte) {
#ifdef __CUDA_ARCH__
  const unsigned pick = 0x40 + 0x11 * byte;
  return __byte_perm(__byte_perm(words[0], words[1], pick), __byte_perm(words[2], words[3], pick),
                     0x5410);
#else
  const auto of = [&](int e) { return (words[e] >> 8 * byte & 0xff) << 8 * e; };
  return of(0) | of(1) | of(2) | of(3);
#endif
}

/// The right operand. A row of a stage is one slice of one column, and its 16-byte pieces are
/// shuffled by the column, as the tensor cores' 128-byte swizzle wants them.
struct Slices {
  std::uint32_t* words;
  std::int64_t stages;

  /// Returns the word that holds entries k to k + 3 of a slice, where k is a multiple of 4.
  [[nodiscard]] LOCKSTEP_HD std::uint32_t& word(unsigned column, unsigned k, int slice) const {
    const std::size_t stage = column / kColumns * static_cast<unsigned>(stages) + k / kDepth;
    const unsigned byte = column % kColumns * kDepth + (k % kDepth ^ column % 8 * 16);
    return (words + stage * kSliceWords + byte / 4)[std::ptrdiff_t{slice} * kColumns * kDepth / 4];
  }

  LOCKSTEP_HD void store(int column, int k, const std::array<std::int32_t, 4>& values) const {
    constexpr std::uint32_t kLowSigns = 0x8080;  // Adding and flipping it makes all bytes signed.
    std::array<std::uint32_t, 4> digits{};
    LOCKSTEP_UNROLL
    for (int e = 0; e < 4; ++e) {
      digits[e] = (values[e] + kLowSigns) ^ kLowSigns;
    }
    LOCKSTEP_UNROLL
    for (int slice = 0; slice < kSlices; ++slice) {
      word(column, k, slice) = byte_of_each(digits, slice);
    }
  }
};

}  // namespace lockstep::potts::tiles
