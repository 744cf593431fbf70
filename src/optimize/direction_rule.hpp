/// The interface of a rule for search directions, such as L-BFGS, and the vectors that such a rule
/// shares with the minimiser's loop.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>

#include "lockstep/optimize/minimizer.hpp"
#include "optimize/line_search.hpp"
#include "optimize/vectors/linear_combination.hpp"

namespace lockstep::optimize {

template <class Real>
using Vector = exec::Buffer<Real>;

/// A point x and the gradient there.
template <class Real>
struct Point {
  Vector<Real> x;
  Vector<Real> gradient;

  Point(exec::Device& device, std::size_t size) : x(device, size), gradient(device, size) {}
};

/// The current point and the search direction. The methods minimise the problem's function times
/// 2^-`exponent`, so that products of gradients neither overflow nor underflow. All gradients and
/// slopes here belong to that scaled function.
template <class Real>
struct Workspace {
  VectorAlgebra<Real> combine;
  Point<Real> current;
  Vector<Real> direction;
  const Problem<Real>* problem = nullptr;  ///< The problem is set only during a run.
  int exponent = 0;

  [[nodiscard]] bool is_preconditioned() const { return static_cast<bool>(problem->precondition); }
  void precondition(const Vector<Real>& vector) {
    problem->precondition(vector.span());
    rescale(vector, exponent);
  }

  /// Multiplies a vector by 2^`power`, a factor that need not fit in a double.
  void rescale(const Vector<Real>& vector, int power) {
    constexpr int kMaxPower = 1000;
    while (power != 0) {
      const int part = std::clamp(power, -kMaxPower, kMaxPower);
      combine(
          LinearCombination<Real>().add(std::ldexp(1.0, part), vector.data()).store(vector.data()));
      power -= part;
    }
  }
};

/// Saves or loads each part of a state, so that one list of the parts serves both purposes.
template <class Real>
class StateArchive {
 public:
  virtual ~StateArchive() = default;

  virtual void count(const std::string& name, std::uint64_t& value, std::uint64_t max_value) = 0;
  virtual void numbers(const std::string& name, std::span<double> values) = 0;
  virtual void vector(const std::string& name, Vector<Real>& values) = 0;

  void number(const std::string& name, double& value) { numbers(name, {&value, 1}); }
};

/// What a line search needs to know about the workspace's direction.
struct SearchDirection {
  double slope;
  double first_step;
  bool is_steepest;
};

/// The origin of a finished line search, and the point that it accepted.
struct AcceptedStep {
  Trial from;
  Trial to;
};

/// A rule that derives each search direction from the steps before it.
template <class Real>
class DirectionRule {
 public:
  virtual ~DirectionRule() = default;

  /// Returns the storage for trial points, which is swapped with the current point when a trial is
  /// accepted.
  virtual Point<Real>& trial_storage() = 0;
  /// Returns the constant c2 of the Wolfe conditions that suits this rule.
  [[nodiscard]] virtual double wolfe_curvature() const = 0;

  /// Discards the earlier steps. The workspace's direction is the steepest descent.
  virtual void restart(const SearchDirection& steepest) = 0;
  /// Sets the workspace's next direction. The trial storage holds the previous point.
  virtual SearchDirection next_direction(Workspace<Real>& work, const AcceptedStep& accepted) = 0;

  virtual void serialize(StateArchive<Real>& archive) = 0;
};

template <class Real>
std::unique_ptr<DirectionRule<Real>> make_lbfgs(exec::Device& device, std::size_t size,
                                                int history);

template <class Real>
std::unique_ptr<DirectionRule<Real>> make_conjugate_gradients(exec::Device& device,
                                                              std::size_t size,
                                                              const Settings& settings);

}  // namespace lockstep::optimize
