/// Every kernel that the library compiles, and the one way to launch them.
#pragma once

#include <variant>

#include "inflation/passage_models.hpp"
#include "inflation/quartic.hpp"
#include "inflation/tally.hpp"

namespace lockstep::inflation {

template <class Real>
struct QuarticWalk {
  Quartic model;
  detail::Walk<Real> walk;
};

using Kernel = std::variant<QuarticWalk<float>, QuarticWalk<double>, detail::Fly<Drifting>,
                            detail::Fly<SlowRoll>, detail::Fly<UltraSlowRoll>, AddPartials,
                            AddArrivals, FoldCopies>;

void launch_on_cpu(exec::Device& device, const Kernel& kernel);
void launch_on_gpu(exec::Device& device, const Kernel& kernel);

/// In the compute stream.
inline void launch(exec::Device& device, const Kernel& kernel) {
#if LOCKSTEP_WITH_CUDA
  if (device.backend() == exec::Backend::cuda) {
    launch_on_gpu(device, kernel);
    return;
  }
#endif
  launch_on_cpu(device, kernel);
}

}  // namespace lockstep::inflation
