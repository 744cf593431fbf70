#include "sparse/overflow.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <utility>

#include "lockstep/error.hpp"
#include "lockstep/sparse/custom.hpp"
#include "sparse/engine.hpp"
#include "sparse/semirings.hpp"

namespace lockstep::sparse {
namespace {

/// A sum that wrapped is off by a multiple of 2^64.
constexpr double kFar = 0x1p62;
/// While the terms' magnitudes add up to less than this, a sum in doubles is off by under 2^61.
constexpr double kTrusted = 0x1p87;

/// Refuses the first entry of `c` for which `is_bad(value, the same entry of other)`.
template <class IsBad>
void refuse_any(const Matrix& c, const Matrix& other, Type type, const IsBad& is_bad) {
  const auto found = c.own_entries<std::int64_t>();
  const auto others = other.own_entries<double>();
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

/// Sums are taken modulo 2^64, so a wrong one shows beside the same sum in doubles.
void refuse_wrapped_sums(const Matrix& c, BuiltIn semiring, const Matrix& a, const Matrix& b,
                         ProductOptions options) {
  const auto engine = engine_for(c.context());
  const double bound =
      static_cast<double>(std::min({a.entry_count(), b.entry_count(), b.shape().rows})) *
      static_cast<double>(semiring == BuiltIn::plus_second ? 1 : engine->largest(a)) *
      static_cast<double>(semiring == BuiltIn::plus_first ? 1 : engine->largest(b));
  options.mask_kind = MaskKind::structural;
  const auto in_doubles = [&](const Matrix& left, const Matrix& right) {
    return detail::multiply(left, right, c, compiled_kernels(semiring, Type::fp64), options).matrix;
  };
  if (bound >= kFar) {
    refuse_any(c, in_doubles(a, b), a.type(), [](std::int64_t value, double sum) {
      return std::abs(static_cast<double>(value) - sum) >= kFar;
    });
  }
  if (bound >= kTrusted) {
    refuse_any(c, in_doubles(engine->magnitudes(a), engine->magnitudes(b)), a.type(),
               [](std::int64_t /*value*/, double sum) { return sum >= kTrusted; });
  }
}

}  // namespace

void refuse_overflow(const Matrix& c, BuiltIn semiring, const Matrix& a, const Matrix& b,
                     const ProductOptions& options) {
  if (semiring == BuiltIn::plus_times || semiring == BuiltIn::plus_first ||
      semiring == BuiltIn::plus_second) {
    refuse_wrapped_sums(c, semiring, a, b, options);
  }
  const bool is_narrow = a.type() == Type::int32;
  const bool is_held =
      semiring == BuiltIn::min_plus || semiring == BuiltIn::max_plus;  // See `Added`.
  const std::int64_t most = is_narrow ? std::numeric_limits<std::int32_t>::max()
                                      : std::numeric_limits<std::int64_t>::max() - 1;
  const std::int64_t least = -most - 1;
  if ((is_narrow || is_held) && std::cmp_greater(engine_for(c.context())->largest(c), most)) {
    refuse_any(c, c, a.type(),
               [&](std::int64_t value, double /*same*/) { return value < least || value > most; });
  }
}

}  // namespace lockstep::sparse
