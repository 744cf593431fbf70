/// The kernel that differentiates the action by the parameter eta of the SF's background.
#pragma once

#include <array>

#include "gauge/boundary/background.hpp"
#include "gauge/lattice/planes.hpp"

namespace lockstep::gauge {

/// Each lane gives one fixed link's part of dS/d eta, without the factor beta / N. With dU/d eta =
/// i diag(d phi / d eta) U / L, that is the sum over the colours a of (d phi_a / d eta) Im W_aa /
/// L, where W is the weighted sum of the loops that begin with U.
///
/// The kernel runs on the first and the last stored slice alone, so it is written to be short: it
/// walks each loop a link at a time.
template <class Field>
struct BoundaryTerms {
  using Group = typename Field::Group;
  static constexpr exec::Shape kShape{.lanes = kSpatialDirections, .tile_sites = 32};

  Box box;
  Field u;
  double c0;
  double c1;
  EndAngles slopes;

  LOCKSTEP_HD std::array<double, 1> operator()(const Coords& x, int mu) const {
    if (!box.has_axis(mu)) {
      return {};
    }
    const int end = box.origin[kTime] + x[kTime] == 0 ? 0 : 1;
    const LoopFactors factors = box.loop_factors(x[kTime], mu, kTime, +1);
    // The steps lead right and left along mu, and up and down from the end.
    const std::array<const char*, 5> paths{"ruld", "rrulld", "rulldr", "ruuldd", "ruldruld"};
    const std::array<double, 5> weights{c0 * factors.plaquette, c1 * factors.lengthwise,
                                        c1 * factors.lengthwise, c1, factors.is_folded ? c1 : 0};
    double sum = 0;
    LOCKSTEP_NO_UNROLL
    for (std::size_t i = 0; i < paths.size(); ++i) {
      if (weights[i] != 0) {
        const auto loop = to_matrix(walk(x, mu, end, paths[i]));
        for (int a = 0; a < Group::kColours; ++a) {
          sum = fma(weights[i] * slopes[end][a], loop(a, a).im, sum);
        }
      }
    }
    return {sum / box.global[mu]};
  }

  [[nodiscard]] LOCKSTEP_HD Group walk(const Coords& x, int mu, int end, const char* path) const {
    const auto plane = Link(u, box, x, mu).template half_plane<+1>(kTime).plain;
    const int inwards = end == 0 ? 1 : -1;
    auto product = identity_of<Group>();
    int i = 0;
    int t = end;  // The last end is one step after the slice of x.
    LOCKSTEP_NO_UNROLL
    for (; *path != 0; ++path) {
      const bool is_spatial = *path == 'r' || *path == 'l';
      const int step = (*path == 'r' || *path == 'u' ? 1 : -1) * (is_spatial ? 1 : inwards);
      (is_spatial ? i : t) += step < 0 ? -1 : 0;
      const Group link = plane.u(plane.x + plane.mu[i] + plane.nu[t], is_spatial ? mu : kTime);
      (is_spatial ? i : t) += step > 0 ? 1 : 0;
      product = product * (step > 0 ? link : adjoint(link));
    }
    return product;
  }
};

}  // namespace lockstep::gauge
