/// The matrix products with the one-hot alignment X, which has a row for each sequence and a column
/// for each feature (a column of the alignment and a state other than the gap). The other factor
/// holds integers, so all sums are exact, and their order does not matter.
#pragma once

#include <cmath>
#include <cstdint>

#include "lockstep/potts/alignment.hpp"
#include "potts/gemm/tiles.hpp"
#include "potts/gemm/waves.hpp"
#include "potts/model/column_range.hpp"

namespace lockstep::potts {

/// The largest magnitude of an operand's integers, give or take rounding. It fits in three signed
/// bytes.
inline constexpr float kMaxQuantized = 127 << 16;

/// Rounds a scaled value to an operand's integer. NaN and infinity give zero, and reach the
/// objective through the penalties instead.
LOCKSTEP_HD std::int32_t quantize(float value) {
  return static_cast<std::int32_t>(std::rint(std::abs(value) < kMaxQuantized + 256 ? value : 0));
}

/// The alignment on the device, column by column, padded with all-gap sequences of zero weight.
struct DeviceAlignment {
  const std::uint8_t* states;
  int padded_depth;
  int length;
  int gap;

  [[nodiscard]] LOCKSTEP_HD const std::uint8_t* column(int i) const {
    return states + std::int64_t{i} * padded_depth;
  }
};

/// A piece of a product: an arc of the ring of the alignment's features, in grains. A grain is a
/// column on the CPU. On the GPU it is a stage of the energies' depth, or a tile of the moments'
/// rows.
struct Piece {
  Range arc{};
  bool is_first = true;
  bool is_last = true;
};

/// The product Z = X J, with a row for each of a panel's features and an element for each of a
/// batch's sequences.
struct Energies {
  float* values;
  std::int64_t* partial;  ///< The exact sums of the earlier pieces, in the same layout.
  std::int64_t stride;
  int features;
};

/// The product G = X' R, with a row for each feature of the alignment and an element for each
/// feature of a panel.
struct Moments {
  std::int64_t* values;
  std::int64_t stride;
  int features;
  bool adds;  ///< Whether the values hold earlier batches' moments.
};

/// The products on the back end of `Launcher`. `cpu_products.hpp` and `gpu_products.cuh` specialise
/// the class, with the same members:
///
///   Operand                      the integer factor, with `store(feature, k, four integers)`
///   count_neighbours(...)        this rank's part of each sequence's number of similar sequences
///   energies(batch, piece, J, Z) adds a piece of the depth of Z = X J; the last one rounds Z
///   moments(batch, piece, R, G)  sets a piece of the rows of G = X' R; the first one also sets the
///                                grain with G's last row, which is R's total
template <class Launcher>
class OneHotProducts;

}  // namespace lockstep::potts
