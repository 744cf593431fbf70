/// Writes small molecules as other programs do, and loads texts as files.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "lockstep/md/files.hpp"

namespace lockstep::test {

/// The path of a file in inputs/md.
std::string md_example(const std::string& name);

md::Molecule loaded(const std::string& system, const std::string& coordinates,
                    const md::Inputs& options = {}, const io::Log& log = io::Log());
void check_refused(const std::string& system, const std::string& coordinates,
                   const std::string& cause, const md::Inputs& options = {});

struct NamedAtom {
  std::string name;  ///< The name's first letter is the element: H, C, N or O.
  int residue;
  std::array<double, 3> position;  ///< The position is in nm.
  char chain = 'A';
};

struct NamedMolecule {
  std::vector<NamedAtom> atoms;
  std::vector<md::Constraint> bonds;
};

/// The example's polymer, with a residue for each oxygen.
NamedMolecule named_glycol();
/// Adds water molecules in a row beside the origin, each with a bond between its hydrogens.
void add_waters(NamedMolecule& model, int count);

std::vector<double> positions_of(const std::vector<NamedAtom>& atoms);

/// Writes a prmtop with bonds and charges only. `box` is a cube's edge in Angstrom, or 0 for none.
std::string prmtop_of(const NamedMolecule& model, double box = 0);
std::string pdb_of(const std::vector<NamedAtom>& atoms);
std::string inpcrd_of(std::span<const double> positions, std::span<const double> velocities = {});
/// Writes a State XML. `more` holds further elements, such as `Parameters`.
std::string state_xml_of(std::span<const double> positions, const std::string& more = "");

}  // namespace lockstep::test
