/// Derives the fields that a pole's force needs, and runs the force's kernels.
///
/// With y = M x, the action changes by -2 residue Re (y, dM x). Let X and Y be the fields of both
/// parities with
///   X_even = x,  X_odd = kappa B H x,  Y_even = adjoint(B) y,  Y_odd = kappa adjoint(H B) Y_even.
/// Then (y, dM x) = (Y, dA X') - kappa (Y, dH X), where X' is X with x - y on the even sites.
#include "gauge/quarks/sea/quark_force.hpp"

#include <utility>

#include "gauge/quarks/kernels/spinor.hpp"

namespace lockstep::gauge {
namespace {

/// The plaquettes through an owned link have their corners on the faces of the halo, and on those
/// of its edges that lie in their plane.
bool insertions_read(const Coords& side, int plane) {
  bool is_read = false;
  for (int nu = 1; nu < kDirections; ++nu) {
    for (int mu = 0; mu < nu; ++mu) {
      const int outside = std::abs(side[mu]) + std::abs(side[nu]);
      is_read = is_read || (plane == plane_number(mu, nu) && side[mu] + side[nu] > -2 &&
                            outside + std::ranges::count(side, 0) == kDirections);
    }
  }
  return is_read;
}

}  // namespace

QuarkForce::QuarkForce(QuarkLattice& lattice, bool has_clover)
    : lattice_(&lattice),
      hopping_(lattice.device(), std::size_t{kDirections} * lattice.sites(kEven).box.places *
                                     (lattice.colours() * lattice.colours() - 1)),
      insertions_(lattice.device(), has_clover ? std::size_t{2} * kPlanes *
                                                     lattice.sites(kEven).box.places *
                                                     lattice.colours() * lattice.colours()
                                               : 0) {
  if (has_clover) {
    halo_.emplace(
        lattice.context(), lattice.setup().lattice,
        comm::Reach{.depth = kCloverReach.depth, .reads = insertions_read},
        comm::SiteFormat{krylov::kWordBytes, lattice.colours() * lattice.colours(), kPlanes});
  }
}

void QuarkForce::reset() { starts_hopping_ = starts_insertions_ = {true, true}; }

void QuarkForce::add_insertions(const Dirac& dirac, Parity parity, InsertionArguments arguments) {
  if (halo_) {
    arguments.weight *= dirac.action().kappa * dirac.action().csw;
    arguments.fields = fields();
    arguments.starts = std::exchange(starts_insertions_.at(parity), false);
    lattice_->kernels().add_insertions(lattice_->sites(parity), arguments);
  }
}

void QuarkForce::add_diagonal(const Dirac& dirac, int flavours) {
  for (const Parity parity : kParities) {
    add_insertions(
        dirac, parity,
        {.inverse = dirac.inverse(parity, {}).blocks, .weight = static_cast<double>(flavours)});
  }
}

void QuarkForce::add_pole(Dirac& dirac, double residue, const VectorsView& x) {
  const double kappa = dirac.action().kappa;
  const auto hop_onto = [&](Parity parity, const VectorsView& in, Dagger dagger,
                            const VectorsView& out) {
    lattice_->run({.parity = parity,
                   .hop = dirac.hop(in, dagger),
                   .inner = dirac.inverse(parity, in, dagger),
                   .factor = kappa,
                   .out = out});
  };
  const QuarkField primed = lattice_->make_field();
  const QuarkField left = lattice_->make_field();
  hop_onto(kOdd, x, Dagger::no, primed[kOdd]);
  hop_onto(kEven, primed[kOdd], Dagger::no, primed[kEven]);
  krylov::copy(lattice_->device(), x, left[kEven]);
  krylov::axpby(lattice_->device(), -1, primed[kEven], 1, left[kEven]);
  lattice_->run(
      {.base = left[kEven], .outer = dirac.inverse(kEven, x, Dagger::yes), .second = left[kEven]});
  hop_onto(kOdd, left[kEven], Dagger::yes, left[kOdd]);

  const std::array<VectorsView, 2> right{x, primed[kOdd]};
  const double weight = 2 * residue;
  for (const Parity parity : kParities) {
    const Parity other = opposite(parity);
    lattice_->add_hop_force(parity, {dirac.hop(right[other]), left[parity], -kappa * weight,
                                     fields(), std::exchange(starts_hopping_.at(parity), false)});
    lattice_->add_hop_force(parity, {dirac.hop(left[other], Dagger::yes), right[parity],
                                     -kappa * weight, fields(), false});
    add_insertions(dirac, parity,
                   {.left = left[parity], .right = primed[parity], .weight = weight});
  }
}

void QuarkForce::kick(MolecularDynamics& dynamics, double time) {
  if (halo_) {
    halo_->exchange(insertions_.data());
  }
  const DeviceLinks links = dynamics.on_device();
  lattice_->kernels().kick(lattice_->sites(kEven), {fields(), time, dynamics.momenta_on_device(),
                                                    links.layout, links.precision});
}

}  // namespace lockstep::gauge
