/// The one-hot products on the CPU, where a row of X only selects which rows of the other factor to
/// add.
#pragma once

#include <algorithm>

#include "lockstep/exec/openmp.hpp"
#include "potts/gemm/one_hot_products.hpp"

namespace lockstep::potts {

template <>
class OneHotProducts<exec::OpenMp> {
 public:
  /// The integer factor is stored in tiles of features, so that a tile's rows stay in the cache.
  struct Operand {
    std::uint32_t* words;
    std::int64_t stages;

    [[nodiscard]] std::uint32_t* row(std::int64_t tile, int k) const {
      return words + (tile * stages * tiles::kDepth + k) * tiles::kColumns;
    }
    void store(int feature, int k, const std::array<std::int32_t, 4>& values) const {
      for (int e = 0; e < 4; ++e) {
        row(feature / tiles::kColumns, k + e)[feature % tiles::kColumns] = values[e];
      }
    }
  };

  OneHotProducts(exec::OpenMp launcher, const comm::Context& context,
                 const DeviceAlignment& sequences, const tiles::Resources& /*resources*/)
      : context_(&context), launcher_(launcher), sequences_(sequences) {}

  [[nodiscard]] std::vector<std::uint32_t> count_neighbours(const Alignment& alignment,
                                                            int threshold) const;
  void energies(Range batch, const Piece& piece, const Operand& couplings,
                const Energies& out) const;
  void moments(Range batch, const Piece& piece, const Operand& residuals, const Moments& out) const;

 private:
  const comm::Context* context_;
  exec::OpenMp launcher_;
  DeviceAlignment sequences_;
};

}  // namespace lockstep::potts
