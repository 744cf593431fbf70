/// The rules that choose each line to search, and what they share with the minimiser's loop.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>

#include "lockstep/optimize/minimizer.hpp"
#include "optimize/line_search.hpp"
#include "optimize/pass.hpp"

namespace lockstep::optimize {

template <class Real>
using Vector = exec::Buffer<Real>;

/// A point and its gradient.
template <class Real>
struct Point {
  Vector<Real> x;
  Vector<Real> gradient;

  Point(exec::Device& device, std::size_t size) : x(device, size), gradient(device, size) {}
};

/// The methods minimise the problem's function times 2^-`exponent`, so that products of gradients
/// neither overflow nor underflow. The gradients and slopes here are those of the scaled function.
template <class Real>
struct Workspace {
  Passes<Real> run;
  Point<Real> here;
  Vector<Real> direction;
  const Problem<Real>* problem = nullptr;  ///< During a run.
  int exponent = 0;

  [[nodiscard]] bool is_preconditioned() const { return static_cast<bool>(problem->precondition); }
  void precondition(const Vector<Real>& vector) {
    problem->precondition(vector.span());
    rescale(vector, exponent);
  }

  /// Multiplies by 2^`power`, which itself need not fit in a double.
  void rescale(const Vector<Real>& vector, int power) {
    constexpr int kLargestPower = 1000;
    while (power != 0) {
      const int part = std::clamp(power, -kLargestPower, kLargestPower);
      run(Pass<Real>().add(std::ldexp(1.0, part), vector.data()).store(vector.data()));
      power -= part;
    }
  }
};

/// Saves or loads each part of a state, so that one list of the parts serves for both.
template <class Real>
class Archive {
 public:
  virtual ~Archive() = default;

  virtual void count(const std::string& name, std::uint64_t& value, std::uint64_t most) = 0;
  virtual void numbers(const std::string& name, std::span<double> values) = 0;
  virtual void vector(const std::string& name, Vector<Real>& values) = 0;

  void number(const std::string& name, double& value) { numbers(name, {&value, 1}); }
};

/// Of the workspace's direction.
struct Heading {
  double slope;
  double first_step;
  bool is_steepest;
};

/// A finished search: its origin, and the point that it took.
struct Stride {
  Trial from;
  Trial to;
};

template <class Real>
class Directions {
 public:
  virtual ~Directions() = default;

  /// Room for the search's trials. It is swapped with the present point when one is taken.
  virtual Point<Real>& spare() = 0;
  /// See `SearchRules`.
  [[nodiscard]] virtual double flatness() const = 0;

  /// Forgets the past, which has ended in the steepest descent with this heading.
  virtual void restart(const Heading& steepest) = 0;
  /// Sets the next direction. The spare point is the one before.
  virtual Heading turn(Workspace<Real>& work, const Stride& stride) = 0;

  virtual void keep(Archive<Real>& archive) = 0;
};

template <class Real>
std::unique_ptr<Directions<Real>> make_lbfgs(exec::Device& device, std::size_t size, int history);

template <class Real>
std::unique_ptr<Directions<Real>> make_conjugate_gradients(exec::Device& device, std::size_t size,
                                                           const Settings& settings);

}  // namespace lockstep::optimize
