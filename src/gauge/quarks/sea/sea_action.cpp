/// Sets up the flavours, and sums their actions and forces.
#include "gauge/quarks/sea/sea_action.hpp"

#include <fmt/format.h>

#include "gauge/quarks/kernels/spinor.hpp"

namespace lockstep::gauge {

QuarkNeeds needs_of(const SeaQuarks& quarks) {
  // A multi-shift solve holds a solution, a correction and a direction for each pole.
  const double poles = quarks.kappa_strange > 0 ? 3.0 * krylov::kMaxColumns : 0;
  return {.action = quarks.action,
          .operators = (quarks.action.kappa > 0 ? 1 : 0) + (quarks.kappa_strange > 0 ? 1 : 0),
          .vectors = static_cast<double>(quarks.hasenbusch->size()) + 2 + poles,
          .has_force = true};
}

SeaAction::SeaAction(const comm::Context& context, MolecularDynamics& dynamics,
                     const SeaQuarks& quarks, const comm::Split& split)
    : dynamics_(&dynamics),
      for_force_(quarks.solver.with_tolerance(quarks.force_tolerance)),
      for_action_(quarks.solver.with_tolerance(quarks.action_tolerance)),
      lattice_(context, dynamics.on_device().theory, split, needs_of(quarks)),
      solver_{krylov::Solver(context)},
      force_(lattice_, quarks.action.csw != 0) {
  if (quarks.action.kappa > 0) {
    add_flavours(2, quarks.action, two_flavour_factors(quarks.hasenbusch));
  }
  if (quarks.kappa_strange > 0) {
    const auto sites = static_cast<double>(exec::volume(lattice_.setup().theory.size));
    add_flavours(1, quarks.single_flavour(),
                 {one_flavour_factor({quarks.strange_min, quarks.strange_max},
                                     sites / 2 * kSpins * lattice_.colours())});
  }
}

void SeaAction::add_flavours(int count, const QuarkAction& action,
                             const std::vector<DeterminantFactor>& factors) {
  Flavours& added = flavours_.emplace_back(Flavours{count, {lattice_, action}});
  for (const DeterminantFactor& factor : factors) {
    added.fields.emplace_back(added.dirac, solver_, factor,
                              fmt::format("gauge.pseudofermion.{}.{}", count, added.fields.size()));
  }
}

void SeaAction::take_links() {
  lattice_.field().copy_links(dynamics_->on_device());
  lattice_.update_links();
  for (Flavours& flavours : flavours_) {
    flavours.dirac.update();
  }
}

void SeaAction::refresh(std::uint64_t seed, std::uint64_t trajectory) {
  solver_.iterations = 0;
  take_links();
  for (Flavours& flavours : flavours_) {
    for (Pseudofermion& field : flavours.fields) {
      field.draw(seed, trajectory, for_action_);
    }
  }
}

double SeaAction::value(double /*plaquette*/) {
  take_links();
  double action = 0;
  for (Flavours& flavours : flavours_) {
    action -= flavours.count * (flavours.dirac.log_det()[kEven] + flavours.dirac.log_det()[kOdd]);
    for (Pseudofermion& field : flavours.fields) {
      action += field.action(for_action_);
    }
  }
  return action;
}

void SeaAction::kick(double time) {
  take_links();
  force_.reset();
  for (Flavours& flavours : flavours_) {
    force_.add_diagonal(flavours.dirac, flavours.count);
    for (Pseudofermion& field : flavours.fields) {
      const krylov::Vectors x = field.solve_for_force(for_force_);
      for (int k = 0; k < x.columns; ++k) {
        force_.add_pole(flavours.dirac, field.force_poles()[k].residue, x.column(k));
      }
    }
  }
  force_.kick(*dynamics_, time);
}

}  // namespace lockstep::gauge
