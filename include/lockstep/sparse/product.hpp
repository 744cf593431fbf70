/// GraphBLAS's product of two sparse matrices (SpGEMM) over the built-in semirings. For a semiring
/// of your own, see `custom.hpp`.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "lockstep/io/observer.hpp"
#include "lockstep/sparse/elementwise.hpp"
#include "lockstep/sparse/matrix.hpp"

namespace lockstep::sparse {

/// How a rank gets the columns that other ranks own. No choice here changes a result's bits.
struct Sharing {
  enum class Form : std::uint8_t {
    automatic,   ///< Distributed, unless there is one rank and no `partition` is asked for.
    replicated,  ///< Each rank takes a whole copy of the operands.
    distributed  ///< Each rank gets only some of the columns, a batch at a time.
  };

  /// How the distributed form divides the mask.
  enum class Partition : std::uint8_t {
    automatic,  ///< Whichever of the two is expected to move fewer bytes.
    grid,       ///< A 2-D grid of ranks, each of which gets a stripe of A and a stripe of B.
    ranges      ///< Ranges of columns. Each rank fetches just the columns that it needs.
  };

  Form form = Form::automatic;
  /// A batch holds about this many entries of an operand. 0 leaves the choice to the library.
  std::uint64_t batch_entries = 0;
  Partition partition = Partition::automatic;
};

/// Told how far a long step has come, on every rank. It may be null. See `io::Observer::progress`.
using ShowProgress = std::function<void(const io::Progress&)>;

enum class MaskKind : std::uint8_t {
  structural,  ///< The product is computed at every stored entry of the mask.
  valued       ///< The mask's stored zeros are left out.
};

/// How a product is computed. No choice here changes a result's bits.
enum class Method : std::uint8_t {
  automatic,  ///< Whichever of the two is expected to cost less.
  dot,        ///< One dot product for each entry that the result may have.
  gustavson   ///< Each column of the result as a sum of columns of the left operand.
};

struct ProductOptions {
  MaskKind mask_kind = MaskKind::structural;
  /// Whether to compute AB instead of A'B.
  bool plain = false;
  Sharing sharing;
  ShowProgress progress;     ///< Counts the batches.
  bool transpose_b = false;  ///< Whether B' takes the place of B.
  /// Whether the mask selects the places where it has no entry, instead of those where it has one.
  bool complement = false;
  Method method = Method::automatic;

  /// The matrix C that the product is written into. It doesn't change: the result is a new matrix,
  /// which keeps C's entries in the places that the mask doesn't select.
  std::optional<Matrix> into;
  /// In the selected places, the result is `ewise_add(C, product, accumulate)`. Without an
  /// operator, it is the product alone.
  std::optional<Operator> accumulate;
  bool replace = false;  ///< Whether to drop C's entries in the places that aren't selected.
};

/// Statistics of a product's work, over all ranks.
struct Workload {
  bool replicated = true;  ///< Whether each rank had a whole copy of the operands.
  /// The shape of the grid of ranks, or zeros if the product used none.
  std::uint64_t grid_rows = 0;
  std::uint64_t grid_columns = 0;
  /// The number of dot products in each bucket: with an empty column, with two short columns, by
  /// merge path, and by lookup in a bitmap. The split between the last two depends on the batches.
  std::uint64_t empty = 0;
  std::uint64_t both_short = 0;
  std::uint64_t merged = 0;
  std::uint64_t looked_up = 0;
  /// The largest number of batches that any rank ran.
  std::uint64_t batches = 0;
  /// The busiest rank's work divided by the mean. The work of a dot product is the length of its
  /// shorter column, plus a constant. That of Gustavson's method is its number of terms.
  double imbalance = 1;
  /// The dot products with a full or bitmap operand, which are in no bucket.
  std::uint64_t dense = 0;
  Method method = Method::dot;
  std::uint64_t mask_entries = 0;  ///< The entries of the mask that counted.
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
/// and B(:, j), and is absent if those columns share no row. Its terms are added one after another,
/// by ascending row. Every rank makes the call.
///
/// A and B are first cast to `type`, which C has too. By default the type is bool for or_and, and
/// otherwise the narrowest that holds both operands' types. Throws an `InputError` for shapes that
/// don't match, and for an integer result that overflows.
Product multiply(const Matrix& a, const Matrix& b, const Matrix& mask,
                 BuiltIn semiring = BuiltIn::plus_times, const ProductOptions& options = {},
                 std::optional<Type> type = {});

/// Computes all of A'B. A result that is too large for the memory is refused, with its size, before
/// its values are computed.
Product multiply(const Matrix& a, const Matrix& b, BuiltIn semiring = BuiltIn::plus_times,
                 const ProductOptions& options = {}, std::optional<Type> type = {});

}  // namespace lockstep::sparse
