/// The nonbonded force of a system without a periodic box: Coulomb, Lennard-Jones and generalised
/// Born, summed over all pairs of atoms.
#pragma once

#include <cstdint>

#include "lockstep/exec/buffer.hpp"
#include "md/forces/all_pairs/nonbonded_pass.hpp"
#include "md/forces/all_pairs/tile_table.hpp"
#include "md/forces/force.hpp"

namespace lockstep::md {

/// An evaluation is up to three passes over all pairs. The two per-atom launches between the passes
/// carry the pending `FusedWork`. `launch_sequence.hpp` has the sequence.
class AllPairsForce final : public Force {
 public:
  explicit AllPairsForce(const ForceSetup& setup);

  [[nodiscard]] std::uint64_t max_contributions() const override;
  [[nodiscard]] std::vector<std::uint64_t> summed_bytes() const override;
  void add_forces(const ForceRequest& request, FusedWork& pending) const override;

 private:
  using PerAtom = exec::Buffer<double>;

  /// The arrays behind `NonbondedAtoms` and `DescreeningAtoms`.
  struct AtomArrays {
    PerAtom charge;
    PerAtom half_sigma;
    PerAtom sqrt_epsilon;
    PerAtom solvent_charge;
    PerAtom offset_radius;
    PerAtom scaled_radius;
    PerAtom close_squared;
    // Each evaluation overwrites the arrays below.
    PerAtom born;
    PerAtom decay;
    PerAtom slope;
    PerAtom de_dsum;
  };

  static AtomArrays upload_atoms(exec::Device& device, const System& system);

  [[nodiscard]] bool has_solvent() const { return solvent_.model != SolventModel::none; }

  template <class Launcher>
  void launch_sequence(Launcher launcher, const ForceRequest& request, const FusedWork& work) const;

  /// Each of these two functions chooses the cheapest variant of its pass that fits the system.
  template <bool kForces, class Launcher>
  void launch_descreening(Launcher launcher, const ForceRequest& request) const;
  template <class Launcher>
  void launch_nonbonded(Launcher launcher, const ForceRequest& request) const;

  template <class Real, bool kForces, bool kCutoff>
  [[nodiscard]] auto descreening_pass(const ForceRequest& request) const;
  template <class Real, PairFormula kFormula>
  [[nodiscard]] auto nonbonded_pass(const ForceRequest& request) const;

  exec::Device* device_;
  Precision precision_;
  Solvent solvent_;  ///< The solvent's constants, without its list of atoms.
  NonbondedConstants<double> constants_;
  double far_squared_;  ///< The squared distance from which the short descreening series holds.
  TileTable tiles_;
  AtomArrays atoms_;
  reduce::Accumulator born_sums_;
  reduce::Accumulator de_dborn_;
};

}  // namespace lockstep::md
