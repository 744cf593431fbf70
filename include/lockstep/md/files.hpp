/// Reads systems and states from OpenMM, Amber, PDB and mmCIF files, which may be gzipped, and
/// writes states. A file's format is recognised from its content. Physics that Lockstep doesn't
/// compute is refused by name, with an `InputError`. Every rank makes every call.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "lockstep/comm/context.hpp"
#include "lockstep/io/observer.hpp"
#include "lockstep/io/parameters.hpp"
#include "lockstep/md/system.hpp"

namespace lockstep::md {

/// How Coulomb's law is summed in a periodic box.
enum class Electrostatics : std::uint8_t { pme, reaction_field };

/// The choices that a prmtop leaves open. A System XML holds these choices itself.
struct AmberOptions {
  /// The implicit solvent model. A box of explicit solvent is periodic, and has none. For water
  /// without a box, or a box without solvent, the model must be given.
  io::Setting<SolventModel> solvent = io::Default(SolventModel::obc2);
  io::Setting<double> solute_dielectric = io::Default(1.0);
  io::Setting<double> solvent_dielectric = io::Default(78.5);
  io::Setting<double> salt = io::Default(0.0);  ///< The concentration of a 1:1 salt, in mol/l.
  /// Whether the solvent has its nonpolar surface term.
  io::Setting<bool> surface = io::Default(true);
  /// The cut-off of all pair interactions, in nm, or 0 for none. A periodic system's default is
  /// 0.9.
  io::Setting<double> cutoff = io::Default(0.0);
  /// Whether the lengths of bonds to hydrogen are constrained.
  io::Setting<bool> constrain_hydrogens = io::Default(false);
  /// The hydrogen mass after repartitioning, in amu, or 0 to keep the file's masses.
  io::Setting<double> hydrogen_mass = io::Default(0.0);
  /// Whether to constrain water. Outside a periodic box, it must have a bond between its hydrogens,
  /// which is how Amber marks a rigid model.
  io::Setting<bool> rigid_water = io::Default(true);
  /// The next three options apply to a periodic system.
  io::Setting<Electrostatics> electrostatics = io::Default(Electrostatics::pme);
  io::Setting<bool> dispersion_correction = io::Default(true);
  /// The relative error of the forces that PME's alpha and grid are chosen for.
  io::Setting<double> ewald_tolerance = io::Default(5e-4);
  /// The distance from which Lennard-Jones pairs are switched off, in nm, or 0 for no switch.
  io::Setting<double> switch_distance = io::Default(0.0);
};

/// The input files, and the options that complete the system. A setting that is left out is taken
/// from the coordinate file, if that file states the setting.
struct Inputs {
  /// The path of a System XML or a prmtop.
  std::string system;
  /// The path of a State XML, an Amber inpcrd or restart, a PDB or mmCIF file, or a run file.
  std::string coordinates;
  AmberOptions amber;
  /// The atoms to restrain: "none", "all", "heavy", "solute", atoms and ranges such as "0-21,40",
  /// or an Amber mask such as ":1-14@CA".
  io::Setting<std::string> restrain = io::Default("none");
  /// The force constant k of the restraint energy k d^2, in kJ/mol/nm^2.
  io::Setting<double> restraint_k = io::Default(418.4);
  /// The path of the restraints' reference positions. If the path is empty, the reference is the
  /// one that the coordinate file carries, or else the coordinates themselves.
  std::string reference;
  /// Values for a System XML's global parameters, such as "k=100,x0=2". "none" keeps the defaults.
  io::Setting<std::string> global_parameters = io::Default("none");
  /// The path of a PDB or mmCIF file that names a System XML's atoms, if the coordinates don't.
  std::string topology;
};

/// Declares the fields of `Inputs` as options, except for the system and the coordinates.
io::Parameters parameters_of(Inputs& inputs);

/// A system together with a state of that system.
struct Molecule {
  System system;
  State state;
};

/// Reads a system and its coordinates. A PDB file's atoms are matched to a prmtop's by name. Any
/// other coordinates that are out of the system's order are refused. A periodic system and its
/// state both get the coordinates' box, and the molecules are made whole.
Molecule load(const comm::Context& context, const Inputs& inputs, const io::Log& log = io::Log());

/// Writes a state as a State XML, without rounding and with its provenance. The file is replaced
/// atomically.
void write_state(const comm::Communicator& ranks, const std::string& path, const State& state);

/// Writes a text file with the x, y and z of one atom on each line. The file is replaced
/// atomically.
void write_vectors(const comm::Communicator& ranks, const std::string& path,
                   std::span<const double> values);

}  // namespace lockstep::md
