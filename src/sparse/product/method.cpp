/// The cost models of the two methods, and the checks of their memory. A unit of cost is the lookup
/// of one row. The methods give the same bits, so the models decide only the time.
#include "sparse/product/method.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "lockstep/error.hpp"
#include "lockstep/exec/launch.hpp"
#include "sparse/product/gustavson/gustavson.hpp"

namespace lockstep::sparse {
namespace {

/// The sizes of a product. A dimension counts only as far as there are entries to fill it.
struct ProductSize {
  double a_entries;
  double b_entries;
  double rows;
  double columns;
  double dots;
  bool has_pattern;  ///< Whether a mask gives the pattern of C.

  ProductSize(const Matrix& a, const Matrix& b, const Matrix* mask, const ProductOptions& options)
      : a_entries(static_cast<double>(a.entry_count())),
        b_entries(static_cast<double>(b.entry_count())),
        rows(std::min(static_cast<double>(options.plain ? a.shape().rows : a.shape().columns),
                      a_entries)),
        columns(std::min(static_cast<double>(b.shape().columns), b_entries)),
        dots(mask != nullptr && !options.complement ? static_cast<double>(mask->entry_count())
                                                    : rows * columns),
        has_pattern(mask != nullptr && !options.complement) {}

  [[nodiscard]] double dot_cost() const {
    return dots * (kWorkPerDot + std::min(a_entries / rows, b_entries / columns));
  }

  /// Each term is visited by the numeric pass, and without a pattern twice by the symbolic pass.
  /// Each tile of a column of C visits all the entries of that column of B.
  [[nodiscard]] double gustavson_cost(double terms) const {
    const double tiles = std::min(terms / columns, rows) / detail::kTileEntries;
    return (has_pattern ? terms + dots : 3 * terms) + b_entries * (kWorkPerDot + tiles);
  }

  /// Whether the mask is so small that the dot products cost less than counting the terms would.
  [[nodiscard]] bool has_small_mask() const {
    return has_pattern && dots <= 2 * (a_entries + b_entries);
  }
};

/// The memory for a dot product's column, result and flag, and for their compacted copy.
Index bytes_per_dot(Shape shape, Type type) {
  return index_width(shape.rows) + 2 * index_width(shape.columns) + 2 * value_width(type) + 1;
}

void require_room_for_dots(const Matrix& mask, Type type) {
  const Index local = mask.data().local.size();
  const Index slab = std::min(local, dots_per_slab(mask.context().device()));
  mask.context().require_memory(
      {.device = static_cast<double>(local * bytes_per_dot(mask.shape(), type) +
                                     slab * kScratchBytesPerDot)},
      fmt::format("a product with a mask of {} entries", mask.entry_count()));
}

/// Whether every rank could hold twice its share of the dot products.
bool has_room_for_dots(const comm::Context& context, double dots, Index bytes) {
  const double own = 2 * dots / context.ranks().size();
  return own <= exec::kMaxArraySize &&
         !context.ranks().any(context.memory_share({.device = own * static_cast<double>(bytes)}) >
                              1);
}

Method method_asked_for(const ProductOptions& options) {
  const Sharing& sharing = options.sharing;
  const bool is_for_dots =
      sharing.partition == Sharing::Partition::grid || sharing.batch_entries > 0;
  if (is_for_dots && options.method == Method::gustavson) {
    throw InputError(
        "--partition grid and --batch have no effect with --method gustavson, which gives each "
        "rank one range of columns");
  }
  return is_for_dots ? Method::dot : options.method;
}

/// The left operand as each method needs it. It is transposed at most once.
class LeftOperand {
 public:
  LeftOperand(Matrix a, bool plain) : given_(std::move(a)), plain_(plain) {}

  const Matrix& for_dots() { return plain_ ? transposed() : given_; }
  const Matrix& for_gustavson() { return plain_ ? given_ : transposed(); }

 private:
  const Matrix& transposed() {
    if (!transposed_) {
      transposed_ = given_.transposed();
    }
    return *transposed_;
  }

  Matrix given_;
  bool plain_;
  std::optional<Matrix> transposed_;
};

}  // namespace

void require_room_for_result(const comm::Context& context, const ResultSize& size) {
  const comm::Communicator& ranks = context.ranks();
  const std::string subject =
      fmt::format("the product, with {}{} entries,", size.qualifier, ranks.sum(size.own));
  if (const Index most = ranks.max_whole(size.own); most > exec::kMaxArraySize) {
    throw InputError(fmt::format(
        "{} is too big: a rank would hold {}, and the limit is {}; use more ranks, or a mask",
        subject, most, exec::kMaxArraySize));
  }
  context.require_memory({.device = static_cast<double>(size.own * size.entry_bytes)}, subject);
}

Product multiply_by_best_method(const Matrix& a, const Matrix& b, const Matrix* mask,
                                const SemiringKernels& kernels, const ProductOptions& options) {
  const comm::Context& context = a.context();
  const ProductSize size(a, b, mask, options);
  const Shape shape{options.plain ? a.shape().rows : a.shape().columns, b.shape().columns};
  const Index dot_bytes = bytes_per_dot(shape, kernels.type) + kScratchBytesPerDot;
  LeftOperand left(a, options.plain);
  return exec::with_launcher(context.device(), [&](auto launcher) {
    const auto are_dots_cheaper = [&] {
      if (size.has_small_mask() || (is_full(a.data()) && is_full(b.data()))) {
        return true;
      }
      const auto terms = static_cast<double>(count_terms(launcher, left.for_gustavson(), b));
      return terms > 0 && size.dot_cost() < size.gustavson_cost(terms) &&
             (size.has_pattern || has_room_for_dots(context, size.dots, dot_bytes));
    };
    const Method asked = method_asked_for(options);
    if (asked == Method::gustavson || (asked == Method::automatic && !are_dots_cheaper())) {
      return gustavson_spgemm(launcher, left.for_gustavson(), b, mask, kernels, options);
    }
    Matrix dots = size.has_pattern ? *mask : all_pairs(launcher, left.for_dots(), b, dot_bytes);
    if (mask != nullptr && options.complement) {
      dots = outside(dots, *mask);
    }
    require_room_for_dots(dots, kernels.type);
    return masked_spgemm(launcher, left.for_dots(), b, dots, kernels, options);
  });
}

}  // namespace lockstep::sparse
