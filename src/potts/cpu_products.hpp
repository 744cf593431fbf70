/// The products of `products.hpp` on the host, where a one-hot row just picks the rows to add.
#pragma once

#include <algorithm>

#include "lockstep/exec/openmp.hpp"
#include "potts/products.hpp"

namespace lockstep::potts {

class CpuProducts {
 public:
  using Launcher = exec::OpenMp;

  /// Tiles of features, so that the rows that are picked from stay in the cache.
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

  CpuProducts(const comm::Context& context, const Sequences& sequences)
      : context_(&context), sequences_(sequences) {}

  [[nodiscard]] std::vector<std::uint32_t> neighbours(const Alignment& alignment,
                                                      int threshold) const;
  void energies(Range batch, const Operand& couplings, const Energies& out) const;
  void moments(Range batch, const Operand& residuals, const Moments& out) const;

  template <class Kernel>
  void for_each_team(std::int64_t count, const Kernel& kernel) const {
    Launcher{&context_->device()}.for_each(count, [&](std::int64_t item) {
      std::array<float, kLargestBlock> block;  // NOLINT(cppcoreguidelines-pro-type-member-init)
      kernel(item, Team{block.data()});
    });
  }

 private:
  struct Team {
    float* block;

    template <int kSteps, class Step>
    void each(const Step& step) const {
      for (int k = 0; k < kSteps; ++k) {
        step(k);
      }
    }
  };

  const comm::Context* context_;
  Sequences sequences_;
};

}  // namespace lockstep::potts
