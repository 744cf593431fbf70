/// The reciprocal-space part of smooth particle-mesh Ewald.
#pragma once

#include <array>

#include "fft/plan.hpp"
#include "md/forces/force.hpp"
#include "md/forces/periodic/cell_list.hpp"

namespace lockstep::md {

/// Every rank computes the whole mesh, and gathers the forces of its own columns.
template <class Real>
class ParticleMesh {
 public:
  explicit ParticleMesh(const ForceSetup& setup);

  /// Queues the kernels, which must follow the sort of the cell list.
  void add_forces(const ForceRequest& request, const CellList<Real>& cells) const;

 private:
  exec::Device* device_;
  Shard shard_;
  Ewald ewald_;
  double charge_unit_;
  exec::Buffer<Real> atom_charges_;
  exec::Buffer<Fixed<Real>> mesh_charges_;
  exec::Buffer<fft::Point<Real>> spectrum_;
  exec::Buffer<Real> potential_;
  std::array<fft::Plan<Real>, 3> plans_;
  std::array<exec::Buffer<Real>, 3> inverse_moduli_;
};

}  // namespace lockstep::md
