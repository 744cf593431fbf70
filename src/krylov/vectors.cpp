/// Lays out vectors in memory, and gives an operator the unfused forms of the solvers' steps.

#include "lockstep/krylov/vectors.hpp"

#include <fmt/format.h>

#include "exec/share.hpp"
#include "krylov/kernels/vector_kernels.hpp"
#include "lockstep/error.hpp"

namespace lockstep::krylov {
namespace {

/// A column, and its scales, begin a cache line.
constexpr std::int64_t kLineBytes = 128;
/// A launch has a block for each 128 sites of each column, and fewer than 2^31 blocks.
constexpr std::int64_t kMaxSites = std::int64_t{1} << 32;

std::int64_t number_bytes(const Space& space, Precision precision) {
  constexpr std::array kBytes{sizeof(double), sizeof(float), sizeof(std::int16_t)};
  const auto each = static_cast<std::int64_t>(kBytes.at(static_cast<std::size_t>(precision)));
  return exec::round_up(exec::round_up(space.sites, comm::kSitesPerGroup) * space.width * each,
                        kLineBytes);
}

std::int64_t checked_bytes(const Space& space, Precision precision, int columns) {
  constexpr int kBlockUnit = 8;
  if (space.sites < 0 || space.sites > kMaxSites || space.width < 1 ||
      (space.has_blocks() && space.width % kBlockUnit != 0)) {
    throw InputError(fmt::format(
        "a rank's vectors have 0 to 2^32 sites of 1, 2 or a multiple of 8 numbers, not {} of {}",
        space.sites, space.width));
  }
  if (columns < 1 || columns > kMaxColumns) {
    throw InputError(fmt::format("vectors have 1 to {} columns, not {}", kMaxColumns, columns));
  }
  if (precision == Precision::fixed16 && !space.has_blocks()) {
    throw InputError("only vectors with blocks of 8 numbers or more can be stored in 16 bits");
  }
  return Vectors::bytes(space, precision) * columns;
}

}  // namespace

Vectors::Vectors(exec::Device& device, const Space& space, Precision precision, int columns)
    : buffer_(device, checked_bytes(space, precision, columns), exec::Memory::pooled) {
  static_cast<VectorsView&>(*this) = {buffer_.data(),
                                      space,
                                      precision,
                                      columns,
                                      bytes(space, precision),
                                      number_bytes(space, precision)};
}

std::int64_t Vectors::bytes(const Space& space, Precision precision) {
  const std::int64_t scales = precision == Precision::fixed16 ? space.sites : 0;
  return number_bytes(space, precision) +
         exec::round_up(scales * std::int64_t{sizeof(float)}, kLineBytes);
}

void require_alike(const VectorsView& x, const VectorsView& y) {
  if (x.space != y.space || x.columns != y.columns || x.space.width > 2 * kMaxEntries) {
    throw InputError(fmt::format(
        "vectors must be alike, with at most {} numbers a site, and these have {} columns of {} "
        "sites of {} numbers, and {} of {} of {}",
        2 * kMaxEntries, x.columns, x.space.sites, x.space.width, y.columns, y.space.sites,
        y.space.width));
  }
}

void axpby(exec::Device& device, double a, const VectorsView& x, double b, const VectorsView& y) {
  require_alike(x, y);
  launch(device, {y}, Axpby{a, x, b, y});
}

void LinearOperator::apply_adjoint(const VectorsView& /*in*/, const VectorsView& /*out*/,
                                   const ActiveColumns& /*active*/) {
  throw Error("this operator can't apply its adjoint");
}

void LinearOperator::apply_with_products(exec::Device& device, const VectorsView& in,
                                         const VectorsView& out, const ProductSums& products,
                                         const ActiveColumns& active) {
  apply(in, out, active);
  launch(device, {out, active, products}, InnerProducts{out, in, products});
}

void LinearOperator::begin_cg_step(exec::Device& device, const CgStep& step,
                                   const reduce::Sums& sums) {
  apply_with_products(device, step.direction, step.work, {&sums, kRealOutIn | kInIn}, step.active);
}

void LinearOperator::finish_cg_step(exec::Device& device, const CgStep& step,
                                    const reduce::Sums& sums) {
  const ProductSums products{&sums, kOutOut | kRealOutIn};
  launch(device, {step.residual, step.active, products},
         InnerProducts{step.residual, step.work, products, step});
}

}  // namespace lockstep::krylov
