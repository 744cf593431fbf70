/// Wilson and clover quarks: their action, and their Dirac operator on a gauge field.
///
///     D = A - kappa H,
///     H psi(x) = sum over mu of (1 - gamma_mu) U_mu(x) psi(x + mu) +
///                               (1 + gamma_mu) adjoint(U_mu(x - mu)) psi(x - mu),
///     A = 1 - kappa csw sum over mu < nu of gamma_mu gamma_nu (Q - adjoint(Q)) / 8 +
///         2 i kappa twisted_mass gamma_5,
///
/// where Q is the sum of the four plaquettes at x. In blocks of two spins, gamma_k is
/// ((0, -i sigma_k), (i sigma_k, 0)), gamma_t is ((0, 1), (1, 0)), and gamma_5 is diag(1, -1).
#pragma once

#include <array>
#include <complex>
#include <memory>
#include <span>
#include <vector>

#include "lockstep/gauge/field.hpp"
#include "lockstep/io/parameters.hpp"
#include "lockstep/krylov/solver.hpp"

namespace lockstep::gauge {

/// The quarks' boundary condition in time on a periodic lattice. On an open lattice they vanish on
/// both end slices instead. In space they are periodic.
enum class QuarkBoundary : std::uint8_t { antiperiodic, periodic };

struct QuarkAction {
  io::Setting<double> kappa = io::Default(0);  ///< The hopping parameter. 0 stands for no quarks.
  io::Setting<double> csw = io::Default(0);    ///< The clover coefficient.
  io::Setting<double> twisted_mass = io::Default(0);  ///< The twisted mass mu, in lattice units.
  io::Setting<QuarkBoundary> boundary = io::Default(QuarkBoundary::antiperiodic);
  /// On an open lattice, A gains 2 kappa (cf - 1) on the two slices next to the ends.
  io::Setting<double> cf = io::Default(1);
};

io::Parameters parameters_of(QuarkAction& action);

/// The options of every solve with the Dirac operator.
struct QuarkSolverSettings {
  io::Setting<krylov::Precision> precision = io::Default(krylov::SolverSettings().precision);
  io::Setting<int> max_iterations = io::Default(krylov::SolverSettings().max_iterations);

  [[nodiscard]] krylov::SolverSettings with_tolerance(double tolerance) const {
    return {.tolerance = tolerance, .max_iterations = max_iterations, .precision = precision};
  }
};

io::Parameters parameters_of(QuarkSolverSettings& settings);

/// A gauge field on which the Dirac operator can't be inverted: its clover term is singular, or no
/// solver converges. All ranks throw it together.
class ExceptionalField : public Error {
 public:
  using Error::Error;
};

/// A rank's part of a quark field, on the host. The indices, slowest first, are t, z, y, x, spin
/// and colour.
using HostSpinors = std::vector<std::complex<double>>;

/// The Dirac operator, for a program that makes its own sources and contractions. Every rank makes
/// every call. A field's values on the end slices of an open lattice are taken as zero.
class DiracOperator {
 public:
  /// Takes the links, reunitarised. Throws an `InputError`, before allocating, if quarks don't suit
  /// the lattice or don't fit the memory, and `ExceptionalField` for a singular clover term.
  DiracOperator(const comm::Context& context, const Configuration& links,
                const QuarkAction& action);
  DiracOperator(DiracOperator&&) noexcept;
  DiracOperator& operator=(DiracOperator&&) noexcept;
  ~DiracOperator();

  /// Returns D psi.
  HostSpinors apply(const HostSpinors& psi);

  struct Solution {
    HostSpinors psi;
    krylov::Outcome outcome;  ///< Its residual is |source - D psi| / |source|.
  };
  /// Solves D psi = source from zero, or throws `ExceptionalField`.
  Solution solve(const HostSpinors& source, const krylov::SolverSettings& settings = {});

  /// The sums of log |det A| over the even sites and over the odd ones.
  [[nodiscard]] std::array<double, 2> log_det_diagonal() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lockstep::gauge
