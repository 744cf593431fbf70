/// The interface of a linear operator, through which the Krylov solvers see any matrix.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "lockstep/krylov/blocks.hpp"
#include "lockstep/reduce/sums.hpp"

namespace lockstep::krylov {

/// The columns that still need work. The others may hold anything, and must be left as they are.
///
/// A solver queues iterations ahead of the device, and a column pauses there as soon as it is done.
/// So only a kernel can ask `has`.
struct ActiveColumns {
  std::uint32_t mask = ~0U;     ///< Bit c is clear if the host knows that column c is idle.
  const int* paused = nullptr;  ///< A flag for each column in device memory, or null.

  [[nodiscard]] LOCKSTEP_HD bool has(int column) const {
    return (mask >> column & 1U) != 0 && (paused == nullptr || paused[column] == 0);
  }
};

/// The inner products that a solver may want of an operator's input `in`, its output `out` and a
/// third vector `shadow`, each as a bit of a mask. A complex one has two bits, with the real part
/// first, and conjugates the vector that it names first.
enum Product : std::uint8_t {
  kOutOut = 0x01,
  kRealOutIn = 0x02,
  kOutIn = 0x06,
  kInIn = 0x08,
  kShadowOut = 0x30,
  kShadowIn = 0xc0
};

inline constexpr int kProductTerms = 8;

/// Where a kernel adds inner products. Column c takes the `count` accumulators from c `count` on,
/// in the order of the wanted bits.
struct ProductSums {
  const reduce::Sums* sums = nullptr;
  unsigned wanted = 0;  ///< A mask of `Product`s.
  VectorsView shadow;

  [[nodiscard]] int count() const { return std::popcount(wanted); }
};

/// Returns a site's terms of the wanted products, in the order of the bits. `load_shadow` is called
/// only if it is needed.
template <class T, std::size_t Count, class LoadShadow>
LOCKSTEP_HD std::array<T, kProductTerms> product_terms(unsigned wanted,
                                                       const Entries<T, Count>& out,
                                                       const Entries<T, Count>& in,
                                                       const LoadShadow& load_shadow) {
  std::array<T, kProductTerms> terms{};
  const auto put = [&](int first, const Complex<T>& product) {
    terms[first] = product.re;
    terms[first + 1] = product.im;
  };
  if ((wanted & kOutOut) != 0) {
    terms[0] = inner_product(out, out).re;
  }
  if ((wanted & kOutIn) != 0) {
    put(1, inner_product(out, in));
  }
  if ((wanted & kInIn) != 0) {
    terms[3] = inner_product(in, in).re;
  }
  if ((wanted & kShadowOut) != 0) {
    const Entries<T, Count> shadow = load_shadow();
    put(4, inner_product(shadow, out));
    if ((wanted & kShadowIn) != 0) {
      put(6, inner_product(shadow, in));
    }
  }
  return terms;
}

/// The vectors of one step of conjugate gradients on A + `shift`.
struct CgStep {
  VectorsView direction;  ///< The search direction p.
  VectorsView residual;   ///< The residual r.
  VectorsView work;       ///< It is the operator's to use, through both halves of the step.
  double shift = 0;
  /// Each column's step length alpha, in device memory. It is set between the two halves.
  const double* lengths = nullptr;
  ActiveColumns active;
};

/// A square matrix A. Only `space` and `apply` must be written. Every rank makes every call, and a
/// call may leave its work queued in the compute stream. A call's vectors share one precision and
/// one count of columns, and no output is also an input.
class LinearOperator {
 public:
  virtual ~LinearOperator() = default;

  [[nodiscard]] virtual Space space() const = 0;
  /// The operator takes vectors of this precision, and of each higher one.
  [[nodiscard]] virtual Precision lowest_precision() const { return Precision::fp64; }

  /// Sets out = A in, for the active columns.
  virtual void apply(const VectorsView& in, const VectorsView& out,
                     const ActiveColumns& active) = 0;

  /// An operator that can apply its adjoint lets a stalled BiCGStab fall back on the normal
  /// equations.
  [[nodiscard]] virtual bool has_adjoint() const { return false; }
  virtual void apply_adjoint(const VectorsView& in, const VectorsView& out,
                             const ActiveColumns& active);

  // The rest are the solvers' steps. An operator may override them to fuse their passes over memory
  // into its own kernels.

  /// Does `apply`, and adds the wanted products.
  virtual void apply_with_products(exec::Device& device, const VectorsView& in,
                                   const VectorsView& out, const ProductSums& products,
                                   const ActiveColumns& active);
  /// Adds (p, A p) and (p, p) to two accumulators for each column, as `ProductSums` lays them out.
  virtual void begin_cg_step(exec::Device& device, const CgStep& step, const reduce::Sums& sums);
  /// Subtracts alpha q from r, where q = (A + shift) p, and then adds (r, r) and Re (r, q).
  virtual void finish_cg_step(exec::Device& device, const CgStep& step, const reduce::Sums& sums);
};

}  // namespace lockstep::krylov
