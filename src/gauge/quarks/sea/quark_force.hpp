/// Gathers the forces of the quarks' determinants, and kicks the momenta by their sum.
#pragma once

#include <optional>

#include "gauge/quarks/even_odd.hpp"
#include "gauge/update/molecular_dynamics.hpp"
#include "lockstep/comm/halo.hpp"

namespace lockstep::gauge {

/// Every rank makes every call. Each only queues work.
class QuarkForce {
 public:
  /// `lattice` must outlive the object.
  QuarkForce(QuarkLattice& lattice, bool has_clover);

  /// Begins a new sum.
  void reset();
  /// Adds the force of the action -flavours log |det A|.
  void add_diagonal(const Dirac& dirac, int flavours);
  /// Adds the force of the action residue (phi, (K + shift)^-1 phi), given x = (K + shift)^-1 phi.
  void add_pole(Dirac& dirac, double residue, const VectorsView& x);
  /// Adds `time` times the sum to the momenta. It must hold a pole.
  void kick(MolecularDynamics& dynamics, double time);

 private:
  [[nodiscard]] ForceFields fields() const { return {hopping_.data(), insertions_.data()}; }
  void add_insertions(const Dirac& dirac, Parity parity, InsertionArguments arguments);

  QuarkLattice* lattice_;
  exec::Buffer<double> hopping_;
  exec::Buffer<double> insertions_;
  std::optional<comm::Halo> halo_;  ///< Of the insertions, if there are any.
  /// Whether the sum is still empty in each field, on each parity.
  std::array<bool, 2> starts_hopping_{};
  std::array<bool, 2> starts_insertions_{};
};

}  // namespace lockstep::gauge
