/// What the readers of the formats return.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "lockstep/md/system.hpp"
#include "md/formats/openmm/global_parameters.hpp"

namespace lockstep::md {

/// The names that a file gives to an atom, in upper case.
struct AtomLabel {
  std::string name;
  std::string residue;  ///< A key that tells the atom's residue from the neighbouring residues.
  std::string element;  ///< The element, which is empty if the file states none.
  char chain = ' ';
  double residue_number = 0;
};

/// The contents of a file that describes a system.
struct SystemFile {
  System system;
  std::vector<AtomLabel> labels;  ///< The list is empty if the file names no atoms.
  GlobalParameters defaults;      ///< The default values of the file's global parameters.
  /// The restraints that OpenMM measures to the nearest periodic image.
  std::vector<Restraint> periodic_restraints;
  std::array<double, 3> box{};  ///< The heights of the box of those images, in nm.
};

/// The contents of a file of coordinates.
struct CoordinateFile {
  State state;
  std::vector<AtomLabel> labels;  ///< The list is empty if the file names no atoms.
};

}  // namespace lockstep::md
