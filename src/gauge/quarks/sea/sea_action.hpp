/// The sea quarks' determinants, as a term of the action in HMC.
#pragma once

#include <list>

#include "gauge/quarks/sea/pseudofermion.hpp"
#include "gauge/quarks/sea/quark_force.hpp"
#include "lockstep/gauge/sea_quarks.hpp"

namespace lockstep::gauge {

/// The integrator's level for the quarks. The gauge action, whose force is far cheaper, is inside.
inline constexpr int kQuarkLevel = 1;

/// What the sea quarks allocate.
QuarkNeeds needs_of(const SeaQuarks& quarks);

/// The action is -log |det A| for each flavour, plus that of each pseudofermion. They share one
/// term, since they share the links' preparation and the force's last kernel.
///
/// The quarks see a copy of the links in double precision. Every solve starts from zero, so nothing
/// is carried from one force to the next, and a trajectory is reversible. The calls throw
/// `ExceptionalField` on all ranks, if the Dirac operator can't be inverted.
class SeaAction final : public ActionTerm {
 public:
  /// Throws an `InputError`, before allocating, if the quarks are impossible or don't fit.
  SeaAction(const comm::Context& context, MolecularDynamics& dynamics, const SeaQuarks& quarks,
            const comm::Split& split);

  void refresh(std::uint64_t seed, std::uint64_t trajectory) override;
  double value(double plaquette) override;
  void kick(double time) override;

  /// The solver's iterations since the last `refresh` began.
  [[nodiscard]] std::uint64_t iterations() const { return solver_.iterations; }

 private:
  /// Quarks of one mass.
  struct Flavours {
    int count;
    Dirac dirac;
    std::vector<Pseudofermion> fields;
  };

  void add_flavours(int count, const QuarkAction& action,
                    const std::vector<DeterminantFactor>& factors);
  void take_links();

  MolecularDynamics* dynamics_;
  krylov::SolverSettings for_force_;
  krylov::SolverSettings for_action_;
  QuarkLattice lattice_;
  CountingSolver solver_;
  QuarkForce force_;
  std::list<Flavours> flavours_;  ///< The fields point at their operator, which must not move.
};

}  // namespace lockstep::gauge
