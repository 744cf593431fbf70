/// The factors into which the quarks' determinants are split, each with a pseudofermion field.
///
/// With K = adjoint(M) M on the even sites, a factor is 1 / det f(K) for a rational function f. Its
/// action is (phi, f(K) phi), and phi is drawn with the covariance 1 / f(K).
#pragma once

#include <string>

#include "gauge/quarks/even_odd.hpp"
#include "gauge/quarks/sea/rational.hpp"

namespace lockstep::gauge {

/// The function constant + linear x + the sum of residue x / (x + shift), with no negative term. A
/// field with the covariance of each term is quick to draw, and independent fields add theirs.
struct Covariance {
  double constant = 0;
  double linear = 0;
  std::vector<Pole> terms;
};

struct DeterminantFactor {
  /// The poles of f. Its constant adds to the action a term that no trajectory changes.
  std::vector<Pole> action;
  std::vector<Pole> force;  ///< The poles of f, or of a cheaper function near it.
  Covariance covariance;
  /// The interval in which K's eigenvalues must lie, or zeros if there is no such limit.
  krylov::RitzValues valid;
};

/// The factors of det K, by the mass splitting of Hasenbusch, hep-lat/0107019. For masses m1 < m2:
///   det K = det [K / (K + m1^2)]  det [(K + m1^2) / (K + m2^2)]  det (K + m2^2).
/// Throws an `InputError` if a mass is repeated.
std::vector<DeterminantFactor> two_flavour_factors(std::vector<double> masses);

/// The factor sqrt(det K) of rational HMC (Clark and Kennedy, hep-lat/0608015), for a K of so many
/// rows.
DeterminantFactor one_flavour_factor(const krylov::RitzValues& spectrum, double rows);

/// Runs the solves of one trajectory after another, and counts their iterations.
struct CountingSolver {
  krylov::Solver solver;
  std::uint64_t iterations = 0;

  /// Returns (K + shift)^-1 b, with a column for each pole. Throws `ExceptionalField` if a solve
  /// fails.
  krylov::Vectors solve(Dirac& dirac, const std::vector<Pole>& poles, const VectorsView& b,
                        const krylov::SolverSettings& settings);
};

/// Every rank makes every call. The operator must be up to date with the links.
class Pseudofermion {
 public:
  /// `name` selects the field's random numbers. The operator and the solver must outlive it.
  Pseudofermion(Dirac& dirac, CountingSolver& solver, DeterminantFactor factor, std::string name);

  void draw(std::uint64_t seed, std::uint64_t trajectory, const krylov::SolverSettings& settings);
  /// Throws `ExceptionalField` if K has an eigenvalue where the factor isn't valid.
  double action(krylov::SolverSettings settings);

  [[nodiscard]] const std::vector<Pole>& force_poles() const { return factor_.force; }
  /// Returns (K + shift)^-1 phi for each of those.
  krylov::Vectors solve_for_force(const krylov::SolverSettings& settings);

 private:
  Dirac* dirac_;
  CountingSolver* solver_;
  DeterminantFactor factor_;
  std::string name_;
  krylov::Vectors phi_;
};

}  // namespace lockstep::gauge
