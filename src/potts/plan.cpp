#include "potts/plan.hpp"

#include <algorithm>

namespace lockstep::potts {
namespace {

/// The size of the fewest equal pieces, of whole units and about `most` or less, that cover
/// `total`.
int even_piece(int total, int most, int unit) {
  return exec::round_up(exec::pieces(total, std::max(1, exec::pieces(total, most))), unit);
}

}  // namespace

Plan::Plan(const Alignment& alignment, const ObjectiveSettings& settings, exec::Backend backend,
           int rank, int ranks)
    : shard{alignment.length(), state_count(alignment.alphabet),
            columns_of(alignment.length(), rank, ranks)},
      depth(alignment.depth()),
      on_gpu(backend == exec::Backend::cuda) {
  // The GPU wants many tiles in a launch, and the CPU a batch's tile in its second-level cache.
  const int most_sequences = on_gpu ? 32768 : 4096;
  const int most_features = on_gpu ? 5120 : 640;
  constexpr int kMaxMoments = 1 << 27;
  const int most_columns = std::min(most_features, kMaxMoments / features()) / (shard.states - 1);
  batch = even_piece(depth, settings.batch > 0 ? settings.batch : most_sequences, tiles::kRows);
  panel = even_piece(shard.own.size(), settings.panel > 0 ? settings.panel : most_columns, 1);
}

std::size_t Plan::operand_words(int rows) const {
  return panel_features() * exec::round_up<std::int64_t>(rows, tiles::kDepth) / 4 *
         (on_gpu ? tiles::kSlices : 4);
}

std::size_t Plan::part_count() const { return static_cast<std::size_t>(panel) * features(); }

std::size_t Plan::moment_count() const {
  return panel_features() * exec::round_up<std::int64_t>(features() + 1, on_gpu ? tiles::kRows : 1);
}

double Plan::exchange_bytes() const {
  const double own = shard.own.size();
  return own * (shard.length - own) * static_cast<double>(shard.block_size() * sizeof(float));
}

double Plan::vector_bytes() const {
  return static_cast<double>(shard.own.size() * shard.record() * sizeof(float));
}

double Plan::device_bytes() const {
  constexpr int kPartBytes = 16;
  constexpr int kSmallArrays = 1 << 20;
  // The states, and on the GPU their bits both ways round.
  const std::size_t bits = exec::round_up<std::int64_t>(features(), tiles::kDepth) +
                           exec::round_up<std::int64_t>(features() + 1, tiles::kRows);
  const std::size_t sequence = shard.length + sizeof(float) + (on_gpu ? bits / 8 : 0);
  const std::size_t words =
      operand_words(features()) + operand_words(batch) + energy_count() +
      static_cast<std::size_t>(shard.own.size() + 4 * shard.states) * shard.length;
  return exchange_bytes() +
         static_cast<double>(sequence * padded_depth() + 4 * words + kPartBytes * part_count() +
                             sizeof(std::int64_t) * moment_count() + kSmallArrays);
}

}  // namespace lockstep::potts
