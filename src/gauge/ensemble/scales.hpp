/// The scales t0 (Luscher, arXiv:1006.4518) and w0 (Borsanyi et al., arXiv:1203.4469).
///
/// Between measurements, t^2 E is the cubic through the nearest four. Each scale is NaN if its
/// curve stays under the reference.
#pragma once

#include <span>

namespace lockstep::gauge {

/// The first t at which t^2 E reaches the reference.
double find_t0(std::span<const double> t, std::span<const double> energy, double reference);

/// The square root of the first t at which t d/dt (t^2 E) reaches the reference.
double find_w0(std::span<const double> t, std::span<const double> energy, double reference);

/// t^2 E at any time within the flow, from the same interpolation. It is NaN after the flow's end.
double t2_energy_at(std::span<const double> t, std::span<const double> energy, double time);

}  // namespace lockstep::gauge
