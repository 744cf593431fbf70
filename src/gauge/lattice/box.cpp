/// Gives a box its theory's twist and weights.
#include "gauge/lattice/box.hpp"

#include <cmath>
#include <numbers>

namespace lockstep::gauge {

Box::Box(const Layout& layout, const Theory& theory) : Box(layout, theory.geometry) {
  const int n = colours(theory.group);
  cg = theory.cg;
  twist = theory.geometry.twist.tensor();
  for (int mu = 0; mu < kDirections; ++mu) {
    for (int& units : twist[mu]) {
      units = (units % n + n) % n;
      twisted_axes |= static_cast<int>(units != 0) << mu;
    }
  }
  // Quarter turns are exact, and opposite twists have conjugate factors.
  for (int k = 0; 2 * k <= n; ++k) {
    const double angle = 2 * std::numbers::pi * k / n;
    centre[k] = {4 * k == n ? 0 : std::cos(angle), 2 * k == n ? 0 : std::sin(angle)};
    centre[(n - k) % n] = conj(centre[k]);
  }
}

}  // namespace lockstep::gauge
