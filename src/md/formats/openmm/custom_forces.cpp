/// Reads OpenMM's custom external, bonded and nonbonded forces.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/text/strings.hpp"
#include "md/forces/custom/custom_forces.hpp"
#include "md/formats/openmm/forces.hpp"
#include "md/formats/openmm/stock_forms.hpp"

namespace lockstep::md {
namespace {

/// The names of a kind of force, and of its elements.
struct CustomLayout {
  std::string_view type;
  CustomKind kind;
  std::string_view parameters;
  std::string_view list;
  std::string_view term;
};

constexpr auto kCustomLayouts = std::to_array<CustomLayout>(
    {{"CustomExternalForce", CustomKind::external, "PerParticleParameters", "Particles",
      "Particle"},
     {"CustomBondForce", CustomKind::bond, "PerBondParameters", "Bonds", "Bond"},
     {"CustomAngleForce", CustomKind::angle, "PerAngleParameters", "Angles", "Angle"},
     {"CustomTorsionForce", CustomKind::torsion, "PerTorsionParameters", "Torsions", "Torsion"}});

void read_parameters(const XmlElement& term, CustomForce& force) {
  for (std::size_t k = 1; k <= force.parameter_names.size(); ++k) {
    force.parameters.push_back(term.real(fmt::format("param{}", k)));
  }
}

/// A computed value depends on an atom's parameters alone, and so becomes one more of them.
void add_computed_value(const XmlElement& value, CustomForce& force, const System& system) {
  expression::Graph graph({force.parameter_names, system.parameters, force.tables});
  const expression::Program program = compile(graph, {graph.parse(value.text("expression"))});
  const std::size_t width = force.parameter_names.size();
  std::vector<double> widened;
  for (std::size_t atom = 0; atom < system.atoms.size(); ++atom) {
    const std::span own = std::span(force.parameters).subspan(atom * width, width);
    widened.insert(widened.end(), own.begin(), own.end());
    widened.push_back(program(own));
  }
  force.parameters = std::move(widened);
  force.parameter_names.emplace_back(value.text("name"));
}

std::vector<int> members_of(const XmlElement& group, std::string_view set) {
  std::vector<int> atoms;
  for (const XmlElement& particle : group.items(set, "Particle")) {
    atoms.push_back(particle.whole("index"));
  }
  return atoms;
}

}  // namespace

std::vector<std::string> names_in(const XmlElement& force, std::string_view list) {
  std::vector<std::string> names;
  for (const XmlElement& parameter : force.items(list, "Parameter")) {
    names.emplace_back(parameter.text("name"));
  }
  return names;
}

std::map<std::string, expression::Table> tables_of(const XmlElement& force) {
  std::map<std::string, expression::Table> tables;
  for (const XmlElement& function : force.items("Functions", "Function")) {
    expression::Table& table = tables[std::string(function.text("name"))];
    for (const XmlElement& value : function.items("Values", "Value")) {
      table.values.push_back(value.real("v"));
    }
    const std::string_view type = function.text("type");
    if (same_name(type, "Continuous1DFunction")) {
      table.min = function.real("min");
      table.max = function.real("max");
      table.is_periodic = function.whole("periodic", 0) != 0;
    } else if (same_name(type, "Discrete1DFunction")) {
      table.extents = {static_cast<int>(table.values.size())};
    } else if (same_name(type, "Discrete2DFunction")) {
      table.extents = {function.whole("xsize"), function.whole("ysize")};
    } else if (same_name(type, "Discrete3DFunction")) {
      table.extents = {function.whole("xsize"), function.whole("ysize"), function.whole("zsize")};
    } else {
      function.refuse(fmt::format("a table of the type {} is not supported", io::in_quotes(type)));
    }
  }
  return tables;
}

void read_custom_terms(const XmlElement& force, SystemFile& file) {
  const CustomLayout& layout = *std::ranges::find_if(kCustomLayouts, [&](const CustomLayout& one) {
    return same_name(one.type, force.text("type"));
  });
  force.expect({layout.parameters, "GlobalParameters", "EnergyParameterDerivatives", layout.list},
               3);
  CustomForce custom{layout.kind, std::string(force.text("energy")),
                     names_in(force, layout.parameters)};
  const bool is_external = layout.kind == CustomKind::external;
  if (is_external ? custom.energy.find("periodicdistance") != std::string::npos
                  : force.whole("usesPeriodic", 0) != 0) {
    make_periodic(custom, file);
  }
  for (const XmlElement& term : force.items(layout.list, layout.term)) {
    for (int k = 1; k <= custom.atoms_per_term(); ++k) {
      custom.atoms.push_back(term.whole(is_external ? "index" : fmt::format("p{}", k)));
    }
    read_parameters(term, custom);
  }
  force.within([&] {
    program_of(custom, file.system);
    if (!add_stock_terms(custom, file)) {
      file.system.custom_forces.push_back(std::move(custom));
    }
  });
}

void read_custom_nonbonded(const XmlElement& force, SystemFile& file) {
  force.expect(
      {"PerParticleParameters", "GlobalParameters", "ComputedValues", "EnergyParameterDerivatives",
       "Particles", "Exclusions", "Functions", "InteractionGroups"},
      3);
  CustomForce custom{
      .kind = CustomKind::nonbonded,
      .energy = std::string(force.text("energy")),
      .parameter_names = names_in(force, "PerParticleParameters"),
      .tables = tables_of(force),
      .is_periodic = force.whole("method") == static_cast<int>(NonbondedMethod::periodic),
      .cutoff = cutoff_of(force, NonbondedMethod::periodic)};
  custom.switch_distance = switch_distance_of(force, custom.cutoff);
  custom.has_long_range_correction =
      custom.is_periodic && force.whole("useLongRangeCorrection", 0) != 0;
  const std::vector<XmlElement> particles = force.items("Particles", "Particle");
  check_count(force, particles.size(), file.system);
  for (const XmlElement& particle : particles) {
    read_parameters(particle, custom);
  }
  for (const XmlElement& pair : force.items("Exclusions", "Exclusion")) {
    custom.atoms.insert(custom.atoms.end(), {pair.whole("p1"), pair.whole("p2")});
  }
  for (const XmlElement& group : force.items("InteractionGroups", "InteractionGroup")) {
    custom.groups.push_back({members_of(group, "Set1"), members_of(group, "Set2")});
  }
  for (const XmlElement& value : force.items("ComputedValues", "Value")) {
    value.within([&] { add_computed_value(value, custom, file.system); });
  }
  force.within([&] { program_of(custom, file.system); });
  file.system.custom_forces.push_back(std::move(custom));
}

}  // namespace lockstep::md
