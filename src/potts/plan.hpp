/// How an evaluation is cut into panels of columns and batches of sequences, and what that needs.
#pragma once

#include "lockstep/potts/objective.hpp"
#include "potts/shard.hpp"
#include "potts/tiles.hpp"

namespace lockstep::potts {

/// A feature is a column and a state other than the gap. The products work on those alone, since
/// all about the gap follows from the others.
struct Plan {
  /// For rank `rank` of `ranks`.
  Plan(const Alignment& alignment, const ObjectiveSettings& settings, exec::Backend backend,
       int rank, int ranks);

  Shard shard;
  int depth;  ///< Sequences.
  bool on_gpu;
  int panel;
  int batch;  ///< A multiple of `tiles::kRows`.

  [[nodiscard]] int padded_depth() const { return exec::round_up(depth, tiles::kRows); }
  [[nodiscard]] int features() const { return shard.length * (shard.states - 1); }
  /// Of a panel, padded.
  [[nodiscard]] int panel_features() const {
    return exec::round_up(panel * (shard.states - 1), tiles::kColumns);
  }

  /// Sizes of the work arrays. An operand has a panel's features by `rows` integers.
  [[nodiscard]] std::size_t operand_words(int rows) const;
  [[nodiscard]] std::size_t part_count() const;
  /// From one feature's sequences to the next. It is no power of two, for the caches' sake.
  [[nodiscard]] std::int64_t energy_stride() const { return batch + 16; }
  [[nodiscard]] std::size_t energy_count() const { return panel_features() * energy_stride(); }
  [[nodiscard]] std::size_t moment_count() const;

  /// The objective's own, with the ghosts but without the minimiser's vectors.
  [[nodiscard]] double device_bytes() const;
  /// Of the lent blocks and the ghosts together, at most.
  [[nodiscard]] double exchange_bytes() const;
  [[nodiscard]] double vector_bytes() const;
};

}  // namespace lockstep::potts
