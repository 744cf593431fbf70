/// Makes the `Process` of typed equations. The CPU interprets the formulas, and for a GPU each
/// kernel is compiled when it is first launched.
#pragma once

#include <array>

#include "inflation/typed/equations.hpp"
#include "inflation/typed/tapes.hpp"
#include "lockstep/exec/device.hpp"

namespace lockstep::inflation {

/// The tapes of each kind of model. The margins are positive where a run or a history goes on.
Tapes barrier_tapes(Equations& equations);
Tapes surface_tapes(Equations& equations, Equations::Node margin);
Tapes history_tapes(Equations& equations, const std::array<Equations::Node, 2>& margins);

/// A passage of one or two components, of which the first has the only noise and the barriers.
detail::Process barrier_process(exec::Device& device, Equations& equations,
                                const detail::Point& start, const Barriers& barriers);

/// Where a passage of several components ends, and where it is reflected.
struct SurfaceBounds {
  Equations::Node margin;
  /// The radius of the reflecting sphere. If this is empty, a model with a potential gets one that
  /// is as far outside the noiseless path as the path's ends are apart, and any other gets none.
  std::optional<double> wall;
};

/// Any other passage. Any default wall's radius is stored in `bounds`.
detail::Process surface_process(exec::Device& device, Equations& equations,
                                const detail::Point& start, SurfaceBounds& bounds);

/// Weighted histories. A single component has the barriers, and several have the margins to the
/// end of inflation and to the cut-off.
detail::Process history_process(exec::Device& device, Equations& equations,
                                const detail::Point& start, const Barriers& barriers,
                                const std::array<Equations::Node, 2>& margins);

}  // namespace lockstep::inflation
