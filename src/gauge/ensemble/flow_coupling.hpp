/// The finite-volume gradient-flow coupling of a twisted box (Ramos, arXiv:1409.1445), and of the
/// Schrodinger functional (Fritzsch and Ramos, arXiv:1301.4388).
#pragma once

#include <string>

#include "lockstep/gauge/flow.hpp"

namespace lockstep::gauge {

bool has_flow_coupling(const Theory& theory);

/// Says why a box with a twist or a fixed end has no coupling. The text is empty for any other.
std::string flow_coupling_obstacle(const Theory& theory);

/// The flow time at which sqrt(8 t) is `c` times the shortest spatial extent.
double coupling_time(const Theory& theory, double c);

/// t^2 <E> / g0^2 at tree level, for the theory's action, this flow and the clover. With fixed
/// ends, E is that of the middle of time.
double flow_coupling_norm(const Theory& theory, FlowKernel kernel, double t);

}  // namespace lockstep::gauge
