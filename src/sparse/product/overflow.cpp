/// The kernels add integers modulo 2^64. Where the operands are large enough for a sum to wrap, the
/// product is computed again in doubles, and the two are compared.
#include "sparse/product/overflow.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <utility>

#include "lockstep/error.hpp"
#include "lockstep/exec/launch.hpp"
#include "sparse/matrix/values.hpp"

namespace lockstep::sparse {
namespace {

/// A sum that has wrapped is wrong by a multiple of 2^64, so it differs from the sum in doubles by
/// more than this.
constexpr double kWrapThreshold = 0x1p62;
/// While the terms' absolute values add up to less than this, a sum in doubles is wrong by less
/// than 2^61.
constexpr double kMaxCheckableSum = 0x1p87;

/// Refuses the first entry of `c` for which `is_bad` holds of its value and of the value of `other`
/// in the same position.
template <class IsBad>
void refuse_first_bad_entry(const Matrix& c, const Matrix& other, Type type, const IsBad& is_bad) {
  const auto found = c.own_entries<std::int64_t>();
  // The element-wise product takes the partition of `c`, which the other may not have.
  const auto others = ewise_multiply(c, other, Operator::second, Type::fp64).own_entries<double>();
  c.context().ranks().together([&] {
    for (std::size_t p = 0; p < found.size(); ++p) {
      if (is_bad(found[p].value, others[p].value)) {
        throw InputError(fmt::format(
            "the product overflows {} in row {} and column {}, counted from 1; use type {}",
            to_string(type), found[p].row + 1, found[p].column + 1,
            type == Type::int32 ? "int64 or double" : "double"));
      }
    }
  });
}

Matrix absolute_values_of(const Matrix& matrix) {
  return exec::with_launcher(matrix.context().device(),
                             [&](auto launcher) { return absolute_values(launcher, matrix); });
}

void refuse_wrapped_sums(const Matrix& c, Type type, BuiltIn semiring, const Factors& factors) {
  const auto& [a, b, inner, in_doubles] = factors;
  const double bound =
      static_cast<double>(std::min({a.entry_count(), b.entry_count(), inner})) *
      static_cast<double>(semiring == BuiltIn::plus_second ? 1 : max_absolute_value(a)) *
      static_cast<double>(semiring == BuiltIn::plus_first ? 1 : max_absolute_value(b));
  if (bound >= kWrapThreshold) {
    refuse_first_bad_entry(c, in_doubles(a, b), type, [](std::int64_t value, double sum) {
      return std::abs(static_cast<double>(value) - sum) >= kWrapThreshold;
    });
  }
  if (bound >= kMaxCheckableSum) {
    refuse_first_bad_entry(
        c, in_doubles(absolute_values_of(a), absolute_values_of(b)), type,
        [](std::int64_t /*value*/, double sum) { return sum >= kMaxCheckableSum; });
  }
}

}  // namespace

void refuse_overflow(const Matrix& c, Type type, BuiltIn semiring, const Factors& factors) {
  if (type != Type::int32 && type != Type::int64) {
    return;
  }
  if (semiring == BuiltIn::plus_times || semiring == BuiltIn::plus_first ||
      semiring == BuiltIn::plus_second) {
    refuse_wrapped_sums(c, type, semiring, factors);
  }
  const bool is_narrow = type == Type::int32;
  const bool saturates =
      semiring == BuiltIn::min_plus || semiring == BuiltIn::max_plus;  // See `SaturatingPlus`.
  const std::int64_t max_value = is_narrow ? std::numeric_limits<std::int32_t>::max()
                                           : std::numeric_limits<std::int64_t>::max() - 1;
  const std::int64_t min_value = -max_value - 1;
  if ((is_narrow || saturates) && std::cmp_greater(max_absolute_value(c), max_value)) {
    refuse_first_bad_entry(c, c, type, [&](std::int64_t value, double /*same*/) {
      return value < min_value || value > max_value;
    });
  }
}

}  // namespace lockstep::sparse
