#include "md/force_field.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "lockstep/error.hpp"

namespace lockstep::md {
namespace {

double offset_radius(const SolventAtom& atom) { return atom.radius - kRadiusOffset; }
double scaled_radius(const SolventAtom& atom) { return atom.scale * offset_radius(atom); }

template <class Value>
double largest(const Solvent& solvent, const Value& value) {
  double most = 0;
  for (const SolventAtom& atom : solvent.atoms) {
    most = std::max(most, value(atom));
  }
  return most;
}

double squared_or_infinite(double cutoff) {
  return cutoff > 0 ? cutoff * cutoff : std::numeric_limits<double>::infinity();
}

PairLaws<double> laws_of(const System& system) {
  const Solvent& solvent = system.solvent;
  const double coulomb = solvent.is_custom ? kCustomCoulomb / kCoulomb : 1;
  PairLaws<double> laws{
      .cutoff_squared = squared_or_infinite(system.cutoff),
      .solvent_cutoff_squared =
          solvent.model == SolventModel::none ? 0 : squared_or_infinite(solvent.cutoff),
      .screening = {coulomb / solvent.solute_dielectric, coulomb / solvent.solvent_dielectric,
                    solvent.kappa, solvent.shift}};
  if (system.cutoff > 0) {
    const double outer = system.outer_dielectric;
    laws.field = (outer - 1) / ((2 * outer + 1) * system.cutoff * laws.cutoff_squared);
    laws.field_shift = 3 * outer / ((2 * outer + 1) * system.cutoff);
  }
  return laws;
}

/// With a margin for the rounding of a tile's gap.
template <class Real>
Reach<Real> reach_of(double far_squared, double cutoff_squared) {
  constexpr double kMargin = 1.0001;
  return {static_cast<Real>(far_squared), static_cast<Real>(cutoff_squared * kMargin)};
}

/// The most contributions that an atom's sum gets: one from each atom, tile, strip and bonded term.
std::uint64_t most_terms(const System& system) {
  std::vector<std::uint64_t> bonded(system.atoms.size());
  const auto count = [&](const auto& terms) {
    for (const auto& term : terms) {
      for (const int atom : term.atoms) {
        ++bonded[atom];
      }
    }
  };
  count(system.bonds);
  count(system.angles);
  count(system.torsions);
  count(system.exceptions);
  count(system.restraints);
  return system.atoms.size() + 2 * (system.atoms.size() / kBlockAtoms + 3) +
         std::ranges::max(bonded);
}

/// In mixed precision, each of the three sums of a step has one limb for up to 60,000 atoms. Its
/// resolution is well under the rounding of the floats that it adds.
reduce::AccumulatorShape sum_shape(const System& system, Precision precision, ForceRange range,
                                   int components, double limit) {
  constexpr double kOneLimb = 0x1p46;
  constexpr double kClashLimit = 0x1p100;
  return {.items = std::ssize(system.atoms),
          .components = components,
          .resolution = limit / kOneLimb * (precision == Precision::mixed ? 1 : 0x1p-26),
          .limit = range == ForceRange::motion ? limit : kClashLimit,
          .terms = most_terms(system)};
}

constexpr double kBornSumLimit = 0x1p12;
constexpr double kByBornLimit = 0x1p20;
constexpr double kForceLimit = 0x1p26;

constexpr reduce::AccumulatorShape kEnergyShape{.items = kTerms,
                                                .replicas = 128,
                                                .resolution = 0x1p-50,
                                                .limit = 0x1p100,
                                                .terms = std::uint64_t{1} << 32};

/// Returns the count of atoms.
int admit(const comm::Context& context, const System& system) {
  // Tables, sums and clusters, the vectors of an integrator or a minimiser, and their host copies.
  constexpr double kAtomBytes = 1500;
  constexpr double kTermBytes = sizeof(Twist) + sizeof(TileMask);
  validate(system);
  const std::size_t terms = system.bonds.size() + system.angles.size() + system.torsions.size() +
                            system.exceptions.size() + system.restraints.size();
  const double bytes = kAtomBytes * static_cast<double>(system.atoms.size()) +
                       kTermBytes * static_cast<double>(terms);
  context.require_memory({.device = bytes, .host = bytes},
                         fmt::format("a system of {} atoms", system.atoms.size()));
  return static_cast<int>(system.atoms.size());
}

/// A rank's part of the terms that aren't zero.
template <class T, class IsZero>
exec::Buffer<T> own_terms(exec::Device& device, std::vector<T> terms, Shard shard,
                          const IsZero& is_zero) {
  std::erase_if(terms, is_zero);
  const std::uint64_t first = exec::share(terms.size(), shard.rank, shard.ranks);
  const std::uint64_t end = exec::share(terms.size(), shard.rank + 1, shard.ranks);
  return {device, std::span<const T>(terms).subspan(first, end - first)};
}

Solvent without_atoms(Solvent solvent) {
  solvent.atoms = std::vector<SolventAtom>();
  return solvent;
}

}  // namespace

ForceField::ForceField(const comm::Context& context, const System& system, Precision precision,
                       ForceRange range)
    : context_(&context),
      atoms_(admit(context, system)),
      shard_{context.ranks().rank(), context.ranks().size()},
      precision_(precision),
      solvent_(without_atoms(system.solvent)),
      laws_(laws_of(system)),
      far_squared_(std::pow(
          std::max(kFarRadii * largest(system.solvent, scaled_radius),
                   largest(system.solvent, offset_radius) + largest(system.solvent, scaled_radius)),
          2)),
      tiles_(context.device(), system, shard_),
      bonded_(bonded_tables(context.device(), system, shard_)),
      table_(atom_tables(context.device(), system)),
      born_sums_(context, sum_shape(system, precision, range, 1, kBornSumLimit)),
      by_born_(context, sum_shape(system, precision, range, 1, kByBornLimit)),
      forces_(context, sum_shape(system, precision, range, 3, kForceLimit)),
      energies_(context, kEnergyShape),
      totals_(context.device(), kTerms) {}

ForceField::BondedTables ForceField::bonded_tables(exec::Device& device, const System& system,
                                                   Shard shard) {
  std::vector<Twist> twists;
  twists.reserve(system.torsions.size());
  for (const Torsion& torsion : system.torsions) {
    twists.push_back({torsion.atoms, torsion.periodicity, torsion.k, std::cos(torsion.phase),
                      std::sin(torsion.phase)});
  }
  const auto is_slack = [](const auto& term) { return term.k == 0; };
  const auto is_exclusion = [](const Exception& pair) {
    return pair.charge_product == 0 && pair.epsilon == 0;
  };
  return {own_terms(device, twists, shard, is_slack),
          own_terms(device, system.angles, shard, is_slack),
          own_terms(device, system.exceptions, shard, is_exclusion),
          own_terms(device, system.bonds, shard, is_slack),
          own_terms(device, system.restraints, shard, is_slack)};
}

ForceField::AtomTables ForceField::atom_tables(exec::Device& device, const System& system) {
  // In a vacuum the solvent's columns hold zeros, and its radii ones, for the passes that read
  // them.
  const auto column = [&](const auto& atoms, const auto& value) {
    std::vector<double> values(system.atoms.size());
    std::ranges::transform(atoms, values.begin(), value);
    return Column(device, values);
  };
  const auto ones = [&] { return column(system.atoms, [](const Atom&) { return 1.0; }); };
  // Both charges are rounded alike, so the solvent screens their rounding errors too.
  const auto scaled_charge = [](const auto& atom) { return atom.charge * std::sqrt(kCoulomb); };
  const std::vector<SolventAtom>& spheres = system.solvent.atoms;
  const double widest = largest(system.solvent, offset_radius);
  return {.charge = column(system.atoms, scaled_charge),
          .half_sigma = column(system.atoms, [](const Atom& atom) { return atom.sigma / 2; }),
          .root_epsilon =
              column(system.atoms, [](const Atom& atom) { return 2 * std::sqrt(atom.epsilon); }),
          .solvent_charge = column(spheres, scaled_charge),
          .offset_radius = column(spheres, offset_radius),
          .scaled_radius = column(spheres, scaled_radius),
          .close_squared = column(spheres,
                                  [&](const SolventAtom& atom) {
                                    return std::pow(std::max(kSeriesRadii * scaled_radius(atom),
                                                             widest + scaled_radius(atom)),
                                                    2);
                                  }),
          .born = ones(),
          .decay = ones(),
          .slope = ones(),
          .chain = ones()};
}

template <class Real, bool kForces, bool kCutoff>
void ForceField::descreen_as(Vectors positions) const {
  const DescreeningPass<Real, kForces, kCutoff> pass{
      .positions = positions,
      .spheres = {table_.offset_radius.data(), table_.scaled_radius.data(),
                  table_.close_squared.data(), table_.chain.data(), !solvent_.is_custom},
      .reach = reach_of<Real>(far_squared_, laws_.solvent_cutoff_squared),
      .cutoff_squared = static_cast<Real>(laws_.solvent_cutoff_squared),
      .results = (kForces ? forces_ : born_sums_).partials()};
  launch(context_->device(), Strips<DescreeningPass<Real, kForces, kCutoff>>{tiles_.grid(), pass});
}

template <bool kForces>
void ForceField::descreen(Vectors positions) const {
  if (precision_ == Precision::fp64) {
    descreen_as<double, kForces, true>(positions);
  } else if (solvent_.cutoff > 0) {
    descreen_as<float, kForces, true>(positions);
  } else {
    descreen_as<float, kForces, false>(positions);
  }
}

template <class Real, Formula kFormula>
void ForceField::interact_as(Vectors positions) const {
  const auto real = [](double value) { return static_cast<Real>(value); };
  const Screening<double>& screening = laws_.screening;
  const InteractionPass<Real, kFormula> pass{
      .positions = positions,
      .atoms = {table_.charge.data(), table_.half_sigma.data(), table_.root_epsilon.data(),
                table_.solvent_charge.data(), table_.born.data(), table_.decay.data()},
      .reach = reach_of<Real>(0, std::max(laws_.cutoff_squared, laws_.solvent_cutoff_squared)),
      .laws = {real(laws_.cutoff_squared),
               real(laws_.field),
               real(laws_.field_shift),
               real(laws_.solvent_cutoff_squared),
               {real(screening.inner), real(screening.outer), real(screening.kappa),
                real(screening.shift)}},
      .forces = forces_.partials(),
      .by_born = by_born_.partials(),
      .energies = energies_.partials()};
  launch(context_->device(), Strips<InteractionPass<Real, kFormula>>{tiles_.grid(), pass});
}

void ForceField::interact(Vectors positions, bool with_energies) const {
  const bool has_salt = solvent_.kappa > 0;
  if (precision_ == Precision::fp64) {
    if (with_energies) {
      interact_as<double, Formula::energy>(positions);
    } else {
      interact_as<double, Formula::salted>(positions);
    }
  } else if (with_energies) {
    interact_as<float, Formula::energy>(positions);
  } else if (solvent_.model == SolventModel::none) {
    interact_as<float, Formula::vacuum>(positions);
  } else if (has_salt) {
    interact_as<float, Formula::salted>(positions);
  } else if (std::isfinite(std::min(laws_.cutoff_squared, laws_.solvent_cutoff_squared))) {
    interact_as<float, Formula::cut>(positions);
  } else {
    interact_as<float, Formula::plain>(positions);
  }
}

void ForceField::add_forces(Vectors positions, const Clock& clock, bool with_energies,
                            const Riders& riders) const {
  const bool has_solvent = solvent_.model != SolventModel::none;
  const int spheres = has_solvent ? atoms_ : 0;
  const BornRadii radii{spheres,
                        solvent_.model,
                        table_.offset_radius.data(),
                        born_sums_.partials(),
                        table_.born.data(),
                        table_.slope.data(),
                        table_.decay.data(),
                        clock};
  const BondedTerms bonded{list_of(bonded_.torsions),   list_of(bonded_.angles),
                           list_of(bonded_.exceptions), list_of(bonded_.bonds),
                           list_of(bonded_.restraints), positions,
                           forces_.partials(),          energies(with_energies)};
  const ChainFactors chain{.atoms = spheres,
                           .screening = laws_.screening,
                           .surface_tension = solvent_.surface_tension,
                           .charge = table_.solvent_charge.data(),
                           .offset_radius = table_.offset_radius.data(),
                           .born = table_.born.data(),
                           .slope = table_.slope.data(),
                           .by_born = by_born_.partials(),
                           .chain = table_.chain.data(),
                           .shard = shard_,
                           .energies = energies(with_energies),
                           .clock = clock};
  if (has_solvent) {
    descreen<false>(positions);
    born_sums_.sum_over_ranks();
  }
  launch(context_->device(), AfterSums{{radii, riders.sum_drift}, bonded});
  interact(positions, with_energies);
  if (has_solvent) {
    by_born_.sum_over_ranks();
  }
  launch(context_->device(), AfterPairs{{chain, riders.take_drift}, riders.noise});
  if (has_solvent) {
    descreen<true>(positions);
  }
  forces_.sum_over_ranks();
}

std::vector<double> ForceField::take_energies() const {
  energies_.merge_into(totals_.span());
  return totals_.download();
}

Energy potential_of(std::span<const double> terms) {
  return {terms[kBonds],     terms[kAngles],  terms[kTorsions],
          terms[kNonbonded], terms[kSolvent], terms[kRestraints]};
}

}  // namespace lockstep::md
