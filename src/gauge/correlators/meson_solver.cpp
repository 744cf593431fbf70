/// Makes the sources, solves for them, and sums the correlators over each time slice.
#include "gauge/correlators/meson_solver.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "gauge/quarks/kernels/spinor.hpp"

namespace lockstep::gauge {

QuarkNeeds needs_of(const CorrelatorSettings& settings) {
  return {.action = settings.action, .columns = kSpins, .vectors = 2 * kSpins};
}

CorrelatorSettings resolved(CorrelatorSettings settings, const Theory& theory) {
  if (settings.action.kappa == 0) {
    throw InputError("give the quarks' hopping parameter, as in --kappa 0.13");
  }
  require_quarks_possible(theory, settings.action);
  if (settings.source_type != QuarkSource::smeared) {
    io::refuse_unused(parameters_of(settings), {"smearing-width"}, "without --source-type smeared");
  }
  const TimeSlices slices = boundary_of(theory.geometry).time_slices(theory.size[kTime]);
  const Coords source = settings.source.value_or(Coords{0, 0, 0, slices.has_ends() ? 1 : 0});
  settings.source = source;
  for (int mu = 0; mu < kDirections; ++mu) {
    if (source[mu] < 0 || source[mu] >= theory.size[mu]) {
      throw InputError(
          fmt::format("the source {} lies outside the {} lattice, whose sites count from 0",
                      fmt::join(source, ","), comm::to_string(theory.size)));
    }
  }
  if (source[kTime] == slices.first_end || source[kTime] == slices.last_end) {
    throw InputError(fmt::format(
        "the source lies on an end slice of an open lattice, where quarks vanish; give a time from "
        "1 to {}",
        theory.size[kTime] - 2));
  }
  return settings;
}

MesonSolver::MesonSolver(const comm::Context& context, const Theory& theory,
                         const CorrelatorSettings& settings, const comm::Split& split)
    : settings_(resolved(settings, theory)),
      source_(settings_.source.value_or(Coords{})),
      lattice_(context, theory, split, needs_of(settings_)),
      dirac_(lattice_, settings_.action),
      solver_(context),
      sums_(context, kChannels * theory.size[kTime]) {}

MesonCorrelators MesonSolver::measure() {
  lattice_.update_links();
  dirac_.update();
  const int extent = lattice_.setup().theory.size[kTime];
  MesonCorrelators result{std::vector<double>(static_cast<std::size_t>(kChannels) * extent)};
  const QuarkField source = lattice_.make_field(kSpins);
  const QuarkField propagator = lattice_.make_field(kSpins);
  for (int colour = 0; colour < lattice_.colours(); ++colour) {
    make_source(colour, source, propagator);
    for (const krylov::Outcome& outcome :
         solve_dirac(dirac_, solver_, source, propagator,
                     settings_.solver.with_tolerance(settings_.tolerance))) {
      result.residual = std::max(result.residual, outcome.residual);
      result.iterations += outcome.iterations;
    }
    for (const Parity parity : kParities) {
      lattice_.kernels().contract(lattice_.sites(parity), propagator[parity], sums_);
    }
    const std::vector<double> sums = sums_.take();
    for (std::size_t i = 0; i < result.values.size(); ++i) {
      result.values[i] += sums[(source_[kTime] + i % extent) % extent * kChannels + i / extent];
    }
  }
  return result;
}

void MesonSolver::make_source(int colour, const QuarkField& source, const QuarkField& spare) {
  const bool is_wall = settings_.source_type == QuarkSource::wall;
  for (const Parity parity : kParities) {
    lattice_.kernels().fill(lattice_.sites(parity),
                            {.out = source[parity],
                             .kind = is_wall ? SpinorFill::wall : SpinorFill::point,
                             .point = source_,
                             .colour = colour});
  }
  if (settings_.source_type == QuarkSource::smeared) {
    // The steps tend to exp(width^2 Laplacian / 4), whose profile is exp(-r^2 / width^2). With at
    // least 4 width^2 of them, none changes the sign of a mode.
    const double width2 = settings_.smearing_width * settings_.smearing_width;
    const auto pairs = static_cast<int>(std::ceil(2 * width2));
    for (int pair = 0; pair < pairs; ++pair) {
      smear(width2 / (8 * pairs), source, spare);
      smear(width2 / (8 * pairs), spare, source);
    }
  }
}

/// The gamma matrices cancel between H and its adjoint, so the mean of their spatial hops is the
/// sum of the transported neighbours.
void MesonSolver::smear(double weight, const QuarkField& in, const QuarkField& out) {
  const double centre = 1 - 2 * kSpatialDirections * weight;
  for (const Parity parity : kParities) {
    const auto spatial = [&](Dagger dagger) { return Hop{in[opposite(parity)], dagger, 0, 0}; };
    const double factor = weight / (2 * centre);
    lattice_.run({.parity = parity,
                  .hop = spatial(Dagger::no),
                  .factor = factor,
                  .base = in[parity],
                  .out = out[parity]});
    lattice_.run({.parity = parity,
                  .hop = spatial(Dagger::yes),
                  .factor = factor,
                  .base = out[parity],
                  .outer = {.real = centre},
                  .second = out[parity]});
  }
}

}  // namespace lockstep::gauge
