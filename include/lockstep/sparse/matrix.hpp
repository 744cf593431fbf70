/// Sparse matrices on the device, sharded over the ranks by column.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "lockstep/comm/context.hpp"
#include "lockstep/reduce/digest.hpp"
#include "lockstep/sparse/type.hpp"

namespace lockstep::sparse {

inline constexpr std::uint64_t kLargestDimension = (std::uint64_t{1} << 63) - 1;

struct Shape {
  std::uint64_t rows = 0;
  std::uint64_t columns = 0;

  bool operator==(const Shape&) const = default;
};

/// Indices count from 0.
template <class T>
struct Entry {
  std::uint64_t row;
  std::uint64_t column;
  T value;

  bool operator==(const Entry&) const = default;
};

/// How this rank holds its columns.
struct Storage {
  bool hypersparse;  ///< Only the columns with entries are listed, with a hash of their ids.
  bool iso;          ///< All entries have one value, which is stored once.
  int index_bytes;   ///< 4 or 8, for a row.
  std::uint64_t bytes;
};

/// What is in `detail` is for the library alone, and may change in any release.
namespace detail {
struct MatrixData;
}

/// A matrix never changes, and its copies share their memory. The context must outlive it. Every
/// rank makes every call that returns a matrix, a sum or a digest.
class Matrix {
 public:
  /// From any entries that the ranks give. Duplicates are summed in the order of the ranks and of
  /// their lists, as int64 or double. Throws an `InputError` for an index outside the shape.
  template <Scalar T>
  static Matrix from_entries(const comm::Context& context, Shape shape,
                             std::span<const Entry<T>> entries);

  explicit Matrix(std::shared_ptr<const detail::MatrixData> data) : data_(std::move(data)) {}

  [[nodiscard]] const comm::Context& context() const;
  [[nodiscard]] Shape shape() const;
  [[nodiscard]] Type type() const;
  /// On all ranks together.
  [[nodiscard]] std::uint64_t entry_count() const;
  [[nodiscard]] Storage storage() const;

  /// This rank's entries, cast to T, by column and then row. Higher ranks have higher columns.
  template <Scalar T>
  [[nodiscard]] std::vector<Entry<T>> own_entries() const;

  /// As GraphBLAS casts: a real is cut toward zero and held to the integer's range, NaN gives 0, an
  /// integer wraps, and anything but zero is true.
  [[nodiscard]] Matrix cast(Type type) const;
  [[nodiscard]] Matrix transposed() const;
  /// The same entries in a shape that is no smaller.
  [[nodiscard]] Matrix enlarged(Shape shape) const;

  /// The exact sum of the values, rounded once.
  [[nodiscard]] double sum() const;
  /// Of the entries' positions and bits.
  [[nodiscard]] reduce::Digest digest() const;

  [[nodiscard]] const detail::MatrixData& data() const { return *data_; }

 private:
  std::shared_ptr<const detail::MatrixData> data_;
};

}  // namespace lockstep::sparse
