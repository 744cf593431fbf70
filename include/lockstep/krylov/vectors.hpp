/// The vectors that linear operators and Krylov solvers work on. They lie in device memory, and are
/// sharded over the ranks in any way that the operator likes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "lockstep/exec/buffer.hpp"
#include "lockstep/exec/portable.hpp"

namespace lockstep::krylov {

/// How a vector's numbers are stored, from the highest precision to the lowest.
enum class Precision : std::uint8_t {
  fp64,
  fp32,
  /// 16-bit integers, with one scale for each site. The arithmetic is in single precision. Only a
  /// space with blocks has this precision.
  fixed16
};

/// The most vectors that a solver treats at once, as right-hand sides or as shifts.
inline constexpr int kMaxColumns = 32;

/// A rank's part of a vector space. An inner product is rounded within each site, and summed
/// exactly over the sites, so it doesn't depend on which rank holds which site.
struct Space {
  std::int64_t sites = 0;
  /// The real numbers at a site. With 1, a vector is a plain array of reals, and with 2 a plain
  /// array of complex numbers. With 8, 16 or 24 a site is a block of complex numbers, such as a
  /// spinor, and kernels reach it through blocks.hpp.
  int width = 1;

  [[nodiscard]] LOCKSTEP_HD bool has_blocks() const { return width > 2; }
  bool operator==(const Space&) const = default;
};

/// A handle on several vectors, called columns, which a kernel may hold. It owns nothing.
struct VectorsView {
  std::byte* data = nullptr;
  Space space;
  Precision precision = Precision::fp64;
  int columns = 0;
  std::int64_t column_bytes = 0;
  std::int64_t scales_offset = 0;  ///< Where a 16-bit column's scales begin, in bytes.

  /// Whether the view refers to any vectors. They may have no site on this rank.
  [[nodiscard]] LOCKSTEP_HD bool exists() const { return columns > 0; }

  /// A column's numbers. `Real` must be `double` for `Precision::fp64`, and else `float`.
  template <class Real>
  [[nodiscard]] LOCKSTEP_HD Real* numbers(int column = 0) const {
    return reinterpret_cast<Real*>(data + column * column_bytes);
  }
  /// The same as a span, for `exec::upload` and `exec::download` of a space without blocks.
  template <class Real>
  [[nodiscard]] std::span<Real> span(int column = 0) const {
    return {numbers<Real>(column), static_cast<std::size_t>(space.sites * space.width)};
  }
  [[nodiscard]] LOCKSTEP_HD float* scales(int column) const {
    return reinterpret_cast<float*>(data + column * column_bytes + scales_offset);
  }

  /// The view of one column.
  [[nodiscard]] VectorsView column(int index) const {
    return {data + index * column_bytes, space, precision, 1, column_bytes, scales_offset};
  }
};

/// Owns vectors, whose memory comes from the device's pool. Their values are undefined until they
/// are written, as by `set_zero`, and only the compute stream may use them.
class Vectors : public VectorsView {
 public:
  /// Throws an `InputError` for a count of columns that is not from 1 to `kMaxColumns`, or a
  /// precision that the space lacks.
  Vectors(exec::Device& device, const Space& space, Precision precision = Precision::fp64,
          int columns = 1);

  /// The memory of one column.
  static std::int64_t bytes(const Space& space, Precision precision);

 private:
  exec::Buffer<std::byte> buffer_;
};

/// Queues y = a x + b y for each column. The two may differ in precision, and y isn't read if b
/// is 0.
void axpby(exec::Device& device, double a, const VectorsView& x, double b, const VectorsView& y);
inline void copy(exec::Device& device, const VectorsView& from, const VectorsView& to) {
  axpby(device, 1, from, 0, to);
}
inline void set_zero(exec::Device& device, const VectorsView& y) { axpby(device, 0, y, 0, y); }

}  // namespace lockstep::krylov
