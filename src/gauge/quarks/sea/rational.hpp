/// Zolotarev's optimal rational approximation to the inverse square root.
#pragma once

#include <vector>

namespace lockstep::gauge {

/// The term residue / (x + shift).
struct Pole {
  double residue;
  double shift;
};

/// constant + the sum of the poles.
struct PartialFractions {
  double constant = 0;
  std::vector<Pole> poles;
};

/// R(x) = factor times the product of (x + zeros[k]) / (x + shifts[k]), all of them positive.
struct Rational {
  double factor = 1;
  std::vector<double> zeros;
  std::vector<double> shifts;

  [[nodiscard]] double operator()(double x) const;
  [[nodiscard]] Rational reciprocal() const { return {1 / factor, shifts, zeros}; }
  [[nodiscard]] PartialFractions partial_fractions() const;
};

/// The R of the lowest degree with |1 - sqrt(x) R(x)| at most `error` for x from `lowest` to
/// `highest`. Throws an `InputError` if a multi-shift solve can't take so many poles.
Rational inverse_square_root(double lowest, double highest, double error);

}  // namespace lockstep::gauge
