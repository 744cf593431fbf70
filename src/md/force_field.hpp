/// A system's terms on the device, and the launches that add up their forces.
#pragma once

#include <optional>

#include "lockstep/md/dynamics.hpp"
#include "md/kernels.hpp"
#include "md/tile_table.hpp"

namespace lockstep::md {

/// The largest force that one term or strip may add.
enum class ForceRange : std::uint8_t {
  motion,  ///< 2^26 kJ/mol/nm, which no stable run comes near.
  clashes  ///< 2^100, for structures that haven't been minimised.
};

/// Work that an integrator adds to the force field's small launches. It may be empty.
struct Riders {
  SumDrift sum_drift{};
  TakeDrift take_drift{};
  DrawNoise noise{.stream = {0, ""}};
};

class ForceField {
 public:
  /// Checks the system, and that there is room for it and for a few more vectors.
  ForceField(const comm::Context& context, const System& system, Precision precision,
             ForceRange range);

  [[nodiscard]] int atoms() const { return atoms_; }
  [[nodiscard]] Shard shard() const { return shard_; }

  /// Queues an evaluation. A kernel must then take every atom's force from `source`, and if
  /// energies were wanted, `take_energies` must follow that.
  void add_forces(Vectors positions, const Clock& clock, bool with_energies,
                  const Riders& riders = {}) const;

  [[nodiscard]] ForceSource source(const Clock& clock) const { return {forces_.partials(), clock}; }
  [[nodiscard]] Energies energies(bool wanted = true) const {
    return {energies_.partials(), wanted};
  }

  /// By `Term`. It waits for the device.
  [[nodiscard]] std::vector<double> take_energies() const;

 private:
  /// One value for each atom.
  using Column = exec::Buffer<double>;

  struct BondedTables {
    exec::Buffer<Twist> torsions;
    exec::Buffer<Angle> angles;
    exec::Buffer<Exception> exceptions;
    exec::Buffer<Bond> bonds;
    exec::Buffer<Restraint> restraints;
  };
  struct AtomTables {
    Column charge;
    Column half_sigma;
    Column root_epsilon;
    Column solvent_charge;
    Column offset_radius;
    Column scaled_radius;
    Column close_squared;
    // Each evaluation sets these anew.
    Column born;
    Column decay;
    Column slope;
    Column chain;
  };

  static BondedTables bonded_tables(exec::Device& device, const System& system, Shard shard);
  static AtomTables atom_tables(exec::Device& device, const System& system);

  template <bool kForces>
  void descreen(Vectors positions) const;
  template <class Real, bool kForces, bool kCutoff>
  void descreen_as(Vectors positions) const;
  void interact(Vectors positions, bool with_energies) const;
  template <class Real, Formula kFormula>
  void interact_as(Vectors positions) const;

  const comm::Context* context_;
  int atoms_;
  Shard shard_;
  Precision precision_;
  Solvent solvent_;  ///< Without its atoms.
  PairLaws<double> laws_;
  double far_squared_;
  TileTable tiles_;
  BondedTables bonded_;
  AtomTables table_;
  reduce::Accumulator born_sums_;
  reduce::Accumulator by_born_;
  reduce::Accumulator forces_;
  reduce::Accumulator energies_;
  exec::Buffer<double> totals_;
};

Energy potential_of(std::span<const double> terms);

template <class T>
TermList<T> list_of(const exec::Buffer<T>& buffer) {
  return {buffer.data(), static_cast<int>(buffer.size())};
}

}  // namespace lockstep::md
