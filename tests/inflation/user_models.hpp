/// Models that a user might write, compiled by nvcc where there is one.
#pragma once

#include "lockstep/inflation/ensemble.hpp"
#include "lockstep/inflation/passage.hpp"

namespace lockstep::test {

/// A model of three components and two noises, which uses every function that deviations have. The
/// first component is absorbed below 0.7 and reflected at 1.2.
inflation::EnsembleResult run_tangle(const comm::Context& context,
                                     const inflation::EnsembleSettings& settings);

/// dx = -x dt + 0.3 x dW from 1, absorbed below 0.5, with weight at the rate `tilt` x.
inflation::EnsembleResult run_geometric(const comm::Context& context, double tilt,
                                        const inflation::EnsembleSettings& settings);

/// The first passage of the same process. Its logarithm has a constant drift and noise.
inflation::PassageResult pass_geometric(const comm::Context& context,
                                        const inflation::PassageSettings& settings);

/// dx = dW from 0.25, absorbed at 0 and at 1, beside a second noisy component.
inflation::PassageResult pass_slit(const comm::Context& context,
                                   const inflation::PassageSettings& settings);

/// dx = -dt + 0.1 dW from 1 to 0, with this much more drift between 0.3 and 0.31.
inflation::PassageResult pass_ledge(const comm::Context& context, double kick,
                                    const inflation::PassageSettings& settings);

}  // namespace lockstep::test
