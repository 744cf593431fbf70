/// One solve: its reliable updates, and its decisions that a column has converged or stalled.
#pragma once

#include <string>
#include <vector>

#include "krylov/iteration.hpp"
#include "lockstep/krylov/solver.hpp"

namespace lockstep::krylov {

/// The system (A + shift) x = b.
struct System {
  LinearOperator* a;
  double shift;
  VectorsView b;
  VectorsView x;
};

/// Every rank makes every call. Each decision rests on one column's own sums.
class Solve {
 public:
  /// Throws an `InputError` for bad settings or vectors, and `NotConverged` if b isn't finite.
  Solve(Workspace& workspace, const System& system, const SolverSettings& settings);

  /// Iterates by a method in each precision in turn, from the lowest that is allowed up to
  /// `highest`, for as long as a column is unfinished.
  void iterate(Method method, Precision highest);
  /// Corrects each unfinished column by CG on the normal equations, until that helps no more.
  void iterate_normal_equations();

  /// Throws `NotConverged` if a column is unfinished.
  [[nodiscard]] std::vector<Outcome> outcomes() const;

 private:
  struct Column {
    Outcome outcome;
    double source = 0;  ///< |b|
    double norm = 0;    ///< The true residual's norm.
    int stages = 0;
    bool broke_down = false;  ///< Whether its last stage ended in a breakdown.
  };

  void iterate_stage(Method method, Precision precision);
  /// Recomputes the residuals of these columns in double precision.
  void measure(std::uint32_t mask);
  /// Starts a column's next stage, from zero if its residual has outgrown b.
  void begin_stage(int column);
  /// The columns that haven't converged, and have iterations left.
  [[nodiscard]] std::uint32_t unfinished() const;
  [[nodiscard]] bool has_converged(const Column& column) const;

  Workspace* workspace_;
  System system_;
  SolverSettings settings_;
  Vectors residual_;
  std::vector<Column> columns_;
  std::string last_method_;
};

/// Throws an `InputError` unless the settings are in range, and the vectors suit the operator.
void require_solvable(const LinearOperator& a, const VectorsView& b, const VectorsView& x,
                      const SolverSettings& settings);

/// The power of two that brings a norm near 1, so that single precision neither overflows nor
/// underflows.
inline double normalising_factor(double norm) { return std::ldexp(1.0, -std::ilogb(norm)); }

}  // namespace lockstep::krylov
