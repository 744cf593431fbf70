/// The masked sparse matrix product (masked SpGEMM) C<M> = A'B over the built-in semirings. For a
/// semiring of your own, see `custom.hpp`.
#pragma once

#include <cstdint>
#include <optional>

#include "lockstep/sparse/matrix.hpp"

namespace lockstep::sparse {

/// How a rank gets the columns that other ranks own. No choice here changes a result's bits.
struct Sharing {
  enum class Form : std::uint8_t {
    automatic,   ///< Replicated if the copies take under a quarter of the free memory.
    replicated,  ///< Each rank takes a whole copy of the operands.
    distributed  ///< Each rank fetches the columns that it needs, a batch at a time.
  };

  Form form = Form::automatic;
  /// A batch holds this many entries of each operand, and at most one column more. 0 stands for
  /// half a rank's share of the operand, clamped to between 2^20 and 2^27.
  std::uint64_t batch_entries = 0;
};

enum class MaskKind : std::uint8_t {
  structural,  ///< The product is computed at every stored entry of the mask.
  valued       ///< The mask's stored zeros are left out.
};

struct ProductOptions {
  MaskKind mask_kind = MaskKind::structural;
  /// Whether to compute AB instead of A'B.
  bool plain = false;
  Sharing sharing;
};

/// Statistics of a product's work, over all ranks.
struct Workload {
  bool replicated = true;  ///< Whether each rank had a whole copy of the operands.
  /// The number of dot products in each bucket: with an empty column, with two short columns, by
  /// merge path, and by lookup in a bitmap. The split between the last two depends on the batches.
  std::uint64_t empty = 0;
  std::uint64_t both_short = 0;
  std::uint64_t merged = 0;
  std::uint64_t looked_up = 0;
  /// The largest number of batches that any rank ran.
  std::uint64_t batches = 0;
  /// The busiest rank's work divided by the mean. The work of a dot product is the length of its
  /// shorter column, plus a constant.
  double imbalance = 1;
};

struct Product {
  Matrix matrix;
  Workload workload;
};

/// The built-in semirings, named as in GraphBLAS: first the addition, then the multiplication.
enum class BuiltIn : std::uint8_t {
  plus_times,
  plus_pair,
  plus_first,
  plus_second,
  min_plus,
  max_plus,
  max_min,
  min_max,
  or_and,
  any_pair
};

/// Computes C<mask> = A'B. For each entry (i, j) of the mask, C(i, j) is the dot product of A(:, i)
/// and B(:, j), and is absent if those columns share no row. Every rank makes the call.
///
/// A and B are first cast to `type`, which C has too. By default the type is bool for or_and, and
/// otherwise the narrowest that holds both operands' types. Throws an `InputError` for shapes that
/// don't match, and for an integer result that overflows.
Product multiply(const Matrix& a, const Matrix& b, const Matrix& mask,
                 BuiltIn semiring = BuiltIn::plus_times, const ProductOptions& options = {},
                 std::optional<Type> type = {});

}  // namespace lockstep::sparse
