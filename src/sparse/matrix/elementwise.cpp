/// The public element-wise functions, which check their operands and choose the back end.
#include "sparse/matrix/elementwise.hpp"

#include <fmt/format.h>

#include "lockstep/error.hpp"
#include "lockstep/exec/launch.hpp"
#include "sparse/matrix/assemble.hpp"
#include "sparse/matrix/operators.hpp"

namespace lockstep::sparse {
namespace {

void require_alike(const Matrix& a, const Matrix& b) {
  if (&a.context() != &b.context()) {
    throw InputError("the matrices of an element-wise operation must belong to one context");
  }
  if (a.shape() != b.shape()) {
    throw InputError(fmt::format(
        "mismatched shapes: an element-wise operation needs one shape, and has {} x {} and {} x {}",
        a.shape().rows, a.shape().columns, b.shape().rows, b.shape().columns));
  }
}

Matrix cast_and_combine(const Matrix& a, const Matrix& b, Operator op, std::optional<Type> type,
                        Pattern pattern) {
  require_alike(a, b);
  const Type common = common_type(a.type(), b.type());
  const Type result =
      type.value_or(op == Operator::divide && !is_real(common) ? Type::fp64 : common);
  if (op == Operator::divide && !is_real(result)) {
    throw InputError("divide needs the type float or double, and not " + to_string(result));
  }
  const Index entries = a.entry_count() + b.entry_count();
  require_room(a.context(), static_cast<double>(entries), a.shape(),
               fmt::format("an element-wise operation on {} entries", entries));
  return exec::with_launcher(a.context().device(), [&](auto launcher) {
    return combine(launcher, a.cast(result), b.cast(result), op, pattern);
  });
}

Matrix apply_mask(const Matrix& matrix, const Matrix& mask, bool complement) {
  require_alike(matrix, mask);
  return exec::with_launcher(matrix.context().device(), [&](auto launcher) {
    return masked(launcher, matrix, mask, complement);
  });
}

}  // namespace

Matrix ewise_add(const Matrix& a, const Matrix& b, Operator op, std::optional<Type> type) {
  return cast_and_combine(a, b, op, type, Pattern::either);
}

Matrix ewise_multiply(const Matrix& a, const Matrix& b, Operator op, std::optional<Type> type) {
  return cast_and_combine(a, b, op, type, Pattern::both);
}

Matrix select(const Matrix& matrix, Keep keep, double value) {
  return exec::with_launcher(matrix.context().device(),
                             [&](auto launcher) { return select(launcher, matrix, keep, value); });
}

Matrix inside(const Matrix& matrix, const Matrix& mask) { return apply_mask(matrix, mask, false); }

Matrix outside(const Matrix& matrix, const Matrix& mask) { return apply_mask(matrix, mask, true); }

}  // namespace lockstep::sparse
