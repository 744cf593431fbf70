/// Holds the clover term and its inverse, and applies the whole Dirac operator.
#include "gauge/quarks/dirac.hpp"

#include <fmt/format.h>

#include <cmath>

#include "gauge/lattice/counts.hpp"
#include "gauge/quarks/kernels/spinor.hpp"

namespace lockstep::gauge {

Dirac::Dirac(QuarkLattice& lattice, const QuarkAction& action)
    : lattice_(&lattice),
      action_(action),
      couplings_{.clover = action.kappa * action.csw,
                 .twist = 2 * action.kappa * action.twisted_mass,
                 .boundary = 2 * action.kappa * (action.cf - 1)},
      sums_(lattice.context(), kCloverSums * std::ssize(kParities)) {
  if (couplings_.clover != 0 || couplings_.boundary != 0) {
    const krylov::Space blocks = lattice.space(kSpins * lattice.colours() * lattice.colours());
    const int parts = couplings_.twist != 0 ? 2 : 1;
    while (terms_.size() < kParities.size()) {
      terms_.emplace_back(lattice.device(), blocks, krylov::Precision::fp64, parts);
      inverses_.push_back(in_each_precision(lattice.device(), blocks, parts));
    }
    return;
  }
  const Theory& theory = lattice.setup().theory;
  const int slices = theory.size[kTime] - (lattice.sites(kEven).board.has_ends ? 2 : 0);
  log_det_.fill(slice_sites(theory) * slices * lattice.colours() *
                std::log1p(couplings_.twist * couplings_.twist));
}

void Dirac::update() {
  if (terms_.empty()) {
    return;
  }
  for (const Parity parity : kParities) {
    lattice_->kernels().compute_clover(lattice_->sites(parity),
                                       {couplings_, terms_[parity], views_of(inverses_[parity])},
                                       sums_, kCloverSums * parity);
  }
  const std::vector<double> totals = sums_.take();
  log_det_ = {totals[0], totals[kCloverSums]};
  if (const double singular = totals[1] + totals[kCloverSums + 1]; singular > 0) {
    throw ExceptionalField(
        fmt::format("the clover term is singular in {} of its blocks, at kappa {} and csw {}",
                    singular, *action_.kappa, *action_.csw));
  }
}

Hop Dirac::hop(const VectorsView& in, Dagger dagger) const {
  return {.in = in,
          .dagger = dagger,
          .boundary_weight = action_.boundary == QuarkBoundary::antiperiodic ? -1.0F : 1.0F};
}

Diagonal Dirac::inverse(Parity parity, const VectorsView& like, Dagger dagger) const {
  if (inverses_.empty()) {
    const double real = 1 / (1 + couplings_.twist * couplings_.twist);
    return {.real = real, .imaginary = -couplings_.twist * real, .dagger = dagger};
  }
  return {.blocks = inverses_[parity][static_cast<std::size_t>(like.precision)], .dagger = dagger};
}

VectorsView Dirac::scratch(int slot, const VectorsView& like) {
  const std::pair key{slot, like.precision};
  if (const auto found = scratch_.find(key);
      found != scratch_.end() && found->second.columns < like.columns) {
    scratch_.erase(found);
  }
  VectorsView view =
      scratch_.try_emplace(key, lattice_->device(), like.space, like.precision, like.columns)
          .first->second;
  view.columns = like.columns;
  return view;
}

void Dirac::apply(const QuarkField& in, const QuarkField& out) {
  for (const Parity parity : kParities) {
    const Diagonal term = terms_.empty() ? Diagonal{.imaginary = couplings_.twist}
                                         : Diagonal{.blocks = terms_[parity]};
    lattice_->run({.parity = parity, .base = in[parity], .outer = term, .second = out[parity]});
    lattice_->run({.parity = parity,
                   .hop = hop(in[opposite(parity)]),
                   .factor = -action_.kappa,
                   .base = out[parity],
                   .out = out[parity]});
  }
}

}  // namespace lockstep::gauge
