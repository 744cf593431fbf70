/// What each back end instantiates.
#pragma once

#include <memory>

#include "gauge/loop_shapes.hpp"
#include "lockstep/gauge/dynamics.hpp"
#include "lockstep/gauge/flow.hpp"
#include "lockstep/gauge/heatbath.hpp"

namespace lockstep::gauge {

/// What every engine is made from.
struct Ground {
  const comm::Context* context;
  Theory theory;
  comm::Decomposition lattice;
};

struct Backend {
  std::unique_ptr<Dynamics> (*dynamics)(const Ground&, Precision);
  std::unique_ptr<Heatbath> (*heatbath)(const Ground&, Precision);
  std::unique_ptr<Flow> (*flow)(const Ground&, const FlowSettings&);
  std::unique_ptr<WilsonLoops> (*loops)(const Ground&, const LoopShapes&);
  /// All but the deviation from unitarity.
  Observables (*measure)(const comm::Context&, const Configuration&);
};

Backend cpu_backend();
Backend cuda_backend();
Backend backend_of(const comm::Context& context);

/// Throws an `InputError` on all ranks unless each holds as many numbers as its block has.
void require_whole(const comm::Context& context, const Configuration& configuration);

/// Throws an `InputError` unless there is room to measure a configuration, beside `host_copies` of
/// it that are yet to be made.
void require_room_to_measure(const comm::Context& context, Group group,
                             const comm::Decomposition& lattice, int host_copies);

}  // namespace lockstep::gauge
