/// Makes each kind of `GaugeField`, once it is known to fit.
#include <fmt/format.h>

#include "exec/dispatch.hpp"
#include "gauge/backends.hpp"
#include "gauge/counts.hpp"
#include "gauge/host_links.hpp"
#include "gauge/storage.hpp"
#include "lockstep/error.hpp"
#include "lockstep/reduce/sums.hpp"

namespace lockstep::gauge {
namespace {

Ground prepare(const comm::Context& context, const Theory& theory, const comm::Split& split,
               const Storage& storage, Precision precision = Precision::fp64) {
  require_sound(theory);
  const comm::Decomposition lattice(theory.size, split, context.ranks());
  context.require_memory(memory_for(storage, theory.group, precision, lattice),
                         fmt::format("the {} lattice", comm::to_string(theory.size)));
  return {&context, theory, lattice};
}

}  // namespace

Backend backend_of(const comm::Context& context) {
  return exec::on_backend(context.device(), cpu_backend, [] { return cuda_backend(); });
}

comm::MemoryNeed memory_for(const Storage& storage, Group group, Precision precision,
                            const comm::Decomposition& lattice) {
  constexpr double kAccumulatorBytes = (reduce::kReplicas + 4) * sizeof(reduce::ExactSum::Limbs);
  return with_group(group, precision, [&]<class G>() {
    constexpr double kLinkBytes = sizeof(typename G::Stored) * kDirections;
    constexpr double kAlgebraBytes = sizeof(typename G::Algebra) * kDirections;
    const double places = lattice.places(storage.reach.depth);
    const double lines = lattice.places(0) / lattice.extent()[kTime];
    comm::MemoryNeed need = comm::Halo::memory(
        lattice, storage.reach, comm::Field<typename G::Stored, kDirections>::kFormat);
    need.device +=
        places * (storage.link_fields * kLinkBytes + storage.algebra_fields * kAlgebraBytes) +
        lines * sizeof(typename G::Wide) + storage.accumulators * kAccumulatorBytes;
    need.host +=
        places * kLinkBytes + lattice.places(0) * static_cast<double>(full_site_bytes(group));
    return need;
  });
}

comm::MemoryNeed Dynamics::memory(const Theory& theory, Precision precision,
                                  const comm::Decomposition& lattice) {
  return memory_for(dynamics_storage(theory), theory.group, precision, lattice);
}

std::unique_ptr<Dynamics> Dynamics::create(const comm::Context& context, const Theory& theory,
                                           Precision precision, const comm::Split& split) {
  return backend_of(context).dynamics(
      prepare(context, theory, split, dynamics_storage(theory), precision), precision);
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
  return backend_of(context).heatbath(prepare(context, theory, split, kHeatbathStorage, precision),
                                      precision);
}

std::unique_ptr<Flow> Flow::create(const comm::Context& context, const Theory& theory,
                                   const FlowSettings& settings, const comm::Split& split) {
  return backend_of(context).flow(prepare(context, theory, split, flow_storage(theory, settings)),
                                  settings);
}

std::unique_ptr<WilsonLoops> WilsonLoops::create(const comm::Context& context, const Theory& theory,
                                                 const LoopSettings& settings,
                                                 const comm::Split& split) {
  const LoopShapes shapes(theory, settings);
  return backend_of(context).loops(prepare(context, theory, split, loop_storage(shapes.count())),
                                   shapes);
}

}  // namespace lockstep::gauge
