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
#include <utility>
#include <vector>

#include "io/text/strings.hpp"
#include "md/formats/openmm/custom_forces.hpp"

namespace lockstep::md {
namespace {

template <std::size_t N>
std::array<int, N> atoms_of(const XmlElement& term) {
  constexpr std::array kNames{"p1", "p2", "p3", "p4"};
  std::array<int, N> atoms{};
  for (std::size_t k = 0; k < N; ++k) {
    atoms[k] = term.whole(kNames[k]);
  }
  return atoms;
}

void expect_bonded(const XmlElement& force, std::string_view list) {
  force.expect({list}, 2);
  if (force.whole("usesPeriodic", 0) != 0) {
    force.refuse(fmt::format("{} with a periodic box is not supported", force.text("type")));
  }
}

/// Returns a force's cut-off, or 0 if the force has none. Periodic methods are refused.
double cutoff_of(const XmlElement& force) {
  constexpr std::array kMethods{"NoCutoff", "CutoffNonPeriodic", "CutoffPeriodic", "Ewald", "PME",
                                "LJPME"};
  const int method = force.whole("method");
  if (method != 0 && method != 1) {
    force.refuse(fmt::format(
        "{} with {} is not supported, since it needs a periodic box; only NoCutoff and "
        "CutoffNonPeriodic are",
        force.text("type"),
        method > 0 && method < std::ssize(kMethods) ? kMethods.at(method)
                                                    : fmt::format("method {}", method)));
  }
  if (method == 1 && force.real("cutoff") <= 0) {
    force.refuse(fmt::format("cutoff is {}, expected a positive length", force.real("cutoff")));
  }
  return method == 1 ? force.real("cutoff") : 0;
}

void check_count(const XmlElement& force, std::size_t count, const System& system) {
  if (count != system.atoms.size()) {
    force.refuse(fmt::format("{} has {} atoms, and the system has {}", force.text("type"), count,
                             system.atoms.size()));
  }
}

void read_bonds(const XmlElement& force, System& system) {
  expect_bonded(force, "Bonds");
  for (const XmlElement& bond : force.items("Bonds", "Bond")) {
    system.bonds.push_back({atoms_of<2>(bond), bond.real("d"), bond.real("k")});
  }
}

void read_angles(const XmlElement& force, System& system) {
  expect_bonded(force, "Angles");
  for (const XmlElement& angle : force.items("Angles", "Angle")) {
    system.angles.push_back({atoms_of<3>(angle), angle.real("a"), angle.real("k")});
  }
}

void read_torsions(const XmlElement& force, System& system) {
  expect_bonded(force, "Torsions");
  for (const XmlElement& torsion : force.items("Torsions", "Torsion")) {
    system.torsions.push_back({atoms_of<4>(torsion), torsion.whole("periodicity"),
                               torsion.real("phase"), torsion.real("k")});
  }
}

void read_nonbonded(const XmlElement& force, System& system) {
  force.expect(
      {"GlobalParameters", "ParticleOffsets", "ExceptionOffsets", "Particles", "Exceptions"}, 4);
  system.cutoff = cutoff_of(force);
  system.outer_dielectric = force.real("rfDielectric");
  for (const auto& [found, feature] :
       {std::pair{system.cutoff > 0 && force.whole("useSwitchingFunction", 0) != 0,
                  "a switching function"},
        {force.whole("includeDirectSpace", 1) == 0, "includeDirectSpace off"},
        {!force.items("ParticleOffsets", "Offset").empty(), "ParticleOffsets"},
        {!force.items("ExceptionOffsets", "Offset").empty(), "ExceptionOffsets"}}) {
    if (found) {
      force.refuse(fmt::format("NonbondedForce with {} is not supported", feature));
    }
  }
  const std::vector<XmlElement> particles = force.items("Particles", "Particle");
  check_count(force, particles.size(), system);
  for (std::size_t i = 0; i < particles.size(); ++i) {
    system.atoms[i] = {system.atoms[i].mass, particles[i].real("q"), particles[i].real("sig"),
                       particles[i].real("eps")};
  }
  for (const XmlElement& pair : force.items("Exceptions", "Exception")) {
    system.exceptions.push_back(
        {atoms_of<2>(pair), pair.real("q"), pair.real("sig"), pair.real("eps")});
  }
}

void read_obc(const XmlElement& force, System& system) {
  force.expect({"Particles"}, 2);
  Solvent& solvent = system.solvent;
  solvent.model = SolventModel::obc2;
  solvent.solute_dielectric = force.real("soluteDielectric");
  solvent.solvent_dielectric = force.real("solventDielectric");
  solvent.surface_tension = force.real("surfaceAreaEnergy", solvent.surface_tension);
  solvent.cutoff = cutoff_of(force);
  solvent.shift = solvent.cutoff > 0 ? 1 / solvent.cutoff : 0;
  for (const XmlElement& particle : force.items("Particles", "Particle")) {
    solvent.atoms.push_back({particle.real("q"), particle.real("r"), particle.real("scale")});
  }
  check_count(force, solvent.atoms.size(), system);
}

void read_custom_solvent(const XmlElement& force, System& system) {
  system.solvent.cutoff = cutoff_of(force);
  read_custom_born(force, system);
  check_count(force, system.solvent.atoms.size(), system);
}

void read_remover(const XmlElement& force, System& system) {
  force.expect({}, 1);
  if (force.whole("frequency") < 1) {
    force.refuse(fmt::format("frequency is {}, expected at least 1", force.whole("frequency")));
  }
  system.remove_motion_every = force.whole("frequency");
}

struct ForceReader {
  std::string_view type;
  void (*read)(const XmlElement&, System&);
  /// The name of a role that only one force of a system may have. The role is empty if several
  /// forces of this type add up.
  std::string_view role;
};

constexpr std::array kForceReaders{
    ForceReader{"HarmonicBondForce", read_bonds, ""},
    ForceReader{"HarmonicAngleForce", read_angles, ""},
    ForceReader{"PeriodicTorsionForce", read_torsions, ""},
    ForceReader{"NonbondedForce", read_nonbonded, "NonbondedForce"},
    ForceReader{"GBSAOBCForce", read_obc, "generalised Born force"},
    ForceReader{"CustomGBForce", read_custom_solvent, "generalised Born force"},
    ForceReader{"CustomExternalForce", read_custom_external, ""},
    ForceReader{"CMMotionRemover", read_remover, "CMMotionRemover"}};

void read_globals(const XmlElement& force, const GlobalParameters& globals, SystemFile& read) {
  for (const XmlElement& parameter : force.items("GlobalParameters", "Parameter")) {
    const std::string name(parameter.text("name"));
    const double default_value = parameter.real("default");
    if (const double earlier = read.defaults.emplace(name, default_value).first->second;
        earlier != default_value) {
      parameter.refuse(fmt::format("the global parameter {} has two defaults, {} and {}",
                                   io::in_quotes(name), earlier, default_value));
    }
    read.system.parameters[name] = globals.contains(name) ? globals.at(name) : default_value;
  }
}

}  // namespace

SystemFile read_system_xml(const InputText& file, const GlobalParameters& globals) {
  const XmlFile xml(file, "System");
  const XmlElement root = xml.root();
  root.expect({"PeriodicBoxVectors", "Particles", "Constraints", "Forces"}, 1);
  constexpr double kUsualBox = 2;
  const XmlElement box = root.child("PeriodicBoxVectors");
  SystemFile read{.system = {.remove_motion_every = 0},
                  .box = {box.child("A").real("x", kUsualBox), box.child("B").real("y", kUsualBox),
                          box.child("C").real("z", kUsualBox)}};
  System& system = read.system;
  for (const XmlElement& particle : root.items("Particles", "Particle")) {
    for (const XmlElement& site : particle.children()) {
      site.refuse(
          fmt::format("atom {} (counted from 0) is a virtual site ({}), which is not supported",
                      system.atoms.size(), io::in_quotes(site.name())));
    }
    system.atoms.push_back({.mass = particle.real("mass")});
  }
  for (const XmlElement& constraint : root.items("Constraints", "Constraint")) {
    system.constraints.push_back({atoms_of<2>(constraint), constraint.real("d")});
  }
  std::set<std::string_view> roles;
  for (const XmlElement& force : root.items("Forces", "Force")) {
    const std::string_view type = force.text("type");
    const auto* reader = std::ranges::find_if(
        kForceReaders, [&](const ForceReader& known) { return same_name(known.type, type); });
    if (reader == kForceReaders.end()) {
      force.refuse(fmt::format("the force {} is not supported", io::in_quotes(type)));
    }
    if (!reader->role.empty() && !roles.insert(reader->role).second) {
      force.refuse(fmt::format("a second {} is not supported", reader->role));
    }
    read_globals(force, globals, read);
    const std::ptrdiff_t earlier = std::ssize(system.restraints);
    reader->read(force, system);
    if (is_periodic_restraint(force)) {
      read.periodic_restraints.insert(read.periodic_restraints.end(),
                                      system.restraints.begin() + earlier, system.restraints.end());
    }
  }
  return read;
}

}  // namespace lockstep::md
