/// Creates each kind of `GaugeField`: it checks the theory and the memory, and then chooses the
/// engine for the back end, the group and the precision.
#include <fmt/format.h>

#include "gauge/action/gauge_action.hpp"
#include "gauge/backends/factories.hpp"
#include "gauge/lattice/counts.hpp"
#include "gauge/measure/flow_constants.hpp"
#include "gauge/update/link_subsets.hpp"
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
Storage loop_storage(const LoopShapes& shapes) {
  return {.reach = {.depth = 1, .reads = loops_read},
          .link_fields = 5,
          .algebra_fields = 1,
          .accumulators = static_cast<double>(shapes.count())};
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
Storage heatbath_storage() {
  return {{.depth = 1, .reads = plaquettes_read, .parts = kLinkSubsets, .part_of = subset_of_link}};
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
  if (theory.c0 != kWilson) {
    return fmt::format("the heatbath is for the Wilson action alone, and c0 is {:.6g}", theory.c0);
  }
  for (int mu = 0; mu < kDirections; ++mu) {
    if (has_axis(theory.geometry, mu) && theory.size[mu] % 2 != 0) {
      return fmt::format("the heatbath needs even extents, and {} is odd", theory.size[mu]);
    }
  }
  return "";
}

std::unique_ptr<Heatbath> Heatbath::create(const comm::Context& context, const Theory& theory,
                                           Precision precision, const comm::Split& split) {
  if (const std::string reason = obstacle(theory); !reason.empty()) {
    throw InputError(reason + "; this theory needs HMC (--update hmc)");
  }
  if (!(theory.beta >= 0)) {
    throw InputError(fmt::format("the heatbath needs a beta of 0 or more, not {}", theory.beta));
  }
  const LatticeSetup setup = checked_setup(context, theory, split, heatbath_storage(), precision);
  return with_engine_types(context, theory.group, precision, [&]<class Launcher, class G>() {
    return HeatbathFactory<Launcher, G>::create(setup);
  });
}

std::unique_ptr<Flow> Flow::create(const comm::Context& context, const Theory& theory,
                                   const FlowSettings& settings, const comm::Split& split) {
  const LatticeSetup setup = checked_setup(context, theory, split, flow_storage(theory, settings));
  return with_engine_types(context, theory.group, [&]<class Launcher, class G>() {
    return FlowFactory<Launcher, G>::create(setup, settings);
  });
}

std::unique_ptr<WilsonLoops> WilsonLoops::create(const comm::Context& context, const Theory& theory,
                                                 const LoopSettings& settings,
                                                 const comm::Split& split) {
  const LoopShapes shapes(theory, settings);
  const LatticeSetup setup = checked_setup(context, theory, split, loop_storage(shapes));
  return with_engine_types(context, theory.group, [&]<class Launcher, class G>() {
    return LoopFactory<Launcher, G>::create(setup, shapes);
  });
}

}  // namespace lockstep::gauge
