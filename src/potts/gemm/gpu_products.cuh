/// The one-hot products on the GPU's tensor cores.
#pragma once

#include "lockstep/exec/buffer.hpp"
#include "lockstep/exec/cuda.cuh"
#include "potts/gemm/one_hot_products.hpp"
#include "potts/teams/teams.cuh"

namespace lockstep::potts {

namespace tiles {
struct Operands;
}  // namespace tiles

template <>
class OneHotProducts<exec::Cuda> {
 public:
  using Operand = tiles::Slices;

  /// Throws an `InputError` on a card without sparse tensor cores.
  OneHotProducts(exec::Cuda launcher, const comm::Context& context,
                 const DeviceAlignment& sequences, const tiles::Resources& resources);

  [[nodiscard]] std::vector<std::uint32_t> count_neighbours(const Alignment& alignment,
                                                            int threshold) const;
  void energies(Range batch, const Piece& piece, const Operand& couplings,
                const Energies& out) const;
  void moments(Range batch, const Piece& piece, const Operand& residuals, const Moments& out) const;

 private:
  /// Returns the operands of the product of some rows of X, which begin at a multiple of
  /// `tiles::kRows`, by an arc of the stages of `right`.
  [[nodiscard]] tiles::Operands sequence_operands(Range rows, Range stages,
                                                  const Operand& right) const;
  template <tiles::Sparsity kSparsity, class Epilogue>
  void multiply(tiles::Operands in, int columns, const Epilogue& epilogue) const;

  const comm::Context* context_;
  exec::Cuda launcher_;
  DeviceAlignment sequences_;
  int features_;
  int feature_stages_;
  exec::Buffer<std::uint32_t> by_sequence_;  ///< The bits of X.
  exec::Buffer<std::uint32_t> by_feature_;   ///< The bits of X', and a last row of ones.
  tiles::Resources resources_;
  int multiprocessors_;
  exec::Buffer<std::uint64_t> split_sums_;
};

}  // namespace lockstep::potts
