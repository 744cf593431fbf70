/// Systems and states from OpenMM's, Amber's and the PDB's files, gzipped or not. A file's format
/// is told from its content. Whatever isn't computed is refused by name, with an `InputError`.
/// Every rank makes every call.
#pragma once

#include <span>
#include <string>

#include "lockstep/comm/context.hpp"
#include "lockstep/io/observer.hpp"
#include "lockstep/io/parameters.hpp"
#include "lockstep/md/system.hpp"

namespace lockstep::md {

/// What a prmtop leaves open, and a System XML holds itself.
struct AmberOptions {
  /// A prmtop with explicit water or a box has no default.
  io::Setting<SolventModel> solvent = io::Default(SolventModel::obc2);
  io::Setting<double> solute_dielectric = io::Default(1.0);
  io::Setting<double> solvent_dielectric = io::Default(78.5);
  io::Setting<double> salt = io::Default(0.0);  ///< In mol/l.
  io::Setting<bool> surface = io::Default(true);
  io::Setting<double> cutoff = io::Default(0.0);  ///< 0: none.
  io::Setting<bool> constrain_hydrogens = io::Default(false);
  io::Setting<double> hydrogen_mass = io::Default(0.0);  ///< 0: as in the file.
  /// For water with a bond between its hydrogens, which is how Amber marks a rigid model.
  io::Setting<bool> rigid_water = io::Default(true);
};

/// Settings that are left out are taken from the coordinates' file, where it states them.
struct Inputs {
  /// A System XML or a prmtop.
  std::string system;
  /// A State XML, an inpcrd or ASCII restart, a PDB file, or a run file.
  std::string coordinates;
  AmberOptions amber;
  /// "none", "all", "heavy", or atoms and ranges such as "0-21,40".
  io::Setting<std::string> restrain = io::Default("none");
  io::Setting<double> restraint_k = io::Default(418.4);
  /// Where the restraints pull to. Empty: to the reference that the coordinates' file carries, or
  /// else to the coordinates.
  std::string reference;
  /// Values for a System XML's global parameters, such as "k=100,x0=2". "none": its defaults.
  io::Setting<std::string> global_parameters = io::Default("none");
};

/// All but the two files.
io::Parameters parameters_of(Inputs& inputs);

struct Molecule {
  System system;
  State state;
};

/// A PDB file's atoms are matched to a prmtop's by name. Coordinates that are otherwise out of the
/// system's order are refused.
Molecule load(const comm::Context& context, const Inputs& inputs, const io::Log& log = io::Log());

/// As a State XML, with every bit and the provenance. It replaces the file atomically.
void write_state(const comm::Communicator& ranks, const std::string& path, const State& state);

/// One line for each atom, with its x, y and z. It replaces the file atomically.
void write_vectors(const comm::Communicator& ranks, const std::string& path,
                   std::span<const double> values);

}  // namespace lockstep::md
