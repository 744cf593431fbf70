/// Minimises a smooth function by L-BFGS or nonlinear conjugate gradients, optionally within bounds
/// and with an L1 term. The vector of variables lives in device memory, and is distributed over the
/// ranks.
#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "lockstep/io/run_file.hpp"
#include "lockstep/optimize/settings.hpp"

namespace lockstep::optimize {

/// The distribution of a vector over the ranks. The vector is cut into grains, and each rank takes
/// a run of consecutive grains, as evenly as possible.
struct Layout {
  /// The number of elements on all ranks together.
  std::uint64_t length = 0;
  /// The number of elements in a grain, which no rank splits; the last grain may have fewer. All
  /// multiples of 512 give the same bits. Any other value is the size of the problem's own records,
  /// and the rounded partial sums of a dot product then end with each record too. Grains under 512
  /// are slow.
  std::uint64_t grain = 512;

  /// Returns the layout of the minimiser that was saved in `file`.
  static Layout stored(const io::RunFileReader& file);

  /// Returns this rank's part of the vector, which may be empty.
  [[nodiscard]] reduce::Block own(const comm::Communicator& ranks) const;
};

/// The function to minimise. All ranks call each member together. A span is this rank's part of a
/// vector, in device memory, and a member may leave work queued in the compute stream.
template <std::floating_point Real>
struct Problem {
  /// Sets the gradient at x and returns the value, which must be the same on all ranks. A value of
  /// NaN or infinity makes the line search shorten its step.
  std::function<double(std::span<const Real> x, std::span<Real> gradient)> evaluate;
  /// An optional preconditioner, which multiplies a vector in place by a fixed, symmetric, positive
  /// definite estimate of the inverse Hessian.
  std::function<void(std::span<Real> vector)> precondition;
  /// An optional callback, which runs after the first evaluation and after each iteration, and may
  /// save the minimiser. The run stops if the callback returns false on any rank.
  std::function<bool(const Status&)> progress;
};

/// A minimiser over `float` or `double` vectors. It allocates memory only when it is constructed,
/// given bounds or weights, saved or loaded. Every rank makes every call.
template <std::floating_point Real>
class Minimizer {
 public:
  /// Starts at x = 0. Throws an `InputError` if a setting is out of range or the memory is too
  /// small.
  Minimizer(const comm::Context& context, const Layout& layout, const Settings& settings);
  Minimizer(Minimizer&&) noexcept;
  Minimizer& operator=(Minimizer&&) noexcept;
  ~Minimizer();

  /// Discards all progress, and returns the starting point in device memory, for the caller to
  /// change.
  std::span<Real> reset();
  /// Discards all progress, and starts from `start`, which is this rank's part of the point in host
  /// or device memory.
  void reset(std::span<const Real> start);

  /// Keeps each variable within its bounds, which may be infinite or equal. A run clips its start,
  /// and evaluates no point outside them. The spans are this rank's parts, in host or device
  /// memory, and are copied. All ranks throw an `InputError` if some variable's bounds hold no
  /// finite number. Bounds outlast `reset`, and a change of them discards all progress but x.
  void set_bounds(std::span<const Real> lower, std::span<const Real> upper);
  /// Adds the sum of `weights[k]` |x[k]| to the function. The weights must be finite and at least
  /// 0, and are otherwise treated as bounds are.
  void set_l1(std::span<const Real> weights);

  /// Iterates from the current point until a stopping criterion is met. The iterates do not depend
  /// on where earlier calls stopped. An exception from `evaluate` or `progress` passes through, and
  /// leaves the minimiser at its last iterate.
  Status run(const Problem<Real>& problem);

  [[nodiscard]] const Status& status() const;
  /// The current point and its gradient lie in device memory, and stay valid until the next
  /// iteration. The gradient is the one that `evaluate` set, without the L1 term's.
  [[nodiscard]] std::span<const Real> x() const;
  [[nodiscard]] std::span<const Real> gradient() const;

  /// Writes the whole state to the group "minimizer". Before the first evaluation, x is the only
  /// vector in the state.
  void save(io::RunFileWriter& file) const;
  /// Reads a saved state, on any number of ranks. Only the stopping criteria may differ from the
  /// saved settings. The file does not hold the bounds and weights, so set the same ones before or
  /// after this call. Other ones are refused, here if they are set already, and otherwise by `run`.
  void load(const io::RunFileReader& file);

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace lockstep::optimize
