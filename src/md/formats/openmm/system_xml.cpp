/// Reads a System in the format of OpenMM's XmlSerializer. `kForceReaders` lists the supported
/// forces.
#include "md/formats/openmm/system_xml.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/strings.hpp"
#include "md/formats/openmm/forces.hpp"
#include "md/formats/openmm/stock_forms.hpp"
#include "md/formats/refusals.hpp"
#include "md/system/checks.hpp"
#include "md/system/topology.hpp"

namespace lockstep::md {
namespace {

struct ForceReader {
  std::string_view type;
  void (*read)(const XmlElement&, SystemFile&);
  /// The name of a role that only one force of a system may have. The role is empty if several
  /// forces of this type add up.
  std::string_view role;
};

constexpr std::array kForceReaders{
    ForceReader{"HarmonicBondForce", read_bonds, ""},
    ForceReader{"HarmonicAngleForce", read_angles, ""},
    ForceReader{"PeriodicTorsionForce", read_torsions, ""},
    ForceReader{"CMAPTorsionForce", read_cmap, ""},
    ForceReader{"NonbondedForce", read_nonbonded, "NonbondedForce"},
    ForceReader{"GBSAOBCForce", read_obc, "generalised Born force"},
    ForceReader{"CustomGBForce", read_custom_born, "generalised Born force"},
    ForceReader{"CustomExternalForce", read_custom_terms, ""},
    ForceReader{"CustomBondForce", read_custom_terms, ""},
    ForceReader{"CustomAngleForce", read_custom_terms, ""},
    ForceReader{"CustomTorsionForce", read_custom_terms, ""},
    ForceReader{"CustomNonbondedForce", read_custom_nonbonded, ""},
    ForceReader{"MonteCarloBarostat", read_barostat, "barostat"},
    ForceReader{"CMMotionRemover", read_remover, "CMMotionRemover"}};

void read_globals(const XmlElement& force, const GlobalParameters& globals, SystemFile& file) {
  const auto declare = [&](const XmlElement& at, const std::string& name, double default_value) {
    if (const double earlier = file.defaults.emplace(name, default_value).first->second;
        earlier != default_value) {
      at.refuse(fmt::format("the global parameter {} has two defaults, {} and {}",
                            io::in_quotes(name), earlier, default_value));
    }
    file.system.parameters[name] = globals.contains(name) ? globals.at(name) : default_value;
  };
  for (const XmlElement& parameter : force.items("GlobalParameters", "Parameter")) {
    declare(parameter, std::string(parameter.text("name")), parameter.real("default"));
  }
  if (same_name(force.text("type"), "MonteCarloBarostat")) {
    declare(force, kBarostatPressure, force.real("pressure"));
    declare(force, kBarostatTemperature, force.real("temperature"));
  }
}

VirtualSite site_of(const XmlElement& element, int atom) {
  const bool is_local = element.is("LocalCoordinatesSite");
  const bool is_out_of_plane = element.is("OutOfPlaneSite");
  if ((!is_local && !is_out_of_plane && !element.is("TwoParticleAverageSite") &&
       !element.is("ThreeParticleAverageSite")) ||
      element.has("p5")) {
    element.refuse(fmt::format("the virtual site {}{} is not supported",
                               io::in_quotes(element.name()),
                               element.has("p5") ? " with over four parents" : ""));
  }
  VirtualSite site{.site = atom, .is_orthonormal = is_local};
  site.parents.fill(element.whole("p1"));
  for (int k = 0; k < 4 && element.has(fmt::format("p{}", k + 1)); ++k) {
    const auto number = [&](const char* name) {
      return element.real(fmt::format("{}{}", name, k + 1));
    };
    site.parents.at(k) = element.whole(fmt::format("p{}", k + 1));
    if (is_local) {
      site.origin_weights.at(k) = number("wo");
      site.u_weights.at(k) = number("wx");
      site.v_weights.at(k) = number("wy");
    } else if (!is_out_of_plane) {
      site.origin_weights.at(k) = number("w");
    }
  }
  if (is_local) {
    site.offset = {element.real("pos1"), element.real("pos2"), element.real("pos3")};
  } else if (is_out_of_plane) {
    site = out_of_plane_site(atom, atoms_of<3>(element),
                             {element.real("w12"), element.real("w13"), element.real("wc")});
  }
  return site;
}

/// A system is periodic if one of its pair forces is.
bool makes_periodic(const XmlElement& force) {
  return force.whole("method", 0) >= static_cast<int>(NonbondedMethod::periodic) &&
         io::lower_case(force.text("type")).ends_with("nonbondedforce");
}

void read_force(const XmlElement& force, const GlobalParameters& globals,
                std::set<std::string_view>& roles, SystemFile& file) {
  const std::string_view type = force.text("type");
  const auto* reader = std::ranges::find_if(
      kForceReaders, [&](const ForceReader& known) { return same_name(known.type, type); });
  if (reader == kForceReaders.end()) {
    force.refuse(fmt::format("the force {} is not supported", io::in_quotes(type)));
  }
  if (!reader->role.empty() && !roles.insert(reader->role).second) {
    force.refuse(fmt::format("a second {} is not supported", reader->role));
  }
  read_globals(force, globals, file);
  reader->read(force, file);
}

}  // namespace

SystemFile read_system_xml(const InputText& text, const GlobalParameters& globals) {
  const XmlFile xml(text, "System");
  const XmlElement root = xml.root();
  root.expect({"PeriodicBoxVectors", "Particles", "Constraints", "Forces"}, 1);
  const std::vector<XmlElement> forces = root.items("Forces", "Force");
  SystemFile file{.system = {.remove_motion_every = 0}, .default_box = box_in(root)};
  System& system = file.system;
  system.box = std::ranges::any_of(forces, makes_periodic) ? file.default_box : Box();
  const std::vector<XmlElement> particles = root.items("Particles", "Particle");
  for (const XmlElement& particle : particles) {
    system.atoms.push_back({.mass = particle.real("mass")});
  }
  for (const XmlElement& constraint : root.items("Constraints", "Constraint")) {
    system.constraints.push_back({atoms_of<2>(constraint), constraint.real("d")});
  }
  Refusals refusals(text);
  refusals.attempt([&] {
    for (int atom = 0; atom < std::ssize(particles); ++atom) {
      for (const XmlElement& site : particles[atom].children()) {
        system.virtual_sites.push_back(site_of(site, atom));
      }
    }
  });
  std::set<std::string_view> roles;
  for (const XmlElement& force : forces) {
    refusals.attempt([&] { read_force(force, globals, roles, file); });
  }
  refusals.throw_any(system);
  if (system.box.exists() && system.cutoff == 0) {
    system.cutoff = longest_cutoff(system);
  }
  adopt_lennard_jones_table(system);
  return file;
}

}  // namespace lockstep::md
