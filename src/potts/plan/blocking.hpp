/// Cuts an evaluation into groups of ranks, panels of columns and batches of sequences, and sizes
/// its work arrays. No result depends on any of these cuts.
#pragma once

#include <vector>

#include "lockstep/potts/objective.hpp"
#include "potts/gemm/tiles.hpp"
#include "potts/gemm/waves.hpp"
#include "potts/plan/partition.hpp"

namespace lockstep::potts {

/// All that the cuts depend on, apart from the ranks.
struct ProblemShape {
  int length;
  int states;
  int depth;  ///< The number of sequences.
  bool on_gpu;
  /// The user's limits on a batch and on a panel, or 0.
  int max_batch = 0;
  int max_panel = 0;

  static ProblemShape of(const Alignment& alignment, const ObjectiveSettings& settings,
                         exec::Backend backend);
};

/// How the ranks share an evaluation, and how they hide its transfers. All ranks use the same.
struct Pipeline {
  /// So many consecutive ranks form a group, which pools its columns and divides the sequences. The
  /// last group also takes the ranks that are left over.
  int group_ranks = 1;
  /// The columns of the first panel, or 0 for equal panels. Each panel is `growth` times as wide as
  /// the one before, whose products hide its transfer.
  int first_panel = 0;
  int growth = 2;
  /// The first panel's couplings arrive in this many pieces, during its energy product. With 0 they
  /// arrive before it.
  int fetch_pieces = 0;
  /// The last panel's gradient leaves in this many pieces, during its product for the moments.
  /// A lone rank, and groups of several ranks, take no pieces of either kind.
  int return_pieces = 0;
};

/// A feature is a column together with a state other than the gap. The products work on the
/// features alone, since the gap's values follow from the other states'.
struct Blocking {
  /// Sets the sizes for rank `rank` of `ranks`.
  Blocking(const ProblemShape& shape, const Pipeline& pipeline, int rank, int ranks);

  ProblemShape shape;
  Pipeline pipeline;
  int rank;
  int ranks;
  ColumnPartition partition;
  /// Where each panel begins among a group's columns, and where the last one ends.
  std::vector<int> panel_starts;
  int panel = 0;  ///< The columns in this rank's widest panel.
  int batch;      ///< The sequences in a batch, a multiple of `tiles::kRows`.

  /// These return a rank's group, the columns that it holds, and the sequences that it multiplies.
  [[nodiscard]] Range group_of(int member) const;
  [[nodiscard]] Range held_by(int member) const { return columns_of(shape.length, member, ranks); }
  [[nodiscard]] Range sequences_of(int member) const;

  /// Returns how many ranks of this rank's group have any sequences.
  [[nodiscard]] int multiplying_ranks() const;

  /// All ranks have the same number of panels, of which some may be empty.
  [[nodiscard]] int panels() const { return static_cast<int>(panel_starts.size()) - 1; }
  /// These return panel p of a rank's group, and the part of it that the rank holds.
  [[nodiscard]] Range group_panel(int p, int member) const;
  [[nodiscard]] Range own_panel(int p, int member) const;

  [[nodiscard]] int batches() const;
  [[nodiscard]] Range batch_at(int b) const;

  [[nodiscard]] bool has_groups() const { return pipeline.group_ranks > 1; }
  /// Returns whether any exchange runs beside a product.
  [[nodiscard]] bool overlaps() const {
    return ranks > 1 && (panels() > 1 || pipeline.fetch_pieces + pipeline.return_pieces > 0);
  }

  [[nodiscard]] int gap() const { return shape.states - 1; }
  [[nodiscard]] int padded_depth() const { return exec::round_up(shape.depth, tiles::kRows); }
  [[nodiscard]] int features() const { return shape.length * gap(); }
  [[nodiscard]] int column_tiles(int columns) const {
    return exec::ceil_div(columns * gap(), tiles::kColumns);
  }
  /// Returns the features of a panel, padded to whole tiles.
  [[nodiscard]] int panel_features() const { return column_tiles(panel) * tiles::kColumns; }

  /// A piece of a product covers whole grains of features: along the depth for the energies, and
  /// along the rows for the moments. The grain with the moments' totals is not counted.
  [[nodiscard]] int depth_grain() const { return shape.on_gpu ? tiles::kDepth : gap(); }
  [[nodiscard]] int row_grain() const { return shape.on_gpu ? tiles::kRows : gap(); }
  [[nodiscard]] int depth_grains() const { return exec::ceil_div(features(), depth_grain()); }
  [[nodiscard]] int row_grains() const { return features() / row_grain(); }
  [[nodiscard]] tiles::Resources resources() const;

  /// These return the sizes of the work arrays. An operand holds `rows` integers for each of a
  /// panel's features.
  [[nodiscard]] std::size_t operand_words(int rows) const;
  [[nodiscard]] std::size_t term_count() const;
  /// Returns the stride between two features' energies, which is not a power of two so as to avoid
  /// cache conflicts.
  [[nodiscard]] std::int64_t energy_stride() const { return batch + 16; }
  [[nodiscard]] std::size_t energy_count() const { return panel_features() * energy_stride(); }
  [[nodiscard]] std::size_t partial_energy_count() const;
  [[nodiscard]] std::size_t moment_count() const;

  /// Returns the objective's peak device memory, if its messages take `message_bytes` and the
  /// minimiser's vectors then take `later_bytes`.
  [[nodiscard]] double device_bytes(double message_bytes, double later_bytes) const;
  [[nodiscard]] double vector_bytes() const;

 private:
  [[nodiscard]] Range group_columns(int member) const;
  /// A group divides the sequences in units of this many.
  [[nodiscard]] int sequence_unit() const { return shape.on_gpu ? tiles::kRows : tiles::kDepth; }
};

}  // namespace lockstep::potts
