/// Systems and states from OpenMM's, Amber's and the PDB's files, gzipped or not. A file's format
/// is told from its content. Whatever isn't computed is refused by name, with an `InputError`.
/// Every rank makes every call.
#pragma once

#include <string>

#include "lockstep/comm/context.hpp"
#include "lockstep/io/observer.hpp"
#include "lockstep/io/parameters.hpp"
#include "lockstep/md/system.hpp"

namespace lockstep::md {

/// What a prmtop leaves open, and a System XML holds itself.
struct AmberOptions {
  SolventModel solvent = SolventModel::obc2;
  double solute_dielectric = 1;
  double solvent_dielectric = 78.5;
  double salt = 0;  ///< In mol/l.
  bool surface = true;
  double cutoff = 0;  ///< 0: none.
  bool constrain_hydrogens = false;
  double hydrogen_mass = 0;  ///< 0: as in the file.
};

struct Inputs {
  /// A System XML or a prmtop.
  std::string system;
  /// A State XML, an inpcrd or ASCII restart, a PDB file, or a run file.
  std::string coordinates;
  AmberOptions amber;
  /// "none", "all", "heavy", or atoms and ranges such as "0-21,40".
  std::string restrain = "none";
  double restraint_k = 418.4;
  /// Where the restraints pull to. Empty: to the coordinates.
  std::string reference;
  /// Parameters that were asked for, even if at their defaults: an XML system refuses Amber's.
  io::Names given;
};

/// All but the two files.
io::Parameters parameters_of(Inputs& inputs);

struct Molecule {
  System system;
  State state;
};

Molecule load(
    const comm::Context& context, const Inputs& inputs,
    const io::Notify& notify = [](const std::string&) {});

/// As a State XML, with every bit kept. It replaces the file atomically.
void write_state(const comm::Communicator& ranks, const std::string& path, const State& state);

/// One line for each atom, with its x, y and z. It replaces the file atomically.
void write_vectors(const comm::Communicator& ranks, const std::string& path,
                   std::span<const double> values);

}  // namespace lockstep::md
