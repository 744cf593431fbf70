/// Splits the determinants, draws pseudofermion fields, and evaluates their actions.
#include "gauge/quarks/sea/pseudofermion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lockstep::gauge {

std::vector<DeterminantFactor> two_flavour_factors(std::vector<double> masses) {
  constexpr std::size_t kMaxMasses = 16;
  std::erase(masses, 0);
  std::ranges::sort(masses);
  if (std::ranges::adjacent_find(masses) != masses.end() || masses.size() > kMaxMasses) {
    throw InputError(fmt::format("--hasenbusch takes up to {} masses, each once", kMaxMasses));
  }
  std::vector<DeterminantFactor> factors;
  double lower = 0;
  for (const double mass : masses) {
    const double upper = mass * mass;
    const std::vector<Pole> poles{{upper - lower, lower}};
    factors.push_back({poles, poles, {lower / upper, 0, {{1 - lower / upper, upper}}}});
    lower = upper;
  }
  const std::vector<Pole> poles{{1, lower}};
  factors.push_back({poles, poles, {lower, 1}});
  return factors;
}

DeterminantFactor one_flavour_factor(const krylov::RitzValues& spectrum, double rows) {
  // The action's error is the only bias, since the heatbath is exact for its rational function. The
  // force's error only adds to dH, by about itself times the root of the rows.
  constexpr double kActionError = 1e-8;
  constexpr double kForceEnergyError = 0.01;
  const auto within = [&](double error) {
    return inverse_square_root(spectrum.lowest, spectrum.highest, error);
  };
  const Rational exact = within(kActionError);
  Covariance covariance{.constant = exact.reciprocal()(0)};
  for (const Pole& pole : exact.reciprocal().partial_fractions().poles) {
    covariance.terms.push_back({-pole.residue / pole.shift, pole.shift});
  }
  const Rational rough = within(std::max(kActionError, kForceEnergyError / std::sqrt(rows)));
  return {exact.partial_fractions().poles, rough.partial_fractions().poles, covariance, spectrum};
}

krylov::Vectors CountingSolver::solve(Dirac& dirac, const std::vector<Pole>& poles,
                                      const VectorsView& b,
                                      const krylov::SolverSettings& settings) {
  EvenOddSquared k(dirac);
  std::vector<double> shifts(poles.size());
  std::ranges::transform(poles, shifts.begin(), &Pole::shift);
  krylov::Vectors x = dirac.lattice().make_vectors(static_cast<int>(poles.size()));
  try {
    for (const krylov::Outcome& outcome : poles.size() == 1
                                              ? solver.cg(k, b, x, settings, shifts.front())
                                              : solver.multi_shift_cg(k, shifts, b, x, settings)) {
      iterations += outcome.iterations;
    }
  } catch (const krylov::NotConverged& failure) {
    throw_exceptional(dirac, failure.what());
  }
  return x;
}

Pseudofermion::Pseudofermion(Dirac& dirac, CountingSolver& solver, DeterminantFactor factor,
                             std::string name)
    : dirac_(&dirac),
      solver_(&solver),
      factor_(std::move(factor)),
      name_(std::move(name)),
      phi_(dirac.lattice().make_vectors()) {}

void Pseudofermion::draw(std::uint64_t seed, std::uint64_t trajectory,
                         const krylov::SolverSettings& settings) {
  const QuarkLattice& lattice = dirac_->lattice();
  exec::Device& device = lattice.device();
  const krylov::Vectors eta = lattice.make_vectors();
  const krylov::Vectors product = lattice.make_vectors();
  int draws = 0;
  const auto noise = [&]() -> const VectorsView& {
    lattice.kernels().fill(
        lattice.sites(kEven),
        {.out = eta, .stream = {seed, fmt::format("{}.{}", name_, draws++)}, .step = trajectory});
    return eta;
  };
  EvenOdd m(*dirac_);
  const Covariance& covariance = factor_.covariance;
  krylov::axpby(device, std::sqrt(covariance.constant), noise(), 0, phi_);
  if (covariance.linear != 0) {
    m.apply_adjoint(noise(), product, {});
    krylov::axpby(device, std::sqrt(covariance.linear), product, 1, phi_);
  }
  for (const Pole& term : covariance.terms) {
    // adjoint(M) (M eta + sqrt(shift) eta') has the covariance K (K + shift).
    m.apply(noise(), product, {});
    krylov::axpby(device, std::sqrt(term.shift), noise(), 1, product);
    m.apply_adjoint(product, eta, {});
    krylov::axpby(device, std::sqrt(term.residue), solver_->solve(*dirac_, {term}, eta, settings),
                  1, phi_);
  }
}

double Pseudofermion::action(krylov::SolverSettings settings) {
  const krylov::RitzValues& valid = factor_.valid;
  const bool has_limits = valid.highest > 0;
  if (has_limits) {
    // Iterations that run to the tolerance unbroken have seen even a lone low eigenvalue.
    settings.precision = krylov::Precision::fp64;
  }
  const krylov::Vectors x = solver_->solve(*dirac_, factor_.action, phi_, settings);
  if (has_limits) {
    const krylov::RitzValues seen = solver_->solver.ritz_values();
    if (seen.lowest < valid.lowest || seen.highest > valid.highest) {
      throw ExceptionalField(fmt::format(
          "the single flavour's squared operator has eigenvalues from {:.2g} to {:.3g}, outside "
          "--strange-min {:g} and --strange-max {:g}",
          seen.lowest, seen.highest, valid.lowest, valid.highest));
    }
  }
  double action = 0;
  for (int k = 0; k < x.columns; ++k) {
    action += factor_.action[k].residue *
              solver_->solver.inner_products(phi_, x.column(k)).front().real();
  }
  return action;
}

krylov::Vectors Pseudofermion::solve_for_force(const krylov::SolverSettings& settings) {
  return solver_->solve(*dirac_, factor_.force, phi_, settings);
}

}  // namespace lockstep::gauge
