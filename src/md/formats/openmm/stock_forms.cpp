/// The expressions that OpenMM writes for CHARMM's terms, and that its users write for restraints.
#include "md/formats/openmm/stock_forms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "md/forces/custom/custom_forces.hpp"
#include "md/formats/openmm/pattern.hpp"
#include "md/system/checks.hpp"

namespace lockstep::md {
namespace {

/// A custom force of listed terms, and the pattern that its expression has matched.
class StockMatch {
 public:
  StockMatch(const CustomForce& force, const System& system)
      : force_(&force), energy_(scope_of(force, system), force.energy) {}

  /// A wildcard must stand for a number or a parameter, and for no coordinate.
  bool matches(const std::string& pattern) {
    captures_.clear();
    return energy_.matches(pattern, captures_) &&
           std::ranges::all_of(captures_, [&](const auto& capture) {
             return capture.second.name.empty() ||
                    std::ranges::count(force_->parameter_names, capture.second.name) > 0;
           });
  }

  [[nodiscard]] std::size_t terms() const {
    return force_->atoms.size() / force_->atoms_per_term();
  }

  template <std::size_t N>
  [[nodiscard]] std::array<int, N> atoms(std::size_t term) const {
    std::array<int, N> members{};
    std::ranges::copy(std::span(force_->atoms).subspan(N * term, N), members.begin());
    return members;
  }

  /// Returns a wildcard's value in one term, or 1 if the pattern has no such wildcard.
  [[nodiscard]] double value(const std::string& wildcard, std::size_t term) const {
    const auto found = captures_.find(wildcard);
    if (found == captures_.end() || found->second.name.empty()) {
      return found == captures_.end() ? 1 : found->second.value;
    }
    const std::vector<std::string>& names = force_->parameter_names;
    return force_->parameters[term * names.size() +
                              (std::ranges::find(names, found->second.name) - names.begin())];
  }

 private:
  const CustomForce* force_;
  ParsedExpression energy_;
  Captures captures_;
};

bool add_restraints(StockMatch& match, bool is_periodic, SystemFile& file) {
  const char* square =
      is_periodic ? "periodicdistance(x,y,z,_x,_y,_z)^2" : "((x-_x)^2+(y-_y)^2+(z-_z)^2)";
  if (std::ranges::none_of(
          std::array{"_k*{}", "_times*_k*{}", "_k/_over*{}", "_k*{}/_over", "_times/_over*_k*{}"},
          [&](const char* form) {
            return match.matches(fmt::format(fmt::runtime(form), square));
          })) {
    return false;
  }
  System& system = file.system;
  for (std::size_t term = 0; term < match.terms(); ++term) {
    const auto value = [&](const char* wildcard) { return match.value(wildcard, term); };
    const Restraint restraint{match.atoms<1>(term),
                              {value("x"), value("y"), value("z")},
                              value("k") * value("times") / value("over")};
    (is_periodic && system.box.exists() ? system.periodic_restraints : system.restraints)
        .push_back(restraint);
    if (is_periodic && !system.box.exists()) {
      file.periodic_restraints.push_back(restraint);
    }
  }
  return true;
}

bool add_impropers(StockMatch& match, System& system) {
  const bool wraps = match.matches("_k*min(d,2*3.141592653589793-d)^2; d=abs(theta-_angle)");
  if (!wraps && !match.matches("_k*(theta-_angle)^2")) {
    return false;
  }
  for (std::size_t term = 0; term < match.terms(); ++term) {
    system.impropers.push_back(
        {match.atoms<4>(term), match.value("angle", term), match.value("k", term), wraps});
  }
  return true;
}

bool add_lennard_jones_pairs(StockMatch& match, System& system) {
  if (!match.matches("4*_epsilon*((_sigma/r)^12-(_sigma/r)^6)")) {
    return false;
  }
  for (std::size_t term = 0; term < match.terms(); ++term) {
    system.lennard_jones_pairs.push_back(
        {match.atoms<2>(term), std::abs(match.value("sigma", term)), match.value("epsilon", term)});
  }
  return true;
}

bool has_system_exclusions(const CustomForce& force, const System& system) {
  std::vector<std::pair<int, int>> own;
  for (std::size_t first = 0; first < force.atoms.size(); first += 2) {
    own.emplace_back(std::minmax(force.atoms[first], force.atoms[first + 1]));
  }
  std::vector<std::pair<int, int>> excepted;
  excepted.reserve(system.exceptions.size());
  for (const Exception& pair : system.exceptions) {
    excepted.emplace_back(std::minmax(pair.atoms[0], pair.atoms[1]));
  }
  std::ranges::sort(own);
  std::ranges::sort(excepted);
  return own == excepted;
}

/// OpenMM's readers of force fields write the first form, and those of prmtops and PSFs the second.
std::optional<LennardJonesTable> table_in(const CustomForce& force, const System& system) {
  if (force.kind != CustomKind::nonbonded || force.parameter_names.size() != 1) {
    return std::nullopt;
  }
  const ParsedExpression energy(scope_of(force, system), force.energy);
  const std::string types = fmt::format("{0}1,{0}2", force.parameter_names[0]);
  Captures tables;
  const bool is_squared = energy.matches(fmt::format("(_a({0})/r^6)^2-_b({0})/r^6", types), tables);
  if (!is_squared && !energy.matches(fmt::format("_a({0})/r^12-_b({0})/r^6", types), tables)) {
    return std::nullopt;
  }
  const expression::Table& a = force.tables.at(tables.at("a").name);
  const expression::Table& b = force.tables.at(tables.at("b").name);
  LennardJonesTable table{.size = a.extents[0], .repulsion = a.values, .attraction = b.values};
  for (double& repulsion : table.repulsion) {
    repulsion *= is_squared ? repulsion : 1;
  }
  for (const double type : force.parameters) {
    if (type < 0 || type >= table.size || type != std::floor(type)) {
      return std::nullopt;
    }
    table.types.push_back(static_cast<int>(type));
  }
  const bool is_square = a.extents == b.extents && a.extents[0] == a.extents[1];
  return is_square && is_symmetric(table) ? std::optional(table) : std::nullopt;
}

}  // namespace

bool add_stock_terms(const CustomForce& force, SystemFile& file) {
  StockMatch match(force, file.system);
  if (force.kind == CustomKind::external) {
    return add_restraints(match, force.is_periodic, file);
  }
  return !force.is_periodic &&
         ((force.kind == CustomKind::torsion && add_impropers(match, file.system)) ||
          (force.kind == CustomKind::bond && add_lennard_jones_pairs(match, file.system)));
}

void adopt_lennard_jones_table(System& system) {
  // The table takes over the switch and the correction, so the atoms may have no terms of their
  // own.
  if (std::ranges::any_of(system.atoms, &Atom::epsilon)) {
    return;
  }
  std::vector<CustomForce>& forces = system.custom_forces;
  for (auto force = forces.begin(); force != forces.end(); ++force) {
    if (std::optional<LennardJonesTable> table = table_in(*force, system);
        table && force->groups.empty() && force->cutoff == system.cutoff &&
        force->is_periodic == system.box.exists() && has_system_exclusions(*force, system)) {
      system.lennard_jones_table = std::move(*table);
      system.switch_distance = force->switch_distance;
      system.has_dispersion_correction = force->has_long_range_correction;
      forces.erase(force);
      return;
    }
  }
}

}  // namespace lockstep::md
