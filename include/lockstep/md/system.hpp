/// A molecular system and its state. The units are nm, ps, amu, kJ/mol, radians and the proton's
/// charge. Atoms are counted from 0. Every rank holds the whole system.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace lockstep::md {

inline constexpr int kMaxAtoms = 1'000'000;
inline constexpr std::uint64_t kMaxSteps = 1'000'000'000'000;

/// Boltzmann's constant, in kJ/mol/K.
inline constexpr double kBoltzmann = 0.00831446261815324;

/// An atom's mass and nonbonded parameters. Lennard-Jones parameters mix by the Lorentz-Berthelot
/// rules. An atom with no mass never moves.
struct Atom {
  double mass = 0;
  double charge = 0;
  double sigma = 0;
  double epsilon = 0;
};

/// A harmonic bond, with the energy k (r - length)^2 / 2.
struct Bond {
  std::array<int, 2> atoms;
  double length;
  double k;
};

/// A harmonic angle, with the energy k (theta - angle)^2 / 2.
struct Angle {
  std::array<int, 3> atoms;
  double angle;
  double k;
};

/// A periodic torsion, with the energy k (1 + cos(periodicity phi - phase)).
struct Torsion {
  std::array<int, 4> atoms;
  int periodicity;
  double phase;
  double k;
};

/// A nonbonded exception, such as an exclusion or a scaled 1-4 pair. An exception replaces the
/// pair's Coulomb and Lennard-Jones terms, and has no cut-off.
struct Exception {
  std::array<int, 2> atoms;
  double charge_product;
  double sigma;
  double epsilon;
};

/// A harmonic position restraint, with the energy k |x - position|^2. As in Amber, there is no
/// factor of a half.
struct Restraint {
  std::array<int, 1> atoms;
  std::array<double, 3> position;
  double k;
};

/// A fixed distance. Constraints may tie up to four atoms to one centre, or three atoms into a
/// triangle.
struct Constraint {
  std::array<int, 2> atoms;
  double length;
};

/// The generalised Born model: that of Hawkins, Cramer and Truhlar, or one of the two of Onufriev,
/// Bashford and Case.
enum class SolventModel : std::uint8_t { none, hct, obc1, obc2 };

/// An atom's generalised Born parameters.
struct SolventAtom {
  double charge;
  double radius;  ///< The intrinsic radius, before the offset of 0.009 nm is taken off.
  /// The factor on the radius with which the atom descreens others.
  double scale;
};

/// The generalised Born implicit solvent.
struct Solvent {
  SolventModel model = SolventModel::none;
  /// Whether to follow OpenMM's CustomGBForce, which rounds Coulomb's constant to 138.935485, and
  /// lacks the term for an atom inside another atom's sphere.
  bool is_custom = false;
  std::vector<SolventAtom> atoms;
  double solute_dielectric = 1;
  double solvent_dielectric = 78.5;
  double kappa = 0;                  ///< The inverse Debye length of the salt, in 1/nm.
  double surface_tension = 2.25936;  ///< The coefficient of the surface term, in kJ/mol/nm^2.
  double cutoff = 0;                 ///< The cut-off of the solvent's pair sums, or 0 for none.
  double shift = 0;                  ///< The shift of each pair's 1/f, which is usually 1/cutoff.
};

/// The atoms, the force field's terms and the constraints.
struct System {
  std::vector<Atom> atoms;
  std::vector<Bond> bonds;
  std::vector<Angle> angles;
  std::vector<Torsion> torsions;
  std::vector<Exception> exceptions;
  std::vector<Restraint> restraints;
  std::vector<Constraint> constraints;
  /// The cut-off of Coulomb and Lennard-Jones pairs, or 0 for none.
  double cutoff = 0;
  /// The dielectric constant of the reaction field beyond the cut-off.
  double outer_dielectric = 1;
  Solvent solvent;
  /// The steps between removals of the centre of mass's motion, or 0 for no removal.
  std::uint64_t remove_motion_every = 1;
  /// OpenMM's global parameters. The terms above already hold their values.
  std::map<std::string, double> parameters;
};

/// The physics that produced a state. Lockstep's State XML and run files carry the provenance, and
/// a job that starts from the state inherits the settings that the job leaves out.
struct Provenance {
  /// The names and values of options, such as "salt" and "0.15".
  std::map<std::string, std::string> settings;
  /// Every atom's reference position, if `settings` has restraints.
  std::vector<double> reference;
  /// A digest of each part of the system, by a name such as "bonds".
  std::map<std::string, std::string> system;
  /// The key of the run's random numbers. The key is valid only for the state whose digest is
  /// `keyed_state`.
  std::optional<std::uint64_t> key;
  std::uint64_t keyed_state = 0;
};

/// Positions and velocities at one time. Vectors are stored as x, y and z of one atom after
/// another.
struct State {
  std::vector<double> positions;
  std::vector<double> velocities;  ///< The velocities are empty if they aren't known.
  double time = 0;
  std::uint64_t step = 0;
  Provenance provenance;
};

/// Checks every term of a system. Throws an `InputError` that names the first term out of range.
void validate(const System& system);

/// Counts three degrees of freedom for each atom with a mass, less one for each constraint, and
/// less three if the motion of the centre of mass is removed.
int degrees_of_freedom(const System& system);

/// Marks the hydrogens: the atoms of at most 4.5 amu that are the vertex of no angle. The second
/// test tells a hydrogen from a carbon that has become light through mass repartitioning.
std::vector<bool> hydrogens(const System& system);

}  // namespace lockstep::md
