/// Kernels whose terms are summed exactly over the lattice. `Field` gives double-precision links.
#pragma once

#include <array>

#include "gauge/action.hpp"
#include "gauge/matrix.hpp"

namespace lockstep::gauge {

inline constexpr int kSpatialDirections = kDirections - 1;

/// Re tr of the spatial and of the temporal plaquettes, one of each for a lane.
///
/// Bound by reading each link once from memory. Three lanes keep more loads in flight than one
/// thread with all six planes, which takes 232 registers.
template <class Field>
struct PlaquetteTerms {
  static constexpr exec::Shape kShape{
      .lanes = kSpatialDirections, .tile_sites = 32, .resident_tiles = 5};
  Layout layout;
  Field u;

  LOCKSTEP_HD std::array<double, 2> operator()(const Coords& x, int mu) const {
    const Link link(u, layout, x, mu);
    const int next = mu + 1 < kSpatialDirections ? mu + 1 : 0;
    return {plaquette(link.template half_plane<+1>(next)),
            plaquette(link.template half_plane<+1>(comm::kTime))};
  }
};

/// Re tr of the rectangles whose long side starts with link (x, mu).
template <class Field>
struct RectangleTerms {
  static constexpr exec::Shape kShape{.lanes = kDirections, .tile_sites = 32, .resident_tiles = 3};
  Layout layout;
  Field u;

  LOCKSTEP_HD std::array<double, 1> operator()(const Coords& x, int mu) const {
    const Link link(u, layout, x, mu);
    double sum = 0;
    LOCKSTEP_NO_UNROLL
    for (int k = 1; k < kDirections; ++k) {
      sum += rectangle(link.template half_plane<+1>(mu ^ k));
    }
    return {sum};
  }
};

}  // namespace lockstep::gauge
