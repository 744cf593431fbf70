/// Sets the sizes of panels and batches, and adds up the memory of the work arrays.
#include "potts/plan/blocking.hpp"

#include <algorithm>

#include "potts/plan/kernel_states.hpp"

namespace lockstep::potts {
namespace {

/// Returns the size of the fewest equal pieces that cover `total`, where a piece is a multiple of
/// `unit` and at most about `max_size`.
int equal_piece_size(int total, int max_size, int unit) {
  return exec::round_up(exec::ceil_div(total, std::max(1, exec::ceil_div(total, max_size))), unit);
}

/// Returns the starts of panels that grow until they are `max_width` wide, and are equal from then.
std::vector<int> cut_into_panels(int columns, int max_width, const Pipeline& pipeline) {
  std::vector<int> starts{0};
  // A narrow last panel would be too brief to hide the return of the one before it.
  for (int width = pipeline.first_panel;
       width > 0 && width < max_width && starts.back() + width + width / 2 <= columns;
       width *= pipeline.growth) {
    starts.push_back(starts.back() + width);
  }
  const int width = equal_piece_size(columns - starts.back(), max_width, 1);
  while (starts.back() < columns) {
    starts.push_back(std::min(starts.back() + width, columns));
  }
  return starts;
}

Range clamped(Range range, Range limits) {
  return {std::clamp(range.begin, limits.begin, limits.end),
          std::clamp(range.end, limits.begin, limits.end)};
}

}  // namespace

ProblemShape ProblemShape::of(const Alignment& alignment, const ObjectiveSettings& settings,
                              exec::Backend backend) {
  return {alignment.length(), kernel_states(alignment.alphabet),
          alignment.depth(),  backend == exec::Backend::cuda,
          settings.batch,     settings.panel};
}

Blocking::Blocking(const ProblemShape& shape, const Pipeline& pipeline, int rank, int ranks)
    : shape(shape),
      pipeline(pipeline),
      rank(rank),
      ranks(ranks),
      partition{shape.length, shape.states, held_by(rank)} {
  if (ranks == 1 || has_groups()) {
    this->pipeline.fetch_pieces = 0;
    this->pipeline.return_pieces = 0;
  }
  // The GPU wants many tiles in a launch, and the CPU a batch's tile in its second-level cache.
  constexpr int kGpuBatch = 32768;
  constexpr int kCpuBatch = 4096;
  constexpr int kGpuPanelFeatures = 5120;
  constexpr int kCpuPanelFeatures = 640;
  const int max_sequences = shape.on_gpu ? kGpuBatch : kCpuBatch;
  const int max_features = shape.on_gpu ? kGpuPanelFeatures : kCpuPanelFeatures;
  constexpr int kMaxMoments = 1 << 27;
  const int max_columns = std::min(max_features, kMaxMoments / features()) / gap();
  batch = equal_piece_size(sequences_of(rank).size(),
                           shape.max_batch > 0 ? shape.max_batch : max_sequences, tiles::kRows);
  // No group has more columns than the last.
  panel_starts = cut_into_panels(group_columns(ranks - 1).size(),
                                 shape.max_panel > 0 ? shape.max_panel : max_columns, pipeline);
  for (int p = 0; p < panels(); ++p) {
    panel = std::max(panel, group_panel(p, rank).size());
  }
}

Range Blocking::group_of(int member) const {
  const int size = pipeline.group_ranks;
  const int last = (ranks / size - 1) * size;
  const int first = std::min(member / size * size, last);
  return {first, first == last ? ranks : first + size};
}

Range Blocking::group_columns(int member) const {
  const Range group = group_of(member);
  return {held_by(group.begin).begin, held_by(group.end - 1).end};
}

Range Blocking::sequences_of(int member) const {
  const Range group = group_of(member);
  const int unit = sequence_unit();
  const auto start = [&](int place) {
    const std::uint64_t units = exec::share(exec::ceil_div(shape.depth, unit), place, group.size());
    return std::min(static_cast<int>(units) * unit, shape.depth);
  };
  return {start(member - group.begin), start(member - group.begin + 1)};
}

int Blocking::multiplying_ranks() const {
  return std::min(group_of(rank).size(), exec::ceil_div(shape.depth, sequence_unit()));
}

Range Blocking::group_panel(int p, int member) const {
  const Range columns = group_columns(member);
  return clamped({columns.begin + panel_starts[p], columns.begin + panel_starts[p + 1]}, columns);
}

Range Blocking::own_panel(int p, int member) const {
  return clamped(group_panel(p, member), held_by(member));
}

int Blocking::batches() const {
  return batch > 0 ? exec::ceil_div(sequences_of(rank).size(), batch) : 0;
}

Range Blocking::batch_at(int b) const {
  const Range sequences = sequences_of(rank);
  return clamped({sequences.begin + b * batch, sequences.begin + (b + 1) * batch}, sequences);
}

tiles::Resources Blocking::resources() const {
  constexpr int kExchangeBlocks = 16;  // The NCCL transport's limit beside kernels.
  if (!shape.on_gpu) {
    return {};
  }
  const int energy_rows = depth_grains() >= tiles::kMinSplitStages ? batch / tiles::kRows : 0;
  const int moment_rows = batch / tiles::kDepth >= tiles::kMinSplitStages ? row_grains() + 1 : 0;
  const int most_tiles = std::max(energy_rows, moment_rows) * (panel_features() / tiles::kColumns);
  return {std::min(most_tiles, tiles::kMaxSplitTiles), overlaps() ? kExchangeBlocks : 0};
}

std::size_t Blocking::operand_words(int rows) const {
  return panel_features() * exec::round_up<std::int64_t>(rows, tiles::kDepth) / 4 *
         (shape.on_gpu ? tiles::kSlices : 4);
}

std::size_t Blocking::term_count() const { return static_cast<std::size_t>(panel) * features(); }

std::size_t Blocking::partial_energy_count() const {
  const int columns = pipeline.fetch_pieces > 0 ? group_panel(0, rank).size() : 0;
  return exec::round_up(columns * gap(), tiles::kColumns) * energy_stride();
}

std::size_t Blocking::moment_count() const {
  return panel_features() *
         exec::round_up<std::int64_t>(features() + 1, shape.on_gpu ? tiles::kRows : 1);
}

double Blocking::vector_bytes() const {
  return static_cast<double>(partition.own.size() * partition.values_per_column() * sizeof(float));
}

double Blocking::device_bytes(double message_bytes, double later_bytes) const {
  constexpr int kPairTermsBytes = 16;
  constexpr int kSmallArrays = 1 << 20;
  const std::size_t length = shape.length;
  const std::size_t depth = padded_depth();
  const std::size_t feature_bits = exec::round_up<std::int64_t>(features(), tiles::kDepth);
  // A sequence needs its states, and on the GPU its bits in X and X'.
  const std::size_t bits = feature_bits + exec::round_up(features() + 1, tiles::kRows);
  const std::size_t split_sums =
      static_cast<std::size_t>(resources().split_tiles) * tiles::kSplitWords;
  const std::size_t products = shape.on_gpu ? bits / 8 * depth + 8 * split_sums : 0;
  // The alignment's rows, and then the arrays of sequence reweighting, are freed before the work
  // arrays are allocated.
  const std::size_t reweighting =
      shape.on_gpu ? feature_bits * tiles::kSlices * tiles::kRows + 8 * depth : 0;
  const std::size_t words = depth + operand_words(features()) + operand_words(batch) +
                            energy_count() + (partition.own.size() + 2 * shape.states) * length;
  const std::size_t work = 4 * words + kPairTermsBytes * (term_count() + panel_features()) +
                           8 * (moment_count() + partial_energy_count() +
                                static_cast<std::size_t>(partition.own.size()) * gap());
  return static_cast<double>(length * depth + kSmallArrays) +
         std::max({static_cast<double>(length * depth), static_cast<double>(products + reweighting),
                   static_cast<double>(products + work) + message_bytes + later_bytes});
}

}  // namespace lockstep::potts
