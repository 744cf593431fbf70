/// The Dirac operator on the host's quark fields.
#include "gauge/quarks/even_odd.hpp"
#include "gauge/quarks/host_spinors.hpp"

namespace lockstep::gauge {

struct DiracOperator::State {
  State(const comm::Context& context, const Configuration& links, const QuarkAction& action)
      : lattice(context, theory_of(links), links.lattice.split(), {action}),
        dirac(lattice, action),
        solver(context) {}

  QuarkLattice lattice;
  Dirac dirac;
  krylov::Solver solver;
};

DiracOperator::DiracOperator(const comm::Context& context, const Configuration& links,
                             const QuarkAction& action) {
  QuarkAction checked = action;
  io::validate(parameters_of(checked));
  state_ = std::make_unique<State>(context, links, action);
  state_->lattice.field().set_links(links, Unitarity::restored);
  state_->lattice.update_links();
  state_->dirac.update();
}

DiracOperator::DiracOperator(DiracOperator&&) noexcept = default;
DiracOperator& DiracOperator::operator=(DiracOperator&&) noexcept = default;
DiracOperator::~DiracOperator() = default;

HostSpinors DiracOperator::apply(const HostSpinors& psi) {
  const QuarkField product = state_->lattice.make_field();
  state_->dirac.apply(uploaded(state_->lattice, psi), product);
  return downloaded(state_->lattice, product);
}

DiracOperator::Solution DiracOperator::solve(const HostSpinors& source,
                                             const krylov::SolverSettings& settings) {
  const QuarkField psi = state_->lattice.make_field();
  const krylov::Outcome outcome =
      solve_dirac(state_->dirac, state_->solver, uploaded(state_->lattice, source), psi, settings)
          .front();
  return {downloaded(state_->lattice, psi), outcome};
}

std::array<double, 2> DiracOperator::log_det_diagonal() const { return state_->dirac.log_det(); }

}  // namespace lockstep::gauge
