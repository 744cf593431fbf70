/// Every kernel that the library compiles.
#pragma once

#include <variant>

#include "exec/dispatch.hpp"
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

/// For `exec::launch`, in the compute stream.
void launch_on_cpu(exec::Device& device, const Kernel& kernel);
void launch_on_gpu(exec::Device& device, const Kernel& kernel);

}  // namespace lockstep::inflation
