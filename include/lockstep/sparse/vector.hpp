/// Distributed vectors, their products with matrices, and reductions. Every rank makes every call.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "lockstep/sparse/product.hpp"

namespace lockstep::sparse {

template <class T>
struct VectorEntry {
  std::uint64_t index;
  T value;

  bool operator==(const VectorEntry&) const = default;
};

/// A sparse or full vector. It is stored as a matrix of one row, so the ranks share its entries.
class Vector {
 public:
  /// Throws an `InputError` unless the matrix has one row or one column.
  explicit Vector(const Matrix& matrix);

  /// See `Matrix::from_entries`.
  template <Scalar T>
  static Vector from_entries(const comm::Context& context, std::uint64_t size,
                             std::span<const VectorEntry<T>> entries) {
    std::vector<Entry<T>> in_row;
    in_row.reserve(entries.size());
    for (const auto& [index, value] : entries) {
      in_row.push_back({0, index, value});
    }
    return Vector(Matrix::from_entries<T>(context, {1, size}, in_row));
  }

  /// A full vector, which has the ranks' values end to end.
  template <Scalar T>
  static Vector from_values(const comm::Context& context, std::span<const T> own_values) {
    return Vector(Matrix::from_columns(context, 1, own_values));
  }

  [[nodiscard]] std::uint64_t size() const { return row_.shape().columns; }
  [[nodiscard]] std::uint64_t entry_count() const { return row_.entry_count(); }
  [[nodiscard]] Type type() const { return row_.type(); }

  /// This rank's entries, cast to T, by ascending index. Higher ranks own higher indices.
  template <Scalar T>
  [[nodiscard]] std::vector<VectorEntry<T>> own_entries() const {
    std::vector<VectorEntry<T>> entries;
    for (const Entry<T>& entry : row_.own_entries<T>()) {
      entries.push_back({entry.column, entry.value});
    }
    return entries;
  }

  /// The vector as a matrix of one row, which `write` takes as `Content::vertex_values`.
  [[nodiscard]] const Matrix& row() const { return row_; }
  [[nodiscard]] Matrix column() const { return row_.transposed(); }

 private:
  Matrix row_;
};

/// These are the functions of `elementwise.hpp`, for vectors.
inline Vector ewise_add(const Vector& x, const Vector& y, Operator op = Operator::plus,
                        std::optional<Type> type = {}) {
  return Vector(ewise_add(x.row(), y.row(), op, type));
}
inline Vector ewise_multiply(const Vector& x, const Vector& y, Operator op = Operator::times,
                             std::optional<Type> type = {}) {
  return Vector(ewise_multiply(x.row(), y.row(), op, type));
}
inline Vector select(const Vector& x, Keep keep, double value = 0) {
  return Vector(select(x.row(), keep, value));
}
inline Vector inside(const Vector& x, const Vector& mask) {
  return Vector(inside(x.row(), mask.row()));
}
inline Vector outside(const Vector& x, const Vector& mask) {
  return Vector(outside(x.row(), mask.row()));
}

namespace detail {
struct SlicedData;
}

/// A copy of a matrix, laid out for products with vectors (SpMV). Making it costs as much as some
/// tens of products, so keep it for as long as the matrix is used.
class SlicedMatrix {
 public:
  /// Its products are A'x, or Ax if `plain` is true.
  explicit SlicedMatrix(const Matrix& a, bool plain = false);

  [[nodiscard]] const detail::SlicedData& data() const { return *data_; }

 private:
  std::shared_ptr<const detail::SlicedData> data_;
};

/// Multiplies a matrix by a vector. The semirings, types and errors are those of the product of two
/// matrices. An entry's terms are added by ascending index in groups of 256 of the matrix's
/// entries, and then the groups' sums in their order.
Vector multiply(const SlicedMatrix& a, const Vector& x, BuiltIn semiring = BuiltIn::plus_times,
                std::optional<Type> type = {});

/// A function of many values. Sums and counts of whole numbers are int64, and may not overflow.
enum class Reduction : std::uint8_t { sum, min, max, count };

/// Reduces the entries of each column that has any. A sum has the order of a product with a vector.
Vector reduce_columns(const Matrix& matrix, Reduction reduction = Reduction::sum);
Vector reduce_rows(const Matrix& matrix, Reduction reduction = Reduction::sum);

/// Reduces all the entries. The sum is exact, and rounded once. Without entries, the minimum and
/// the maximum are NaN.
double reduce_all(const Matrix& matrix, Reduction reduction = Reduction::sum);
inline double reduce_all(const Vector& x, Reduction reduction = Reduction::sum) {
  return reduce_all(x.row(), reduction);
}

/// The `count` entries of the highest values, or all if there are fewer, on every rank. Equal
/// values come by ascending index.
std::vector<VectorEntry<double>> top_entries(const Vector& x, std::uint64_t count);

}  // namespace lockstep::sparse
