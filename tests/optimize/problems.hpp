/// Functions to minimise, written plainly on the host, and the way to hand them to a minimiser.
#pragma once

#include <array>
#include <bit>
#include <functional>
#include <string>
#include <vector>

#include "lockstep/exec/buffer.hpp"
#include "lockstep/optimize/minimizer.hpp"
#include "support/harness.hpp"

namespace lockstep::test {

using Numbers = std::vector<double>;
/// Returns the value at x, and adds to a gradient that starts as zeros.
using Function = std::function<double(const Numbers& x, Numbers& gradient)>;

/// A test problem of More, Garbow and Hillstrom (ACM TOMS 7, 17), with the evaluations that SciPy
/// needs for it.
struct Standard {
  std::string name;
  Function function;
  Numbers start;
  double minimum;
  int scipy_lbfgs;
  int scipy_cg;
};

std::vector<Standard> standard_problems();

/// Rosenbrock's function, extended to any even length.
double rosenbrock(const Numbers& x, Numbers& gradient);
/// Rosenbrock's function times 2^power.
Function scaled_rosenbrock(int power);
Numbers rosenbrock_start(std::size_t length);

inline constexpr std::array kMethods{optimize::Method::lbfgs, optimize::Method::fletcher_reeves,
                                     optimize::Method::polak_ribiere,
                                     optimize::Method::hager_zhang};
inline constexpr std::array kSearches{optimize::LineSearch::wolfe,
                                      optimize::LineSearch::backtracking};

/// Every method with every line search. The ranks share them out.
std::vector<optimize::Settings> own_variants();

/// The bounds and L1 weights of all variables. An empty array is not set.
struct Limits {
  Numbers lower;
  Numbers upper;
  Numbers weights;
};

/// A minimiser of a host function, for which every rank gathers the whole vector.
template <class Real>
class Descent {
 public:
  Descent(const comm::Context& context, const Numbers& start, const optimize::Settings& settings,
          std::uint64_t grain = 1)
      : minimizer(context, {start.size(), grain}, settings),
        context_(&context),
        own_(optimize::Layout{start.size(), grain}.own(context.ranks())) {
    scatter(start, minimizer.reset());
  }

  void constrain(const Limits& limits) {
    if (!limits.lower.empty()) {
      minimizer.set_bounds(own_part(limits.lower), own_part(limits.upper));
    }
    if (!limits.weights.empty()) {
      minimizer.set_l1(own_part(limits.weights));
    }
  }

  /// The preconditioner is the diagonal, or else `precondition`, if there is either.
  optimize::Status run(const Function& function, const Numbers& diagonal = {}) {
    optimize::Problem<Real> problem{.progress = progress};
    problem.evaluate = [&](std::span<const Real> x, std::span<Real> gradient) {
      at_border();
      Numbers whole(own_.shape[0]);
      const double value = function(gather(x), whole);
      scatter(whole, gradient);
      at_border();
      return value;
    };
    if (!diagonal.empty() || precondition) {
      problem.precondition = [&](std::span<Real> vector) {
        Numbers whole = gather(vector);
        if (diagonal.empty()) {
          precondition(whole);
        } else {
          std::ranges::transform(whole, diagonal, whole.begin(), std::multiplies<>());
        }
        scatter(whole, vector);
      };
    }
    return minimizer.run(problem);
  }

  [[nodiscard]] Numbers x() const { return gather(minimizer.x()); }
  [[nodiscard]] Numbers gradient() const { return gather(minimizer.gradient()); }

  optimize::Minimizer<Real> minimizer;
  std::function<bool(const optimize::Status&)> progress;
  std::function<void(Numbers&)> precondition;
  /// This hook is called as each evaluation begins and ends.
  std::function<void()> at_border = [] {};

 private:
  [[nodiscard]] Numbers gather(std::span<const Real> part) const {
    std::vector<std::uint64_t> bits(own_.shape[0]);
    std::ranges::transform(exec::download(context_->device(), part), bits.data() + own_.start[0],
                           [](double value) { return std::bit_cast<std::uint64_t>(value); });
    context_->ranks().sum(bits);
    Numbers whole(bits.size());
    std::ranges::transform(bits, whole.begin(),
                           [](std::uint64_t word) { return std::bit_cast<double>(word); });
    return whole;
  }

  [[nodiscard]] std::vector<Real> own_part(const Numbers& whole) const {
    const double* first = whole.data() + own_.start[0];
    return std::vector<Real>(first, first + own_.size());
  }

  void scatter(const Numbers& whole, std::span<Real> part) const {
    exec::upload(context_->device(), part, own_part(whole).data());
  }

  const comm::Context* context_;
  reduce::Block own_;
};

}  // namespace lockstep::test
