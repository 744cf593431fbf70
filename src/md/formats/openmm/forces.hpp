/// The readers of a System XML's forces. The system must already hold its atoms' masses, its box,
/// and the values of the force's global parameters.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "md/formats/contents.hpp"
#include "md/formats/openmm/xml.hpp"

namespace lockstep::md {

void read_bonds(const XmlElement& force, SystemFile& file);
void read_angles(const XmlElement& force, SystemFile& file);
void read_torsions(const XmlElement& force, SystemFile& file);
void read_cmap(const XmlElement& force, SystemFile& file);
void read_nonbonded(const XmlElement& force, SystemFile& file);
void read_obc(const XmlElement& force, SystemFile& file);
void read_remover(const XmlElement& force, SystemFile& file);
void read_barostat(const XmlElement& force, SystemFile& file);

/// Reads a CustomGBForce with OpenMM's expressions for HCT, OBC1, OBC2, GBn or GBn2.
void read_custom_born(const XmlElement& force, SystemFile& file);

/// Reads a custom external, bond, angle or torsion force. A stock expression becomes built-in
/// terms.
void read_custom_terms(const XmlElement& force, SystemFile& file);
void read_custom_nonbonded(const XmlElement& force, SystemFile& file);

/// OpenMM's nonbonded methods. Custom forces have the first three.
enum class NonbondedMethod : std::uint8_t { no_cutoff, cutoff, periodic, ewald, pme, ljpme };

/// Returns a force's cut-off, or 0 if it has none. Refuses a method past `last`.
double cutoff_of(const XmlElement& force, NonbondedMethod last);

/// Returns the distance at which a force's switch begins, or 0 if it has none.
double switch_distance_of(const XmlElement& force, double cutoff);

/// Refuses a force whose list of atoms is not as long as the system's.
void check_count(const XmlElement& force, std::size_t count, const System& system);

/// Returns the names in a list of parameters.
std::vector<std::string> names_in(const XmlElement& force, std::string_view list);

/// Reads a custom force's tabulated functions.
std::map<std::string, expression::Table> tables_of(const XmlElement& force);

template <std::size_t N>
std::array<int, N> atoms_of(const XmlElement& term) {
  constexpr std::array kNames{"p1", "p2", "p3", "p4"};
  std::array<int, N> atoms{};
  for (std::size_t k = 0; k < N; ++k) {
    atoms[k] = term.whole(kNames[k]);
  }
  return atoms;
}

/// Makes a custom force periodic, in the file's default box if the system itself has none.
inline void make_periodic(CustomForce& force, const SystemFile& file) {
  force.is_periodic = true;
  force.box = file.system.box.exists() ? Box() : file.default_box;
}

}  // namespace lockstep::md
