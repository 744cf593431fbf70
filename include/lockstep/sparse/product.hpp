/// The masked product C<M> = A'B, over the built-in semirings. For others, see `custom.hpp`.
#pragma once

#include <cstdint>
#include <optional>

#include "lockstep/sparse/matrix.hpp"

namespace lockstep::sparse {

/// How a rank gets at the columns that it doesn't own. No choice here changes a result's bits.
struct Sharing {
  enum class Form : std::uint8_t {
    automatic,   ///< Replicated if the operands fit well.
    replicated,  ///< Each rank takes a whole copy of the operands.
    distributed  ///< Each rank fetches the columns that it needs, a batch at a time.
  };

  Form form = Form::automatic;
  /// A batch holds this many entries of each operand, and at most one column more. 0: half a
  /// rank's share of the operand, but from 2^20 to 2^27.
  std::uint64_t batch_entries = 0;
};

enum class MaskKind : std::uint8_t {
  structural,  ///< Every stored entry counts.
  valued       ///< Stored zeros don't.
};

struct ProductOptions {
  MaskKind mask_kind = MaskKind::structural;
  /// AB instead of A'B.
  bool plain = false;
  Sharing sharing;
};

/// What a product did, over all ranks.
struct Workload {
  bool replicated = true;
  /// Mask entries in each bucket. Which of the last two takes an entry depends on the batches.
  std::uint64_t empty = 0;
  std::uint64_t both_short = 0;
  std::uint64_t merged = 0;
  std::uint64_t looked_up = 0;
  /// The most batches that a rank ran.
  std::uint64_t batches = 0;
  /// The busiest rank's work over the mean. An entry's work is its shorter column's length, plus
  /// a constant.
  double imbalance = 1;
};

struct Product {
  Matrix matrix;
  Workload workload;
};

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

/// C(i, j) is the dot product of A(:, i) and B(:, j), for each entry of the mask whose two columns
/// share a row. Every rank calls it.
///
/// A and B are first cast to `type`, which C has too. By default it is bool for or_and, and
/// otherwise the narrowest that holds both operands' types. Throws an `InputError` for shapes that
/// don't match, and for an integer result that overflows.
Product multiply(const Matrix& a, const Matrix& b, const Matrix& mask,
                 BuiltIn semiring = BuiltIn::plus_times, const ProductOptions& options = {},
                 std::optional<Type> type = {});

}  // namespace lockstep::sparse
