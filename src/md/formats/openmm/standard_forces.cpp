/// Reads the forces of a System XML that have no expression.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/text/strings.hpp"
#include "md/formats/openmm/forces.hpp"

namespace lockstep::md {
namespace {

/// If a bonded force measures to the nearest image, adds it as a custom force, and returns true.
bool read_as_periodic(const XmlElement& force, const std::vector<XmlElement>& terms,
                      CustomForce custom, SystemFile& file) {
  if (force.whole("usesPeriodic", 0) == 0) {
    return false;
  }
  for (const XmlElement& term : terms) {
    for (int k = 1; k <= custom.atoms_per_term(); ++k) {
      custom.atoms.push_back(term.whole(fmt::format("p{}", k)));
    }
    for (const std::string& name : custom.parameter_names) {
      custom.parameters.push_back(term.real(name));
    }
  }
  custom.is_builtin = true;
  make_periodic(custom, file);
  file.system.custom_forces.push_back(std::move(custom));
  return true;
}

/// Adds to the parameters of atoms or exceptions their offsets, times global parameters.
template <class Term>
void add_offsets(const std::vector<XmlElement>& offsets, std::string_view index,
                 std::vector<Term>& terms, double Term::* charge, const System& system) {
  for (const XmlElement& offset : offsets) {
    const auto global = system.parameters.find(std::string(offset.text("parameter")));
    const int place = offset.whole(index);
    if (global == system.parameters.end() || place < 0 || place >= std::ssize(terms)) {
      offset.refuse(fmt::format("an offset names a parameter or {} that the force lacks", index));
    }
    terms[place].*charge += global->second * offset.real("q");
    terms[place].sigma += global->second * offset.real("sig");
    terms[place].epsilon += global->second * offset.real("eps");
  }
}

void read_periodicity(const XmlElement& force, SystemFile& file) {
  System& system = file.system;
  system.has_dispersion_correction = force.whole("dispersionCorrection", 1) != 0;
  system.has_periodic_exceptions = force.whole("exceptionsUsePeriodic", 0) != 0;
  if (force.whole("method") != static_cast<int>(NonbondedMethod::pme)) {
    return;
  }
  if (force.real("alpha", 0) != 0) {
    system.ewald = {force.real("alpha"), {force.whole("nx"), force.whole("ny"), force.whole("nz")}};
    return;
  }
  file.ewald_tolerance = force.real("ewaldTolerance");
  if (file.ewald_tolerance < 1e-10 || file.ewald_tolerance > 0.1) {
    force.refuse(fmt::format("ewaldTolerance is {}, expected 1e-10 to 0.1", file.ewald_tolerance));
  }
}

}  // namespace

double cutoff_of(const XmlElement& force, NonbondedMethod last) {
  constexpr std::array kMethods{"NoCutoff", "CutoffNonPeriodic", "CutoffPeriodic", "Ewald", "PME",
                                "LJPME"};
  const int method = force.whole("method");
  if (method < 0 || method > static_cast<int>(last) ||
      method == static_cast<int>(NonbondedMethod::ewald)) {
    force.refuse(fmt::format("{} with {} is not supported{}", force.text("type"),
                             method > 0 && method < std::ssize(kMethods)
                                 ? kMethods.at(method)
                                 : fmt::format("method {}", method),
                             last == NonbondedMethod::pme ? ", though PME is" : ""));
  }
  if (method > 0 && force.real("cutoff") <= 0) {
    force.refuse(fmt::format("cutoff is {}, expected a positive length", force.real("cutoff")));
  }
  return method > 0 ? force.real("cutoff") : 0;
}

double switch_distance_of(const XmlElement& force, double cutoff) {
  if (cutoff == 0 || force.whole("useSwitchingFunction", 0) == 0) {
    return 0;
  }
  const double distance = force.real("switchingDistance");
  if (distance <= 0 || distance >= cutoff) {
    force.refuse(fmt::format(
        "switchingDistance is {}, expected a positive length under the cut-off", distance));
  }
  return distance;
}

void check_count(const XmlElement& force, std::size_t count, const System& system) {
  if (count != system.atoms.size()) {
    force.refuse(fmt::format("{} has {} atoms, and the system has {}", force.text("type"), count,
                             system.atoms.size()));
  }
}

void read_bonds(const XmlElement& force, SystemFile& file) {
  force.expect({"Bonds"}, 2);
  const std::vector<XmlElement> bonds = force.items("Bonds", "Bond");
  if (!read_as_periodic(force, bonds, {CustomKind::bond, "k*(r-d)^2/2", {"d", "k"}}, file)) {
    for (const XmlElement& bond : bonds) {
      file.system.bonds.push_back({atoms_of<2>(bond), bond.real("d"), bond.real("k")});
    }
  }
}

void read_angles(const XmlElement& force, SystemFile& file) {
  force.expect({"Angles"}, 2);
  const std::vector<XmlElement> angles = force.items("Angles", "Angle");
  if (!read_as_periodic(force, angles, {CustomKind::angle, "k*(theta-a)^2/2", {"a", "k"}}, file)) {
    for (const XmlElement& angle : angles) {
      file.system.angles.push_back({atoms_of<3>(angle), angle.real("a"), angle.real("k")});
    }
  }
}

void read_torsions(const XmlElement& force, SystemFile& file) {
  force.expect({"Torsions"}, 2);
  const std::vector<XmlElement> torsions = force.items("Torsions", "Torsion");
  const CustomForce custom{
      CustomKind::torsion, "k*(1+cos(periodicity*theta-phase))", {"periodicity", "phase", "k"}};
  if (!read_as_periodic(force, torsions, custom, file)) {
    for (const XmlElement& torsion : torsions) {
      file.system.torsions.push_back({atoms_of<4>(torsion), torsion.whole("periodicity"),
                                      torsion.real("phase"), torsion.real("k")});
    }
  }
}

// A CMAP term lies within a molecule, which is always whole, so `usesPeriodic` changes nothing.
void read_cmap(const XmlElement& force, SystemFile& file) {
  force.expect({"Maps", "Torsions"}, 2);
  std::vector<Cmap>& maps = file.system.cmaps;
  const auto first_map = static_cast<int>(maps.size());
  for (const XmlElement& map : force.items("Maps", "Map")) {
    maps.push_back({map.whole("size")});
    for (const XmlElement& energy : map.children()) {
      maps.back().energies.push_back(energy.real("e"));
    }
  }
  for (const XmlElement& torsion : force.items("Torsions", "Torsion")) {
    const int map = torsion.whole("map");
    if (map < 0 || map >= std::ssize(maps) - first_map) {
      torsion.refuse(fmt::format("a CMAP torsion names map {}, which the force lacks", map));
    }
    CmapTorsion term{.map = first_map + map};
    for (int k = 0; k < 8; ++k) {
      term.atoms.at(k) = torsion.whole(fmt::format("{}{}", k < 4 ? 'a' : 'b', k % 4 + 1));
    }
    file.system.cmap_torsions.push_back(term);
  }
}

void read_nonbonded(const XmlElement& force, SystemFile& file) {
  force.expect(
      {"GlobalParameters", "ParticleOffsets", "ExceptionOffsets", "Particles", "Exceptions"}, 4);
  System& system = file.system;
  system.cutoff = cutoff_of(force, NonbondedMethod::pme);
  system.outer_dielectric = force.real("rfDielectric");
  system.switch_distance = switch_distance_of(force, system.cutoff);
  if (force.whole("includeDirectSpace", 1) == 0) {
    force.refuse("NonbondedForce with includeDirectSpace off is not supported");
  }
  if (force.whole("method") >= static_cast<int>(NonbondedMethod::periodic)) {
    read_periodicity(force, file);
  } else if (system.box.exists()) {
    force.refuse("a NonbondedForce that isn't periodic is not supported beside a periodic force");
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
  add_offsets(force.items("ParticleOffsets", "Offset"), "particle", system.atoms, &Atom::charge,
              system);
  add_offsets(force.items("ExceptionOffsets", "Offset"), "exception", system.exceptions,
              &Exception::charge_product, system);
}

void read_obc(const XmlElement& force, SystemFile& file) {
  force.expect({"Particles"}, 2);
  Solvent& solvent = file.system.solvent;
  solvent.model = SolventModel::obc2;
  solvent.solute_dielectric = force.real("soluteDielectric");
  solvent.solvent_dielectric = force.real("solventDielectric");
  solvent.surface_tension = force.real("surfaceAreaEnergy", solvent.surface_tension);
  solvent.cutoff = cutoff_of(force, NonbondedMethod::cutoff);
  solvent.shift = solvent.cutoff > 0 ? 1 / solvent.cutoff : 0;
  for (const XmlElement& particle : force.items("Particles", "Particle")) {
    solvent.atoms.push_back({particle.real("q"), particle.real("r"), particle.real("scale")});
  }
  check_count(force, solvent.atoms.size(), file.system);
}

void read_remover(const XmlElement& force, SystemFile& file) {
  force.expect({}, 1);
  if (force.whole("frequency") < 1) {
    force.refuse(fmt::format("frequency is {}, expected at least 1", force.whole("frequency")));
  }
  file.system.remove_motion_every = force.whole("frequency");
}

void read_barostat(const XmlElement& force, SystemFile& file) {
  force.expect({}, 1);
  if (!file.system.box.exists()) {
    force.refuse("a MonteCarloBarostat needs a periodic system");
  }
  if (force.whole("rigidScaling", 1) == 0) {
    force.refuse("a MonteCarloBarostat that scales each atom on its own is not supported");
  }
  if (force.whole("frequency") < 0) {
    force.refuse(fmt::format("frequency is {}, expected at least 0", force.whole("frequency")));
  }
  file.system.barostat = {file.system.parameters.at(kBarostatPressure),
                          static_cast<std::uint64_t>(force.whole("frequency"))};
}

}  // namespace lockstep::md
