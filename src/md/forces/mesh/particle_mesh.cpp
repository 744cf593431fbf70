/// Prepares the mesh's arrays, and queues its seven kernels.
#include "md/forces/mesh/particle_mesh.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <limits>
#include <numbers>
#include <utility>
#include <vector>

#include "md/forces/mesh/convolution_kernel.hpp"
#include "md/forces/mesh/window_kernels.hpp"
#include "md/kernels/launch.hpp"
#include "md/system/constants.hpp"

namespace lockstep::md {
namespace {

template <class Real>
std::vector<Real> scaled_charges(const System& system) {
  std::vector<Real> charges(system.atoms.size());
  std::ranges::transform(system.atoms, charges.begin(), [](const Atom& atom) {
    return static_cast<Real>(atom.charge * std::sqrt(kCoulomb));
  });
  return charges;
}

/// No weight reaches a quarter, so the largest charge's terms fit the rounder's range. In single
/// precision, a mesh point then has room for over 128 times that charge.
template <class Real>
double charge_unit_of(const System& system) {
  double largest = 1e-3;
  for (const Atom& atom : system.atoms) {
    largest = std::max(largest, std::abs(atom.charge) * std::sqrt(kCoulomb));
  }
  return std::ldexp(2.0, std::ilogb(largest) - std::numeric_limits<Real>::digits);
}

/// A spline of odd order has no weight at the highest frequency of an even length. As in OpenMM, a
/// squared modulus that is nearly zero takes the mean of its neighbours.
template <class Real>
std::vector<Real> inverse_moduli_for(int length) {
  constexpr double kNearlyZero = 1e-7;
  const BSpline<double> spline(0);
  std::vector<double> squares(length);
  for (int k = 0; k < length; ++k) {
    std::complex<double> sum;
    for (int j = 0; j < kSplineOrder; ++j) {
      sum += std::polar(spline.weights.at(j), 2 * std::numbers::pi * k * j / length);
    }
    squares[k] = std::norm(sum);
  }
  std::vector<Real> inverses(length);
  for (int k = 0; k < length; ++k) {
    const double mean = (squares[(k + length - 1) % length] + squares[(k + 1) % length]) / 2;
    inverses[k] = static_cast<Real>(1 / (squares[k] < kNearlyZero ? mean : squares[k]));
  }
  return inverses;
}

/// Checks that the mesh fits into memory, and returns its parameters.
template <class Real>
Ewald checked_mesh(const ForceSetup& setup) {
  const auto [a, b, c] = setup.system->ewald.grid;
  setup.context->require_memory({.device = 3.2 * sizeof(Real) * a * b * c},
                                fmt::format("a mesh of {} x {} x {} points", a, b, c));
  return setup.system->ewald;
}

}  // namespace

template <class Real>
ParticleMesh<Real>::ParticleMesh(const ForceSetup& setup)
    : device_(&setup.context->device()),
      shard_(setup.shard()),
      ewald_(checked_mesh<Real>(setup)),
      charge_unit_(charge_unit_of<Real>(*setup.system)),
      atom_charges_(*device_, scaled_charges<Real>(*setup.system)),
      mesh_charges_(*device_, std::size_t{1} * ewald_.grid[0] * ewald_.grid[1] * ewald_.grid[2]),
      spectrum_(*device_, mesh_charges_.size() / ewald_.grid[2] * (ewald_.grid[2] / 2 + 1)),
      potential_(*device_, mesh_charges_.size()),
      plans_{{{*device_, ewald_.grid[0]}, {*device_, ewald_.grid[1]}, {*device_, ewald_.grid[2]}}},
      inverse_moduli_{{{*device_, inverse_moduli_for<Real>(ewald_.grid[0])},
                       {*device_, inverse_moduli_for<Real>(ewald_.grid[1])},
                       {*device_, inverse_moduli_for<Real>(ewald_.grid[2])}}} {}

template <class Real>
void ParticleMesh<Real>::add_forces(const ForceRequest& request,
                                    const CellList<Real>& cells) const {
  const CellGrid<Real> grid = cells.grid(request);
  launch(*device_, SpreadCharges<Real>{.max_groups = cells.max_groups(),
                                       .grid = grid,
                                       .size = ewald_.grid,
                                       .charges = atom_charges_.data(),
                                       .rounder = rounder_for<Real>(charge_unit_),
                                       .mesh = mesh_charges_.data()});
  const double decay = std::pow(std::numbers::pi / ewald_.alpha, 2) * std::numbers::log2e;
  using enum MeshPass;
  for (const auto& [pass, axis] :
       {std::pair{from_charges, 2}, {along_b, 1}, {convolve, 0}, {along_b, 1}, {to_potential, 2}}) {
    launch(*device_, ConvolutionPass<Real>{
                         .pass = pass,
                         .factors = plans_.at(axis).factors(),
                         .size = ewald_.grid,
                         .charges = mesh_charges_.data(),
                         .charge_unit = static_cast<Real>(charge_unit_),
                         .spectrum = spectrum_.data(),
                         .potential = potential_.data(),
                         .box = request.box,
                         .decay = static_cast<Real>(decay),
                         .inverse_moduli = {inverse_moduli_[0].data(), inverse_moduli_[1].data(),
                                            inverse_moduli_[2].data()},
                         .energies = {request.energies.partials,
                                      request.energies.wanted && shard_.rank == 0}});
  }
  launch(*device_, GatherForces<Real>{.max_groups = cells.max_groups(),
                                      .grid = grid,
                                      .size = ewald_.grid,
                                      .charges = atom_charges_.data(),
                                      .potential = potential_.data(),
                                      .shard = shard_,
                                      .forces = request.forces});
}

template class ParticleMesh<float>;
template class ParticleMesh<double>;

}  // namespace lockstep::md
