/// Cuts an evaluation into panels of columns and batches of sequences, and sizes its work arrays.
#pragma once

#include "lockstep/potts/objective.hpp"
#include "potts/gemm/tiles.hpp"
#include "potts/objective/partition.hpp"

namespace lockstep::potts {

/// A feature is a column together with a state other than the gap. The products work on the
/// features alone, since the gap's values follow from the other states'.
struct Blocking {
  /// Chooses the sizes for rank `rank` of `ranks`.
  Blocking(const Alignment& alignment, const ObjectiveSettings& settings, exec::Backend backend,
           int rank, int ranks);

  ColumnPartition partition;
  int depth;  ///< The number of sequences.
  bool on_gpu;
  /// The columns in a panel.
  int panel;
  int batch;  ///< The sequences in a batch, a multiple of `tiles::kRows`.

  [[nodiscard]] int padded_depth() const { return exec::round_up(depth, tiles::kRows); }
  [[nodiscard]] int features() const { return partition.length * (partition.states - 1); }
  /// Returns the features of a panel, padded to whole tiles.
  [[nodiscard]] int panel_features() const {
    return exec::round_up(panel * (partition.states - 1), tiles::kColumns);
  }

  /// These return the sizes of the work arrays. An operand holds `rows` integers for each of a
  /// panel's features.
  [[nodiscard]] std::size_t operand_words(int rows) const;
  [[nodiscard]] std::size_t term_count() const;
  /// Returns the stride between two features' energies, which is not a power of two so as to avoid
  /// cache conflicts.
  [[nodiscard]] std::int64_t energy_stride() const { return batch + 16; }
  [[nodiscard]] std::size_t energy_count() const { return panel_features() * energy_stride(); }
  [[nodiscard]] std::size_t moment_count() const;

  /// Returns the objective's device memory, with the halo but without the minimiser's vectors.
  [[nodiscard]] double device_bytes() const;
  /// Returns an upper bound on the bytes of the boundary and the halo together.
  [[nodiscard]] double exchange_bytes() const;
  [[nodiscard]] double vector_bytes() const;
};

}  // namespace lockstep::potts
