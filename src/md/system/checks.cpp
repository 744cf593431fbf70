/// Lists the numbers of each kind of term once, for both the range checks and the digests.
#include "md/system/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "lockstep/error.hpp"
#include "md/system/constants.hpp"

namespace lockstep::md {
namespace {

/// One of a term's numbers, with its allowed range.
struct RangedValue {
  std::string_view name;
  double value;
  double min;
  double max;
};

constexpr double kMaxLength = 1e6;  // The unit is nm.
constexpr double kMaxForceConstant = 1e12;
constexpr double kMaxCharge = 1e3;

std::vector<RangedValue> numbers_of(const Atom& atom) {
  return {{"mass", atom.mass, atom.mass == 0 ? 0 : 1e-6, 1e12},
          {"charge", atom.charge, -kMaxCharge, kMaxCharge},
          {"sigma", atom.sigma, 0, 100},
          {"epsilon", atom.epsilon, 0, 1e6}};
}
std::vector<RangedValue> numbers_of(const Bond& bond) {
  return {{"length", bond.length, 0, kMaxLength},
          {"force constant", bond.k, -kMaxForceConstant, kMaxForceConstant}};
}
std::vector<RangedValue> numbers_of(const Angle& angle) {
  return {{"angle, in radians,", angle.angle, -7, 7},
          {"force constant", angle.k, -kMaxForceConstant, kMaxForceConstant}};
}
std::vector<RangedValue> numbers_of(const Torsion& torsion) {
  return {{"periodicity", static_cast<double>(torsion.periodicity), 0, 100},
          {"phase", torsion.phase, -1e3, 1e3},
          {"force constant", torsion.k, -kMaxForceConstant, kMaxForceConstant}};
}
std::vector<RangedValue> numbers_of(const Exception& pair) {
  return {{"charge product", pair.charge_product, -1e6, 1e6},
          {"sigma", pair.sigma, 0, 100},
          {"epsilon", pair.epsilon, 0, 1e6}};
}
std::vector<RangedValue> numbers_of(const Restraint& restraint) {
  const auto [x, y, z] = restraint.position;
  return {{"x", x, -kMaxLength, kMaxLength},
          {"y", y, -kMaxLength, kMaxLength},
          {"z", z, -kMaxLength, kMaxLength},
          {"force constant", restraint.k, -kMaxForceConstant, kMaxForceConstant}};
}
std::vector<RangedValue> numbers_of(const Constraint& constraint) {
  return {{"length", constraint.length, 1e-3, 100}};
}
std::vector<RangedValue> numbers_of(const SolventAtom& atom) {
  return {{"charge", atom.charge, -kMaxCharge, kMaxCharge},
          {"radius", atom.radius, kRadiusOffset + 1e-3, 100},
          {"scale", atom.scale, 0, 100}};
}
std::vector<RangedValue> numbers_of(const Solvent& solvent) {
  return {{"model", static_cast<double>(solvent.model), 0, 3},
          {"form", solvent.is_custom ? 1.0 : 0.0, 0, 1},
          {"solute dielectric", solvent.solute_dielectric, 1e-3, 1e12},
          {"solvent dielectric", solvent.solvent_dielectric, 1e-3, 1e12},
          {"kappa", solvent.kappa, 0, 1e3},
          {"surface tension", solvent.surface_tension, -1e6, 1e6},
          {"cut-off", solvent.cutoff, 0, kMaxLength},
          {"shift", solvent.shift, 0, 1e3}};
}
std::vector<RangedValue> numbers_of(const System& system) {
  return {{"cut-off", system.cutoff, 0, kMaxLength},
          {"reaction field's dielectric", system.outer_dielectric, 0, 1e12}};
}
std::vector<RangedValue> numbers_of(std::uint64_t interval) {
  return {{"interval", static_cast<double>(interval), 0, kMaxSteps}};
}

/// Calls `visit(name of the part, name of one term, terms)` for each part of a system. A part that
/// is no list has an empty name for its term.
template <class Visit>
void each_part(const System& system, const Visit& visit) {
  visit("atoms", "atom", system.atoms);
  visit("bonds", "bond", system.bonds);
  visit("angles", "angle", system.angles);
  visit("torsions", "torsion", system.torsions);
  visit("exceptions", "exception", system.exceptions);
  visit("restraints", "restraint", system.restraints);
  visit("constraints", "constraint", system.constraints);
  visit("Born radii", "generalised Born atom", system.solvent.atoms);
  visit("solvent", "", std::span(&system.solvent, 1));
  visit("cut-off", "", std::span(&system, 1));
  visit("motion removal", "", std::span(&system.remove_motion_every, 1));
}

template <class T>
std::span<const int> atoms_in([[maybe_unused]] const T& term) {
  if constexpr (requires { std::span<const int>(term.atoms); }) {
    return term.atoms;
  } else {
    return {};
  }
}

/// Describes what is wrong with a term, or returns an empty string.
template <class T>
std::string range_error_of(const T& term, std::int64_t atoms) {
  const std::span<const int> members = atoms_in(term);
  for (const int atom : members) {
    if (atom < 0 || atom >= atoms) {
      return fmt::format("it names atom {}, and the atoms are 0 to {}", atom, atoms - 1);
    }
    if (std::ranges::count(members, atom) > 1) {
      return fmt::format("it names atom {} twice", atom);
    }
  }
  for (const RangedValue& number : numbers_of(term)) {
    if (std::isnan(number.value) || number.value < number.min || number.value > number.max) {
      return fmt::format("its {} is {}, expected {:g} to {:g}", number.name, number.value,
                         number.min, number.max);
    }
  }
  return {};
}

template <class T>
void refuse_repeats(const std::vector<T>& terms, std::string_view name) {
  std::vector<std::pair<int, int>> pairs;
  pairs.reserve(terms.size());
  for (const T& term : terms) {
    pairs.emplace_back(std::minmax(term.atoms[0], term.atoms[1]));
  }
  std::ranges::sort(pairs);
  if (const auto repeat = std::ranges::adjacent_find(pairs); repeat != pairs.end()) {
    throw InputError(fmt::format("atoms {} and {} (counted from 0) have two {}", repeat->first,
                                 repeat->second, name));
  }
}

}  // namespace

void validate(const System& system) {
  constexpr std::size_t kMaxTerms = 100'000'000;
  const std::int64_t atoms = std::ssize(system.atoms);
  if (atoms == 0 || atoms > kMaxAtoms) {
    throw InputError(fmt::format("the system has {} atoms, expected 1 to {}", atoms, kMaxAtoms));
  }
  if (const auto spheres = std::ssize(system.solvent.atoms);
      spheres != (system.solvent.model == SolventModel::none ? 0 : atoms)) {
    throw InputError(
        fmt::format("the system has {} atoms, and its solvent has {}", atoms, spheres));
  }
  each_part(system, [&](std::string_view part, std::string_view one, const auto& terms) {
    if (terms.size() > kMaxTerms) {
      throw InputError(
          fmt::format("the system has {} {}, past the limit of {}", terms.size(), part, kMaxTerms));
    }
    for (std::size_t i = 0; i < terms.size(); ++i) {
      if (const std::string error = range_error_of(terms[i], atoms); !error.empty()) {
        throw InputError(one.empty() ? fmt::format("the {}: {}", part, error)
                                     : fmt::format("{} {} (counted from 0): {}", one, i, error));
      }
    }
  });
  refuse_repeats(system.exceptions, "exceptions");
  refuse_repeats(system.constraints, "constraints");
}

void check_vectors(const System& system, std::span<const double> values, std::string_view what) {
  if (values.size() != 3 * system.atoms.size()) {
    throw InputError(fmt::format("there are {} of {:.10g} atoms, and the system has {}", what,
                                 static_cast<double>(values.size()) / 3, system.atoms.size()));
  }
  const auto out_of_range =
      std::ranges::find_if_not(values, [](double value) { return std::abs(value) < kMaxLength; });
  if (out_of_range != values.end()) {
    throw InputError(
        fmt::format("the {} hold {} for atom {} (counted from 0), expected a magnitude under {:g}",
                    what, *out_of_range, (out_of_range - values.begin()) / 3, kMaxLength));
  }
}

void check_state(const System& system, const State& state) {
  check_vectors(system, state.positions, "positions");
  if (!state.velocities.empty()) {
    check_vectors(system, state.velocities, "velocities");
  }
  if (!state.provenance.reference.empty()) {
    check_vectors(system, state.provenance.reference, "reference positions");
  }
  if (state.step > kMaxSteps) {
    throw InputError(
        fmt::format("the state is at step {}, past the limit of {}", state.step, kMaxSteps));
  }
}

std::map<std::string, reduce::Digest> digests_of(const System& system) {
  std::map<std::string, reduce::Digest> digests;
  each_part(system, [&](const char* part, std::string_view /*one*/, const auto& terms) {
    std::vector<double> values;
    for (const auto& term : terms) {
      std::ranges::copy(atoms_in(term), std::back_inserter(values));
      std::ranges::transform(numbers_of(term), std::back_inserter(values), &RangedValue::value);
    }
    digests[part] = reduce::Digest::of(part, values);
  });
  return digests;
}

reduce::Digest digest_of(const State& state) {
  return reduce::Digest::of("positions", state.positions) +
         reduce::Digest::of("velocities", state.velocities);
}

}  // namespace lockstep::md
