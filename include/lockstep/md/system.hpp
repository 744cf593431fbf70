/// A molecular system and its state. Units: nm, ps, amu, kJ/mol, radians and the proton's charge.
/// Atoms are counted from 0. Every rank holds all of it.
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

/// In kJ/mol/K.
inline constexpr double kBoltzmann = 0.00831446261815324;

/// Lennard-Jones parameters mix by the Lorentz-Berthelot rules. An atom with no mass never moves.
struct Atom {
  double mass = 0;
  double charge = 0;
  double sigma = 0;
  double epsilon = 0;
};

/// k (r - length)^2 / 2
struct Bond {
  std::array<int, 2> atoms;
  double length;
  double k;
};

/// k (theta - angle)^2 / 2
struct Angle {
  std::array<int, 3> atoms;
  double angle;
  double k;
};

/// k (1 + cos(periodicity phi - phase))
struct Torsion {
  std::array<int, 4> atoms;
  int periodicity;
  double phase;
  double k;
};

/// Replaces the pair's Coulomb and Lennard-Jones terms, and has no cut-off.
struct Exception {
  std::array<int, 2> atoms;
  double charge_product;
  double sigma;
  double epsilon;
};

/// k |x - position|^2, without a half, as in Amber.
struct Restraint {
  std::array<int, 1> atoms;
  std::array<double, 3> position;
  double k;
};

/// Constraints may tie up to four atoms to one centre, or three atoms into a triangle.
struct Constraint {
  std::array<int, 2> atoms;
  double length;
};

enum class SolventModel : std::uint8_t { none, hct, obc1, obc2 };

struct SolventAtom {
  double charge;
  double radius;  ///< Before the offset of 0.009 nm is taken off.
  double scale;
};

/// Generalised Born.
struct Solvent {
  SolventModel model = SolventModel::none;
  /// As OpenMM's CustomGBForce has it: with Coulomb's constant rounded to 138.935485, and without
  /// the term for an atom inside another.
  bool is_custom = false;
  std::vector<SolventAtom> atoms;
  double solute_dielectric = 1;
  double solvent_dielectric = 78.5;
  double kappa = 0;                  ///< The inverse screening length of salt.
  double surface_tension = 2.25936;  ///< In kJ/mol/nm^2.
  double cutoff = 0;                 ///< 0: none.
  double shift = 0;                  ///< Taken off each pair's 1/f: usually 1/cutoff.
};

struct System {
  std::vector<Atom> atoms;
  std::vector<Bond> bonds;
  std::vector<Angle> angles;
  std::vector<Torsion> torsions;
  std::vector<Exception> exceptions;
  std::vector<Restraint> restraints;
  std::vector<Constraint> constraints;
  /// Of Coulomb and Lennard-Jones pairs. 0: none.
  double cutoff = 0;
  /// Of the reaction field beyond that cut-off.
  double outer_dielectric = 1;
  Solvent solvent;
  /// Steps between removals of the centre of mass's motion. 0: never.
  std::uint64_t remove_motion_every = 1;
  /// OpenMM's global parameters, whose values the terms above already hold.
  std::map<std::string, double> parameters;
};

/// The physics that a state comes from. Our State XML and run files carry it, and a job that starts
/// from the state takes whatever its own settings leave out.
struct Provenance {
  /// Options' names and values, such as "salt" and "0.15".
  std::map<std::string, std::string> settings;
  /// Every atom's reference position, if `settings` has restraints.
  std::vector<double> reference;
  /// A digest of each part of the system, by a name such as "bonds".
  std::map<std::string, std::string> system;
  /// The key of the run's noise. It holds only for the state whose digest is `keyed_state`.
  std::optional<std::uint64_t> key;
  std::uint64_t keyed_state = 0;
};

/// Vectors are stored as x, y and z of one atom after another.
struct State {
  std::vector<double> positions;
  std::vector<double> velocities;  ///< Empty if they aren't known.
  double time = 0;
  std::uint64_t step = 0;
  Provenance provenance;
};

/// Throws an `InputError` that names the first term out of range.
void validate(const System& system);

/// Three for each atom with a mass, less the constraints, and less three if the centre of mass is
/// held still.
int degrees_of_freedom(const System& system);

/// Which atoms are hydrogens: those of at most 4.5 amu that are the middle of no angle, which
/// tells them from a carbon that has given them its mass.
std::vector<bool> hydrogens(const System& system);

}  // namespace lockstep::md
