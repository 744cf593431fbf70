/// The static potential from Wilson loops, and its Cornell fit.
#pragma once

#include "gauge/ensemble/records.hpp"
#include "gauge/measure/loop_shapes.hpp"

namespace lockstep::gauge {

/// The samples hold `LoopShapes::potential_count` loops of each configuration. Warns of a doubtful
/// fit.
StaticPotential fit_potential(const Theory& theory, const LoopShapes& shapes,
                              const Samples& samples, const io::Log& log);

/// The lattice's Coulomb potential [1 / r], which is 4 pi times the Green function of the Laplacian
/// in three dimensions.
double lattice_coulomb(const std::array<int, 3>& separation);

}  // namespace lockstep::gauge
