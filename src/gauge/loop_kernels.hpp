/// Kernels whose terms are summed exactly over the lattice. `Field` gives double-precision links.
#pragma once

#include <array>

#include "gauge/action.hpp"
#include "gauge/matrix.hpp"

namespace lockstep::gauge {

/// Re tr of the spatial and of the temporal plaquettes, with their weights: one of each for a lane.
///
/// Bound by reading each link once from memory. Three lanes keep more loads in flight than one
/// thread with all six planes, which takes 232 registers.
template <class Field>
struct PlaquetteTerms {
  static constexpr exec::Shape kShape{
      .lanes = kSpatialDirections, .tile_sites = 32, .resident_tiles = 5};
  using LaneReal = double;
  Box box;
  Field u;

  template <class Where>
  LOCKSTEP_HD std::array<At<double, Where>, 2> operator()(const Where& x, int mu) const {
    if (!box.has_axis(mu)) {
      return {};
    }
    const Link link(u, box, x, mu);
    const double weight = box.spatial_weight(first_of(x));
    return {weight * plaquette(link.template half_plane<+1>(next_in_space(mu))),
            plaquette(link.template half_plane<+1>(kTime))};
  }
};

/// Re tr of the rectangles whose long side starts with link (x, mu), with their weights.
template <class Field>
struct RectangleTerms {
  static constexpr exec::Shape kShape{.lanes = kDirections, .tile_sites = 32, .resident_tiles = 3};
  using LaneReal = double;
  Box box;
  Field u;

  template <class Where>
  LOCKSTEP_HD std::array<At<double, Where>, 1> operator()(const Where& x, int mu) const {
    const Link link(u, box, x, mu);
    At<double, Where> sum = 0;
    LOCKSTEP_NO_UNROLL
    for (int k = 1; k < kDirections; ++k) {
      if (const int nu = mu ^ k; box.has_axis(mu) && box.has_axis(nu)) {
        const double weight = mu == kTime || nu == kTime ? 1 : box.spatial_weight(first_of(x));
        sum += weight * rectangle(link.template half_plane<+1>(nu));
      }
    }
    return {sum};
  }
};

}  // namespace lockstep::gauge
