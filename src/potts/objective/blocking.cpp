/// Chooses the sizes of panels and batches, and adds up the memory of the work arrays.
#include "potts/objective/blocking.hpp"

#include <algorithm>

namespace lockstep::potts {
namespace {

/// Returns the size of the fewest equal pieces that cover `total`, where a piece is a multiple of
/// `unit` and at most about `max_size`.
int equal_piece_size(int total, int max_size, int unit) {
  return exec::round_up(exec::ceil_div(total, std::max(1, exec::ceil_div(total, max_size))), unit);
}

}  // namespace

Blocking::Blocking(const Alignment& alignment, const ObjectiveSettings& settings,
                   exec::Backend backend, int rank, int ranks)
    : partition{alignment.length(), state_count(alignment.alphabet),
                columns_of(alignment.length(), rank, ranks)},
      depth(alignment.depth()),
      on_gpu(backend == exec::Backend::cuda) {
  // The GPU wants many tiles in a launch, and the CPU a batch's tile in its second-level cache.
  constexpr int kGpuBatch = 32768;
  constexpr int kCpuBatch = 4096;
  constexpr int kGpuPanelFeatures = 5120;
  constexpr int kCpuPanelFeatures = 640;
  const int max_sequences = on_gpu ? kGpuBatch : kCpuBatch;
  const int max_features = on_gpu ? kGpuPanelFeatures : kCpuPanelFeatures;
  constexpr int kMaxMoments = 1 << 27;
  const int max_columns = std::min(max_features, kMaxMoments / features()) / (partition.states - 1);
  batch =
      equal_piece_size(depth, settings.batch > 0 ? settings.batch : max_sequences, tiles::kRows);
  panel =
      equal_piece_size(partition.own.size(), settings.panel > 0 ? settings.panel : max_columns, 1);
}

std::size_t Blocking::operand_words(int rows) const {
  return panel_features() * exec::round_up<std::int64_t>(rows, tiles::kDepth) / 4 *
         (on_gpu ? tiles::kSlices : 4);
}

std::size_t Blocking::term_count() const { return static_cast<std::size_t>(panel) * features(); }

std::size_t Blocking::moment_count() const {
  return panel_features() * exec::round_up<std::int64_t>(features() + 1, on_gpu ? tiles::kRows : 1);
}

double Blocking::exchange_bytes() const {
  const double own = partition.own.size();
  return own * (partition.length - own) *
         static_cast<double>(partition.block_size() * sizeof(float));
}

double Blocking::vector_bytes() const {
  return static_cast<double>(partition.own.size() * partition.values_per_column() * sizeof(float));
}

double Blocking::device_bytes() const {
  constexpr int kPairTermsBytes = 16;
  constexpr int kSmallArrays = 1 << 20;
  // A sequence needs its states, its weight, and on the GPU its bits in X and X'.
  const std::size_t bits = exec::round_up<std::int64_t>(features(), tiles::kDepth) +
                           exec::round_up<std::int64_t>(features() + 1, tiles::kRows);
  const std::size_t sequence = partition.length + sizeof(float) + (on_gpu ? bits / 8 : 0);
  const std::size_t words =
      operand_words(features()) + operand_words(batch) + energy_count() +
      static_cast<std::size_t>(partition.own.size() + 4 * partition.states) * partition.length;
  return exchange_bytes() +
         static_cast<double>(sequence * padded_depth() + 4 * words +
                             kPairTermsBytes * term_count() +
                             sizeof(std::int64_t) * moment_count() + kSmallArrays);
}

}  // namespace lockstep::potts
