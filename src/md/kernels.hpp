/// Every kernel that the back ends compile.
#pragma once

#include <variant>

#include "exec/dispatch.hpp"
#include "md/motion_kernels.hpp"
#include "md/projection.hpp"

namespace lockstep::md {

/// A step's other work rides in the two launches between the passes, which leave the GPU nearly
/// idle.
using AfterSums = Both<Both<BornRadii, SumDrift>, BondedTerms>;
using AfterPairs = Both<Both<ChainFactors, TakeDrift>, DrawNoise>;

using Kernel = std::variant<
    Strips<DescreeningPass<float, false, false>>, Strips<DescreeningPass<float, true, false>>,
    Strips<DescreeningPass<float, false, true>>, Strips<DescreeningPass<float, true, true>>,
    Strips<DescreeningPass<double, false, true>>, Strips<DescreeningPass<double, true, true>>,
    Strips<InteractionPass<float, Formula::vacuum>>, Strips<InteractionPass<float, Formula::plain>>,
    Strips<InteractionPass<float, Formula::cut>>, Strips<InteractionPass<float, Formula::salted>>,
    Strips<InteractionPass<float, Formula::energy>>,
    Strips<InteractionPass<double, Formula::salted>>,
    Strips<InteractionPass<double, Formula::energy>>, AfterSums, AfterPairs, StoreForces, DrawNoise,
    Tick, EachCluster<Step>, EachCluster<Settle>, EachCluster<Thermalise>, EachCluster<AddKinetic>,
    EachCluster<Project>, EachCluster<PullBack>, Spread>;

/// For `exec::launch`, in the compute stream.
void launch_on_cpu(exec::Device& device, const Kernel& kernel);
void launch_on_gpu(exec::Device& device, const Kernel& kernel);

}  // namespace lockstep::md
