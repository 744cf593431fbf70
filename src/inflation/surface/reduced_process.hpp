/// Reduces a passage to a surface to a process of one component, by which it is planned and
/// steered. The runs follow the whole model, with exact likelihood ratios, so an error of the
/// reduction costs efficiency and not accuracy.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "inflation/typed/tapes.hpp"
#include "lockstep/inflation/kernels/process.hpp"

namespace lockstep::inflation {

struct Reduction {
  SurfaceGeometry geometry;  ///< Its pointer to the table isn't set.
  std::vector<double> rows;  ///< The table of the progress coordinate.
  std::shared_ptr<const detail::Process> process;
};

/// Returns the process of the progress coordinate, if some pilot runs of the whole model agree with
/// it. Otherwise it returns drift and diffusion with the pilot's mean and variance, which can't
/// steer. The model's geometry is not read. `SurfaceBounds` describes the wall. Throws an
/// `InputError` if most of the pilot runs don't end, or if any stops being finite.
Reduction reduce_passage(HostSurfaceModel model, std::optional<double> wall, bool has_potential);

}  // namespace lockstep::inflation
