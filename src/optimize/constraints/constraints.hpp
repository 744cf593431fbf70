/// A minimiser's bounds and L1 weights, and the passes over its vectors that they call for.
///
/// With constraints, a `Point` holds the pseudo-gradient in place of the gradient. The direction
/// rules need no change: each step reaches them restricted to the variables that are not at a
/// breakpoint, and each direction that they return is restricted in turn.
#pragma once

#include <span>
#include <vector>

#include "optimize/constraints/constraint_digests.hpp"
#include "optimize/constraints/projection.hpp"
#include "optimize/direction_rule.hpp"

namespace lockstep::optimize {

template <class Real>
class Constraints {
 public:
  /// Starts with no bounds and no weights. The caller has checked that one vector fits in memory.
  Constraints(const comm::Context& context, const Layout& layout);

  /// These change nothing if they throw. Every rank makes the call.
  void set_bounds(std::span<const Real> lower, std::span<const Real> upper);
  void set_l1(std::span<const Real> weights);

  [[nodiscard]] const ConstraintDigests& digests() const { return digests_; }
  /// The unscaled gradient of the smooth function, and the L1 term, at the current point.
  [[nodiscard]] std::span<const Real> smooth_gradient() const { return smooth_gradient_.span(); }
  [[nodiscard]] double penalty() const { return penalty_; }

  /// Moves the current point into the bounds.
  void clip(const Workspace<Real>& work);
  /// Sets the trial point's x, a step along the projected direction.
  void step(const Workspace<Real>& work, double length, const Point<Real>& trial);
  /// Returns the slopes at a trial point that holds the smooth function's gradient. The result's
  /// value is the unscaled L1 term.
  Trial measure(const Workspace<Real>& work, double length, const Point<Real>& trial);
  /// Turns the current point's gradient into the scaled pseudo-gradient, and returns that vector's
  /// squared norm.
  double accept(const Workspace<Real>& work);
  /// Changes the previous point and the direction, as if only the free variables had moved.
  void restrict_step(const Workspace<Real>& work, const Point<Real>& previous);
  /// Removes from the direction the moves that breakpoints forbid, and returns its slope.
  double restrict_direction(const Workspace<Real>& work);

  void serialize(StateArchive<Real>& archive);

 private:
  [[nodiscard]] Variables<Real> variables() const {
    return {lower_.data(), upper_.data(), weights_.data()};
  }
  [[nodiscard]] std::vector<Real> on_host(std::span<const Real> values, const char* name) const;
  [[nodiscard]] reduce::Digest digest(const char* name, std::span<const Real> values) const;

  template <class Kernel>
  typename Kernel::Totals run(const Kernel& kernel);

  const comm::Context* context_;
  reduce::Block own_;
  Chunks chunks_;
  reduce::Sums sums_;
  Vector<Real> smooth_gradient_;
  /// These three are empty until they are set.
  Vector<Real> lower_;
  Vector<Real> upper_;
  Vector<Real> weights_;
  ConstraintDigests digests_;
  double penalty_ = 0;
};

}  // namespace lockstep::optimize
