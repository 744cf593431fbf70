#include "lockstep/gauge/dynamics.hpp"

#include <fmt/format.h>

#include "gauge/backends.hpp"
#include "gauge/host_links.hpp"

namespace lockstep::gauge {

double Theory::degrees_of_freedom() const {
  return static_cast<double>(exec::volume(size)) * comm::kAxes *
         (colours(group) * colours(group) - 1);
}

comm::MemoryNeed Dynamics::memory(const Theory& theory, Precision precision,
                                  const comm::Decomposition& lattice) {
  return with_group(theory.group, precision, [&]<class G>() {
    constexpr std::size_t kLinkBytes = sizeof(typename G::Stored) * comm::kAxes;
    constexpr std::size_t kMomentumBytes = sizeof(typename G::Algebra) * comm::kAxes;
    const double places = lattice.places(reach_of(theory).depth);
    comm::MemoryNeed need = comm::Halo::memory(
        lattice, reach_of(theory), comm::Field<typename G::Stored, comm::kAxes>::kFormat);
    need.device += places * (kLinkFields * kLinkBytes + kMomentumBytes);
    need.host += places * kLinkBytes +
                 lattice.places(0) * static_cast<double>(full_site_bytes(theory.group));
    return need;
  });
}

std::unique_ptr<Dynamics> Dynamics::create(const comm::Context& context, const Theory& theory,
                                           Precision precision, const comm::Split& split) {
  const comm::Decomposition lattice(theory.size, split, context.ranks());
  context.require_memory(memory(theory, precision, lattice),
                         fmt::format("the {} lattice", comm::to_string(theory.size)));
#if LOCKSTEP_WITH_CUDA
  if (context.device().backend() == exec::Backend::cuda) {
    return make_dynamics_cuda(context, theory, precision, lattice);
  }
#endif
  return make_dynamics_cpu(context, theory, precision, lattice);
}

}  // namespace lockstep::gauge
