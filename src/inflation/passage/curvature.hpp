/// The curvature perturbation of the stochastic delta N formalism, which is a run's e-folds less
/// their mean, and the probability that it exceeds a threshold.
#pragma once

#include <cstdint>
#include <string>

#include "inflation/passage/histogram.hpp"

namespace lockstep::inflation {

/// Fills in the figures of the curvature perturbation, once the unreliable figures are withheld. A
/// given threshold without a probability gets a warning.
void estimate_curvature(PassageResult& result, const Totals& totals, std::uint64_t runs,
                        const Bins& bins);

/// Says why a result has no probability for its threshold, and what the remedy is.
std::string explain_missing_threshold(const PassageResult& result);

}  // namespace lockstep::inflation
