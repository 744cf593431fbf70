/// The public functions on vectors: products, reductions and the highest entries.
#include "lockstep/sparse/vector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "comm/transport/shuffle.hpp"
#include "lockstep/error.hpp"
#include "lockstep/sparse/custom.hpp"
#include "sparse/matrix/assemble.hpp"
#include "sparse/matrix/operators.hpp"
#include "sparse/product/overflow.hpp"
#include "sparse/product/semirings/built_in.hpp"
#include "sparse/product/vector/sliced.hpp"

namespace lockstep::sparse {
namespace {

Matrix as_row(const Matrix& matrix) {
  const Shape shape = matrix.shape();
  if (shape.rows != 1 && shape.columns != 1) {
    throw InputError(
        fmt::format("a vector needs a matrix of one row or one column, and not {} x {}", shape.rows,
                    shape.columns));
  }
  return shape.rows == 1 ? matrix : matrix.transposed();
}

/// Reduces each column by its product with a vector of one value.
Vector times_constant(const Matrix& matrix, BuiltIn semiring, Type type) {
  exec::Device& device = matrix.context().device();
  const SemiringKernels kernels = built_in_kernels(device, semiring, type);
  const SlicedMatrix sliced(matrix);
  // No value is changed by adding this one.
  const Word zero = cast_bits(detail::to_bits(-0.0), Type::fp64, kernels.type);
  return exec::with_launcher(device, [&](auto launcher) {
    return multiply_vector(launcher, sliced.data(), nullptr, zero, kernels);
  });
}

}  // namespace

Vector::Vector(const Matrix& matrix) : row_(as_row(matrix)) {}

SlicedMatrix::SlicedMatrix(const Matrix& a, bool plain) {
  require_room(a.context(), static_cast<double>(a.entry_count()), a.shape(),
               fmt::format("a sliced copy of a matrix of {} entries", a.entry_count()));
  data_ = std::make_shared<const detail::SlicedData>(exec::with_launcher(
      a.context().device(),
      [&](auto launcher) { return slice_matrix(launcher, plain ? a.transposed() : a); }));
}

Vector detail::multiply(const SlicedMatrix& a, const Vector& x, const SemiringKernels& kernels) {
  const Matrix& matrix = a.data().matrix;
  if (&x.row().context() != &matrix.context()) {
    throw InputError("the matrix and the vector of a product must belong to one context");
  }
  if (x.size() != matrix.shape().rows) {
    throw InputError(
        fmt::format("mismatched shapes: the matrix needs a vector of size {}, and x has {}",
                    matrix.shape().rows, x.size()));
  }
  const Vector cast(kernels.reads_values ? x.row().cast(kernels.type) : x.row());
  return exec::with_launcher(matrix.context().device(), [&](auto launcher) {
    return multiply_vector(launcher, a.data(), &cast, 0, kernels);
  });
}

Vector multiply(const SlicedMatrix& a, const Vector& x, BuiltIn semiring,
                std::optional<Type> type) {
  const Matrix& matrix = a.data().matrix;
  const Type result = type.value_or(default_type(semiring, matrix.type(), x.type()));
  const auto product = [&](const SlicedMatrix& left, const Matrix& right, Type in) {
    return detail::multiply(left, Vector(right),
                            built_in_kernels(matrix.context().device(), semiring, in))
        .row();
  };
  // The kernels may have a wider type, to which the matrix can go at once unless it loses digits.
  const SlicedMatrix left =
      common_type(matrix.type(), result) == result ? a : SlicedMatrix(matrix.cast(result));
  const Matrix right = x.row().cast(result);
  const Matrix y = product(left, right, result);
  refuse_overflow(y, result, semiring,
                  {left.data().matrix, right, x.size(), [&](const Matrix& m, const Matrix& v) {
                     return product(SlicedMatrix(m), v, Type::fp64);
                   }});
  return Vector(y.cast(result));
}

Vector reduce_columns(const Matrix& matrix, Reduction reduction) {
  const Type type = matrix.type();
  if (reduction == Reduction::count) {
    return Vector(times_constant(matrix, BuiltIn::plus_pair, type).row().cast(Type::int64));
  }
  if (reduction != Reduction::sum) {
    const BuiltIn semiring = reduction == Reduction::min ? BuiltIn::min_plus : BuiltIn::max_plus;
    return Vector(times_constant(matrix, semiring, type).row().cast(type));
  }
  const Type result = is_real(type) ? type : Type::int64;
  const Matrix sums = times_constant(matrix, BuiltIn::plus_first, result).row();
  refuse_overflow(sums, result, BuiltIn::plus_first,
                  {matrix, matrix, matrix.shape().rows, [](const Matrix& m, const Matrix&) {
                     return times_constant(m, BuiltIn::plus_first, Type::fp64).row();
                   }});
  return Vector(sums.cast(result));
}

Vector reduce_rows(const Matrix& matrix, Reduction reduction) {
  return reduce_columns(matrix.transposed(), reduction);
}

double reduce_all(const Matrix& matrix, Reduction reduction) {
  if (reduction == Reduction::sum || reduction == Reduction::count) {
    return reduction == Reduction::sum ? matrix.sum() : static_cast<double>(matrix.entry_count());
  }
  const Matrix of_columns =
      matrix.shape().rows == 1 ? matrix : reduce_columns(matrix, reduction).row();
  return matrix.entry_count() > 0 ? reduce_rows(of_columns, reduction).row().sum() : NAN;
}

std::vector<VectorEntry<double>> top_entries(const Vector& x, std::uint64_t count) {
  const comm::Context& context = x.row().context();
  const Coo own = exec::with_launcher(
      context.device(), [&](auto launcher) { return own_top_entries(launcher, x, count); });
  const std::vector<Index> indices = comm::concatenate(context, own.columns).download();
  const std::vector<Word> keys = comm::concatenate(context, own.values).download();
  std::vector<std::pair<Word, Index>> all;
  all.reserve(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    all.emplace_back(keys[i], indices[i]);
  }
  std::ranges::sort(all);
  std::vector<VectorEntry<double>> top;
  for (const auto& [key, index] : std::span(all).first(std::min(count, all.size()))) {
    top.push_back({index, from_ordered_bits(~key)});
  }
  return top;
}

}  // namespace lockstep::sparse
