/// The progress coordinate of a passage to a surface, and the process that it follows.
#pragma once

#include <optional>
#include <vector>

#include "inflation/surface/noiseless_path.hpp"

namespace lockstep::inflation {

struct Progress {
  ProgressCoordinate coordinate;  ///< Its pointer to the table isn't set.
  std::vector<double> rows;
  /// The coordinate's drift and noise along the noiseless path, and on a ray behind its start.
  /// They are exact for a potential that depends on the radius alone, and to first order in the
  /// noise for any other.
  detail::Process process;
};

/// Tries the origin as the centre, and points in line with the path's ends. The centre decides how
/// the surfaces of equal progress curve, so it takes the one that best predicts the noiseless time
/// from points beside the path. Returns nothing if the path turns back as seen from each of them.
/// `dt` is the runs' step.
std::optional<Progress> progress_along(HostSurfaceModel model, const NoiselessPath& path,
                                       double dt);

/// The distance between two states, in the components that have a noise.
double field_distance(const HostSurfaceModel& model, const detail::Point& a,
                      const detail::Point& b);

}  // namespace lockstep::inflation
