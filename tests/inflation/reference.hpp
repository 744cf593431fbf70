/// Independent answers for stochastic inflation. They share nothing with the product but Philox.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <vector>

#include "lockstep/inflation/ensemble.hpp"
#include "lockstep/inflation/passage.hpp"

namespace lockstep::test::langevin {

using Vector = std::vector<double>;

/// An Euler chain. Its first component is absorbed below `absorber`, and mirrored at `reflector`.
struct Chain {
  Vector start;
  int noises;
  std::function<Vector(const Vector&)> drift;
  std::function<Vector(const Vector&)> noise;
  std::function<double(const Vector&)> rate;
  double absorber;
  double reflector = HUGE_VAL;
  double dt = 0.005;
};

Chain quartic(double lambda, double r0, double r_min);

struct MeanAndVariance {
  double mean;
  double variance;
};

struct Averages {
  std::vector<MeanAndVariance> plain;  ///< The components, and the e-folds.
  std::vector<MeanAndVariance> weighted;
  double log_volume;
  double effective_samples;
  double survival;
};

/// Integrates the histories [first, first + count) of the run with this key one by one, and
/// averages them after `steps` steps.
Averages simulate(const Chain& chain, int steps, std::uint64_t key, std::uint64_t first,
                  std::uint64_t count);

/// The weighted chain of one component, by its transfer operator on an even grid up to `top`.
class Transfer {
 public:
  /// `reach` is the longest step that counts, in its standard deviations.
  Transfer(const Chain& chain, double top, double spacing, double reach);

  /// The log of the weight's density after these steps.
  [[nodiscard]] Vector forward(int steps) const;
  /// The log of the weight's density of going on from each point to `end` in these steps.
  [[nodiscard]] Vector backward(int steps, double end) const;

  [[nodiscard]] double log_total(const Vector& log_density) const;
  [[nodiscard]] MeanAndVariance moments(const Vector& log_density) const;

 private:
  [[nodiscard]] double at(std::size_t i) const;
  [[nodiscard]] double log_kernel(double from, double to) const;
  [[nodiscard]] Vector step(const Vector& values, bool is_forward) const;

  Chain chain_;
  double spacing_;
  double reach_;
  std::size_t size_;
};

/// The exact probabilities of ending in [from, to], for drift-diffusion and for the flat well.
double inverse_gaussian(double x0, double velocity, double diffusion, double from, double to);
double flat_well(double x0, double mu, double from, double to);

/// The mean e-folds of slow roll, from its double integral.
double slow_roll_mean(const std::function<double(double)>& potential, double phi0, double phi_end,
                      double phi_uv);

/// The probabilities of ending between the edges, for dx = drift(N) dN + noise dW from x = 1, with
/// absorption at 0 and reflection at 1. It solves the Fokker-Planck equation by Crank-Nicolson.
Vector driven_well(const std::function<double(double)>& drift, double noise, const Vector& edges);

}  // namespace lockstep::test::langevin

namespace lockstep::test {

/// Checks that the error is finite, and that the estimate is within four errors of the expected
/// value. `reference_error` is the uncertainty of that value.
void check_within_errors(double found, double error, double expected, double reference_error = 0);

/// Checks that every bin is reliable and has the exact probability, and that the errors are of the
/// right size.
void check_bins(const inflation::PassageResult& result,
                const std::function<double(double, double)>& exact);

}  // namespace lockstep::test
