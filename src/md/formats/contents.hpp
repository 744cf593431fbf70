/// What the readers of the formats return.
#pragma once

#include <optional>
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
  std::string residue_name;
  std::string residue_id;  ///< The residue's number as it is written, with any insertion code.
  std::string type;        ///< A prmtop's atom type.
};

/// The contents of a file that describes a system.
struct SystemFile {
  System system;
  std::vector<AtomLabel> labels;  ///< The list is empty if the file names no atoms.
  GlobalParameters defaults;      ///< The default values of the file's global parameters.
  /// The restraints that OpenMM measures to the nearest periodic image, though the system isn't
  /// periodic.
  std::vector<Restraint> periodic_restraints;
  Box default_box;  ///< A System XML's box, which it has even if nothing is periodic.
  /// The tolerance from which PME's parameters are still to be chosen, or 0.
  double ewald_tolerance = 0;
};

/// The contents of a file of coordinates.
struct CoordinateFile {
  State state;
  std::vector<AtomLabel> labels;  ///< The list is empty if the file names no atoms.
  std::optional<UnitCell> cell;   ///< The box, if the format states one by lengths and angles.
};

}  // namespace lockstep::md
