/// Creates each kind of `GaugeField`: it checks the theory and the memory, and then chooses the
/// engine for the back end, the group and the precision.
#include <fmt/format.h>

#include <cmath>

#include "gauge/action/gauge_action.hpp"
#include "gauge/backends/factories.hpp"
#include "gauge/lattice/counts.hpp"
#include "gauge/measure/flow_constants.hpp"
#include "gauge/update/link_subsets.hpp"
#include "gauge/update/rectangle_subsets.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {
namespace {

/// An adaptive flow also keeps the links at a step's start, and the exponent of each stage. The
/// Zeuthen flow keeps the Symanzik force too.
Storage flow_storage(const Theory& theory, const FlowSettings& settings) {
  const bool is_adaptive = settings.tolerance > 0;
  return {.reach = settings.kernel == FlowKernel::wilson ? kCloverReach : kRectangleReach,
          .link_fields = is_adaptive ? 3 : 2,
          .algebra_fields =
              (is_adaptive ? kFlowStages : 1) + (settings.kernel == FlowKernel::zeuthen ? 1 : 0),
          .accumulators = double{kSliceValues} * theory.size[kTime]};
}

/// Wilson loops need the links, four fields of partial products, and the exponents of smearing.
/// The multilevel method also keeps two-link operators for each slab and R, and two more for their
/// products.
Storage loop_storage(const Theory& theory, const LoopShapes& shapes) {
  const double matrix = std::pow(colours(theory.group), 2);
  const double slabs = shapes.slab() > 0 ? theory.size[kTime] / shapes.slab() : 0;
  const double numbers =
      slabs * (shapes.correlator_count() * matrix + 2) * matrix + 2 * matrix * matrix;
  return {
      .reach = {.depth = 1, .reads = loops_read},
      .link_fields = 5,
      .algebra_fields = 1,
      .accumulators = static_cast<double>(shapes.width()),
      .other_bytes =
          slabs > 0 ? numbers * kSpatialDirections * 2 * sizeof(double) / theory.size[kTime] : 0};
}

/// The flow and smearing weigh the loops at the ends with cG = 1, whatever the action.
Theory at_tree_level(Theory theory) {
  theory.cg = Theory().cg;
  return theory;
}

/// Divides the lattice among the ranks. Throws an `InputError` if it is invalid or doesn't fit.
LatticeSetup checked_setup(const comm::Context& context, const Theory& theory,
                           const comm::Split& split, const Storage& storage,
                           Precision precision = Precision::fp64) {
  require_valid_lattice(theory);
  const comm::Decomposition lattice(theory.size, split, context.ranks());
  context.require_memory(memory_for(storage, theory.group, precision, lattice),
                         fmt::format("the {} lattice", comm::to_string(theory.size)));
  return {&context, theory, lattice, storage};
}

}  // namespace

// HMC holds the links at a trajectory's start, two link fields that the drifts alternate between,
// and the momenta.
Storage dynamics_storage(const Theory& theory) {
  return {.reach = theory.c0 == kWilson ? kPlaquetteReach : kRectangleReach,
          .link_fields = 3,
          .algebra_fields = 1};
}

// The heatbath updates one field in place, and exchanges one subset of its links at a time.
Storage heatbath_storage(const Theory& theory) {
  if (theory.c0 == kWilson) {
    return {
        {.depth = 1, .reads = plaquettes_read, .parts = kLinkSubsets, .part_of = subset_of_link}};
  }
  const int uneven_axes = RectangleSubset::uneven_axes_of(theory);
  return {{.depth = kRectangleReach.depth,
           .reads = kRectangleReach.reads,
           .parts = RectangleSubset::count(uneven_axes),
           .part_of = rectangle_subset_of_link(uneven_axes)}};
}

std::unique_ptr<ActionTerm> gauge_action(const comm::Context& context, GaugeField& dynamics,
                                         const GaugeCouplings& couplings) {
  const DeviceLinks links = dynamics.on_device();
  return with_engine_types(context, links.theory.group, links.precision,
                           [&]<class Launcher, class G>() {
                             return GaugeActionFactory<Launcher, G>::create(dynamics, couplings);
                           });
}

