/// The iterations of one method in one precision, between reliable updates.
#pragma once

#include <optional>

#include "krylov/workspace.hpp"

namespace lockstep::krylov {

enum class Method : std::uint8_t { cg, bicgstab };

/// Calls `visit(column)` for each column of a mask.
template <class Visit>
void each_column(std::uint32_t mask, const Visit& visit) {
  for (; mask != 0; mask &= mask - 1) {
    visit(std::countr_zero(mask));
  }
}

inline std::uint32_t first_columns(int count) { return ~0U >> (kMaxColumns - count); }

struct IterationSettings {
  Method method = Method::cg;
  Precision precision = Precision::fp64;
  int columns = 1;
  double shift = 0;  ///< For CG.
  /// A column pauses when its residual has fallen to this share of its peak.
  double drop = 0;
  /// Whether the columns are the systems of multi-shift CG, which share one residual.
  bool shares_residual = false;
};

/// Approximates the solution of A x = r, from x = 0. Every rank makes every call.
///
/// The caller fills `residual` and each column's `target2` and `last_iteration`, and calls `start`
/// and `run`. It may then replace the residual by a truer one, and call `resume` and `run` again.
class Iteration {
 public:
  Iteration(Workspace& workspace, LinearOperator& a, const IterationSettings& settings);

  [[nodiscard]] const VectorsView& residual() const { return r_; }
  /// What the last `run` adds to the solution. It means nothing in a column that `is_broken`.
  [[nodiscard]] const VectorsView& correction() const { return x_; }

  /// These two set the recurrences going, in the columns of the mask.
  void start(std::uint32_t mask);
  void resume(std::uint32_t mask);
  /// Iterates until each column has paused, and leaves the scalars on the host.
  void run();
  /// Queues one iteration, which does nothing in a column that has paused.
  void queue();

 private:
  void release_columns(std::uint32_t mask);
  void queue_cg(const ScalarStep& step);
  void queue_bicgstab(const ScalarStep& step, const VectorsView& v, const VectorsView& shadow);
  void queue_step(ScalarStep step, ScalarStep::Kind kind, int sums) const;
  /// The residual as each column sees it.
  [[nodiscard]] VectorsView residuals() const;

  Workspace* workspace_;
  LinearOperator* a_;
  IterationSettings settings_;
  std::uint32_t mask_ = 0;
  int last_run_ = 0;  ///< The iterations that the last `run` needed.
  Vectors x_, r_, p_, t_;
  std::optional<Vectors> v_, shadow_;  ///< BiCGStab's A p, and its shadow residual.
};

}  // namespace lockstep::krylov
