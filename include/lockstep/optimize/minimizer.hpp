/// Minimises a smooth function of a vector that lives on the devices, sharded over the ranks.
#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "lockstep/io/run_file.hpp"
#include "lockstep/optimize/settings.hpp"

namespace lockstep::optimize {

/// A vector, cut into grains that the ranks share out in order, as evenly as they can.
struct Layout {
  std::uint64_t length = 0;
  /// Elements that no rank splits; the last grain may have fewer. All multiples of 512 give the
  /// same bits. Any other grain is the size of the problem's own records, at whose ends the rounded
  /// sums are cut as well. Grains under 512 are slow.
  std::uint64_t grain = 512;

  /// That of the minimiser which was saved in this file.
  static Layout stored(const io::RunFileReader& file);

  /// This rank's part, which may be empty.
  [[nodiscard]] reduce::Block own(const comm::Communicator& ranks) const;
};

/// Every rank's functions are called together. Their spans are this rank's part, in device memory,
/// and they may leave work queued in the compute stream.
template <std::floating_point Real>
struct Problem {
  /// Sets the gradient and returns the value, which must be the same on all ranks. NaN or infinity
  /// asks for a shorter step.
  std::function<double(std::span<const Real> x, std::span<Real> gradient)> evaluate;
  /// Optional: multiplies in place by a fixed, symmetric, positive estimate of the inverse Hessian.
  std::function<void(std::span<Real> vector)> precondition;
  /// Optional: follows the first evaluation and each iteration, and may save the minimiser. False
  /// on any rank stops the run.
  std::function<bool(const Status&)> progress;
};

/// For `float` and `double`. It allocates only when it is made, saved or loaded. Every rank makes
/// every call.
template <std::floating_point Real>
class Minimizer {
 public:
  /// Starts at zero. Throws an `InputError` for settings out of range, or too little memory.
  Minimizer(const comm::Context& context, const Layout& layout, const Settings& settings);
  Minimizer(Minimizer&&) noexcept;
  Minimizer& operator=(Minimizer&&) noexcept;
  ~Minimizer();

  /// Forgets all progress, and returns the device memory of the start, for the caller to change.
  std::span<Real> reset();
  /// The same, with this rank's part of the start in host or device memory.
  void reset(std::span<const Real> start);

  /// Goes on from the present point until there is a reason to stop. The iterates don't depend on
  /// where earlier calls stopped.
  Status run(const Problem<Real>& problem);

  [[nodiscard]] const Status& status() const;
  /// In device memory, and valid until the next iteration.
  [[nodiscard]] std::span<const Real> x() const;
  [[nodiscard]] std::span<const Real> gradient() const;

  /// Writes the whole state, in group "minimizer". Before the first evaluation that is only x.
  void save(io::RunFileWriter& file) const;
  /// On any rank count. Only the settings that say when to stop may differ from the saved ones.
  void load(const io::RunFileReader& file);

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace lockstep::optimize