std::unique_ptr<MolecularDynamics> dynamics_without_action(const comm::Context& context,
                                                           const Theory& theory,
                                                           Precision precision,
                                                           const comm::Split& split) {
  const LatticeSetup setup =
      checked_setup(context, theory, split, dynamics_storage(theory), precision);
  return with_engine_types(context, theory.group, precision, [&]<class Launcher, class G>() {
    return DynamicsFactory<Launcher, G>::create(setup);
  });
}

comm::MemoryNeed Dynamics::memory(const Theory& theory, Precision precision,
                                  const comm::Decomposition& lattice) {
  return memory_for(dynamics_storage(theory), theory.group, precision, lattice);
}

std::unique_ptr<MolecularDynamics> gauge_dynamics(const comm::Context& context,
                                                  const Theory& theory, Precision precision,
                                                  const comm::Split& split) {
  auto dynamics = dynamics_without_action(context, theory, precision, split);
  dynamics->add_term(gauge_action(context, *dynamics, couplings_of(theory)), 0);
  return dynamics;
}

std::unique_ptr<Dynamics> Dynamics::create(const comm::Context& context, const Theory& theory,
                                           Precision precision, const comm::Split& split) {
  return gauge_dynamics(context, theory, precision, split);
}

std::string Heatbath::obstacle(const Theory& theory) {
  const bool has_rectangles = theory.c0 != kWilson;
  if (has_rectangles && boundary_of(theory.geometry).time_slices(theory.size[kTime]).is_orbifold) {
    return fmt::format(
        "the heatbath needs an action that is linear in each link, and with rectangles that of {} "
        "is not",
        to_string(theory.geometry.boundary));
  }
  for (int mu = 0; mu < kDirections; ++mu) {
    if (has_axis(theory.geometry, mu) && theory.size[mu] % 2 != 0) {
      return fmt::format("the heatbath needs even extents, and {} is odd", theory.size[mu]);
    }
    if (has_axis(theory.geometry, mu) && has_rectangles && theory.size[mu] == 2) {
      return "with rectangles the heatbath needs extents of 4 or more, and one is 2";
    }
  }
  return "";
}

std::unique_ptr<Heatbath> Heatbath::create(const comm::Context& context, const Theory& theory,
                                           Precision precision, const comm::Split& split) {
  return heatbath_between_slices(context, theory, precision, split, 0);
}

std::unique_ptr<Heatbath> heatbath_between_slices(const comm::Context& context,
                                                  const Theory& theory, Precision precision,
                                                  const comm::Split& split, int frozen_every) {
  if (const std::string reason = Heatbath::obstacle(theory); !reason.empty()) {
    throw InputError(reason + "; this theory needs HMC (--update hmc)");
  }
  if (!(theory.beta >= 0)) {
    throw InputError(fmt::format("the heatbath needs a beta of 0 or more, not {}", theory.beta));
  }
  LatticeSetup setup = checked_setup(context, theory, split, heatbath_storage(theory), precision);
  setup.frozen_every = frozen_every;
  return with_engine_types(context, theory.group, precision, [&]<class Launcher, class G>() {
    return HeatbathFactory<Launcher, G>::create(setup);
  });
}

std::unique_ptr<Flow> Flow::create(const comm::Context& context, const Theory& theory,
                                   const FlowSettings& settings, const comm::Split& split) {
  const LatticeSetup setup =
      checked_setup(context, at_tree_level(theory), split, flow_storage(theory, settings));
  return with_engine_types(context, theory.group, [&]<class Launcher, class G>() {
    return FlowFactory<Launcher, G>::create(setup, settings);
  });
}

std::unique_ptr<LoopField> loop_field(const comm::Context& context, const Theory& theory,
                                      const LoopShapes& shapes, const comm::Split& split) {
  const LatticeSetup setup =
      checked_setup(context, at_tree_level(theory), split, loop_storage(theory, shapes));
  return with_engine_types(context, theory.group, [&]<class Launcher, class G>() {
    return LoopFactory<Launcher, G>::create(setup, shapes);
  });
}

std::unique_ptr<WilsonLoops> WilsonLoops::create(const comm::Context& context, const Theory& theory,
                                                 const LoopSettings& settings,
                                                 const comm::Split& split) {
  return loop_field(context, theory, {theory, settings}, split);
}

}  // namespace lockstep::gauge
