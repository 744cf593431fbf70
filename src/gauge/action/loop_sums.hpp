/// The kernels that sum plaquettes and rectangles over the lattice. Their `Field` gives links in
/// double precision, and their terms are added exactly.
#pragma once

#include <array>

#include "gauge/action/gauge_force.hpp"
#include "gauge/group/matrix.hpp"

namespace lockstep::gauge {

/// Each lane gives Re tr of one spatial and one temporal plaquette, with their weights.
///
/// The kernel is bound by reading each link once from memory. Three lanes keep more loads in flight
/// than one thread with all six planes, which takes 232 registers.
template <class Field, PlaneLoop Loop = PlaneLoop::general>
struct PlaquetteTerms {
  using LaneGroup = typename Field::Group;
  static constexpr exec::Shape kShape{.lanes = kSpatialDirections,
                                      .tile_sites = 32,
                                      .resident_tiles = LaneGroup::kColours <= 3 ? 5 : 2};
  Box box;
  Field u;

  template <class SiteType>
  LOCKSTEP_HD std::array<PerSite<double, SiteType>, 2> operator()(const SiteType& x, int mu) const {
    if (!box.has_axis(mu)) {
      return {};
    }
    const Link<Field, SiteType, Loop> link(u, box, x, mu);
    const auto weighted = [](const auto& p) { return p.factors().plaquette * plaquette(p); };
    return {weighted(link.template half_plane<+1>(next_in_space(mu))),
            weighted(link.template half_plane<+1>(kTime))};
  }
};

/// Re tr of the rectangles whose long side starts with link (x, mu), and of a folded plaquette,
/// with their weights.
template <class Field>
struct RectangleTerms {
  using LaneGroup = typename Field::Group;
  static constexpr exec::Shape kShape{
      .lanes = kDirections, .tile_sites = 32, .resident_tiles = LaneGroup::kColours <= 3 ? 3 : 2};
  Box box;
  Field u;

  template <class SiteType>
  LOCKSTEP_HD std::array<PerSite<double, SiteType>, 1> operator()(const SiteType& x, int mu) const {
    const Link link(u, box, x, mu);
    PerSite<double, SiteType> sum = 0;
    LOCKSTEP_NO_UNROLL
    for (int k = 1; k < kDirections; ++k) {
      if (const int nu = mu ^ k; box.has_axis(mu) && box.has_axis(nu)) {
        const auto p = link.template half_plane<+1>(nu);
        sum += p.factors().lengthwise * rectangle(p);
        if (nu == kTime && p.factors().is_folded) {
          sum += 0.5 * folded_plaquette(p);
        }
      }
    }
    return {sum};
  }
};

}  // namespace lockstep::gauge
