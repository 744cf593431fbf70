/// Sparse matrices in device memory, partitioned among the ranks by column.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "lockstep/comm/context.hpp"
#include "lockstep/reduce/digest.hpp"
#include "lockstep/sparse/type.hpp"

namespace lockstep::sparse {

/// The most rows or columns that a matrix may have.
inline constexpr std::uint64_t kMaxDimension = (std::uint64_t{1} << 63) - 1;

struct Shape {
  std::uint64_t rows = 0;
  std::uint64_t columns = 0;

  bool operator==(const Shape&) const = default;
};

/// One stored entry of a matrix. Indices count from 0.
template <class T>
struct Entry {
  std::uint64_t row;
  std::uint64_t column;
  T value;

  bool operator==(const Entry&) const = default;
};

/// The format in which this rank stores its columns, which is compressed sparse columns (CSC).
struct Storage {
  bool hypersparse;     ///< Whether only the columns with entries are listed (DCSC).
  bool iso;             ///< Whether all entries have one value, which is stored once.
  int index_bytes;      ///< The width of a row index: 4 or 8.
  std::uint64_t bytes;  ///< The device memory that this rank's arrays take.
};

class Matrix;

/// The contents of `detail` are for the library alone, and may change in any release.
namespace detail {

struct MatrixData;

Matrix full_matrix(const comm::Context& context, std::uint64_t rows, Type type,
                   std::span<const std::byte> own_values);

}  // namespace detail

/// A distributed sparse matrix. A matrix never changes, and its copies share their memory. Its
/// context must outlive it. Every rank makes every call that returns a matrix, a sum or a digest.
class Matrix {
 public:
  /// Builds a matrix from entries that any rank may give, in any order. Duplicates are summed as
  /// int64 or double, in the order of the ranks and of their lists. Throws an `InputError` for an
  /// index outside the shape.
  template <Scalar T>
  static Matrix from_entries(const comm::Context& context, Shape shape,
                             std::span<const Entry<T>> entries);

  /// Builds a *full* matrix, which has an entry in every place, zeros too. Each rank gives some
  /// whole columns, one after another, and the ranks' columns follow in their order.
  template <Scalar T>
  static Matrix from_columns(const comm::Context& context, std::uint64_t rows,
                             std::span<const T> own_values) {
    return detail::full_matrix(context, rows, type_of<T>(), std::as_bytes(own_values));
  }

  explicit Matrix(std::shared_ptr<const detail::MatrixData> data) : data_(std::move(data)) {}

  [[nodiscard]] const comm::Context& context() const;
  [[nodiscard]] Shape shape() const;
  [[nodiscard]] Type type() const;
  /// The number of stored entries on all ranks together.
  [[nodiscard]] std::uint64_t entry_count() const;
  [[nodiscard]] Storage storage() const;

  /// This rank's entries, cast to T and sorted by column and then row. Higher ranks own higher
  /// columns.
  template <Scalar T>
  [[nodiscard]] std::vector<Entry<T>> own_entries() const;

  /// Casts the values as GraphBLAS does. A real is truncated toward zero and saturates at the
  /// integer's range, NaN gives 0, a wider integer wraps, and anything but zero is true.
  [[nodiscard]] Matrix cast(Type type) const;
  [[nodiscard]] Matrix transposed() const;
  /// The same entries in a shape that is no smaller.
  [[nodiscard]] Matrix enlarged(Shape shape) const;

  /// The exact sum of the values, rounded once.
  [[nodiscard]] double sum() const;
  /// A hash of the entries' positions and bits, which is the same on any rank count.
  [[nodiscard]] reduce::Digest digest() const;

  [[nodiscard]] const detail::MatrixData& data() const { return *data_; }

 private:
  std::shared_ptr<const detail::MatrixData> data_;
};

}  // namespace lockstep::sparse
