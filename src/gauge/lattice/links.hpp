/// A kernel's access to the fields of links and momenta.
#pragma once

#include <utility>

#include "comm/direct/routes.hpp"
#include "gauge/lattice/box.hpp"
#include "lockstep/comm/field_view.hpp"

namespace lockstep::gauge {

template <class Group>
using LinkView = comm::FieldView<typename Group::Stored, kDirections>;

template <class Group>
using MomentumView = comm::FieldView<typename Group::Algebra, kDirections>;

// A hot kernel takes its site as a `SiteType`, which is the `Coords` of one site; or on the CPU the
// `SimdSites` of several; or for a large group on the GPU a `WarpSite`, which a warp shares. The
// kernel reaches fields only through the functions below, which simd/simd_sites.hpp and
// warp/warp_sites.cuh overload. It names its group as `LaneGroup`.

template <class Value, class SiteType>
struct PerSiteTraits {
  using Type = Value;
};

template <class Value, class SiteType>
  requires requires { typename SiteType::template Lanes<Value>; }
struct PerSiteTraits<Value, SiteType> {
  using Type = typename SiteType::template Lanes<Value>;
};

/// The type that holds a `Value` for each site of a `SiteType`.
template <class Value, class SiteType>
using PerSite = typename PerSiteTraits<Value, SiteType>::Type;

LOCKSTEP_HD Coords first_site(const Coords& x) { return x; }
LOCKSTEP_HD Site site_of(const Box& box, const Coords& x) { return box.site(x); }
LOCKSTEP_HD Axis axis_of(const Box& box, const Coords& x, int mu) { return box.axis(x, mu); }

LOCKSTEP_HD Site at_most(Site site, Site limit) { return site < limit ? site : limit; }
LOCKSTEP_HD void set_offset(Site& offset, Site value) { offset = value; }

LOCKSTEP_HD std::uint64_t link_index_of(const Box& box, const Coords& x, int mu) {
  return box.link_index(x, mu);
}

template <comm::Access Policy = comm::Access::shared, class Value>
LOCKSTEP_HD Value load(const comm::FieldView<Value, kDirections>& view, Site x, int mu) {
  return view.template load<Policy>(x, mu);
}

template <class Value>
LOCKSTEP_HD void store(const comm::FieldView<Value, kDirections>& view, Site x, int mu,
                       const Value& value) {
  view.store(x, mu, value);
}

/// Finds the halos and send buffers that hold copies of a link.
LOCKSTEP_HD comm::Routes::Found find_copies(const comm::Routes& routes, Site x, int mu) {
  return routes.find(comm::value_index(x, mu, kDirections));
}

/// Stores a new link into its copies. Those on other nodes get the momentum that moved the link.
template <class Group, class Stored, class Momentum>
LOCKSTEP_HD void store_copies(const comm::Routes& routes, const comm::Routes::Found& copies,
                              const Stored& link, const Momentum& momentum) {
  routes.store(copies, link, momentum);
}

template <class SiteType>
using SiteOf = decltype(site_of(std::declval<Box>(), std::declval<SiteType>()));

template <class SiteType>
using AxisOf = decltype(axis_of(std::declval<Box>(), std::declval<SiteType>(), 0));

/// A field of stored `Source` elements, read as elements of `G`, which may have a higher precision.
template <class G, class Source = G>
struct Links {
  using Group = G;

  LinkView<Source> view;

  /// The link from x to x + mu.
  template <class SiteType>
  LOCKSTEP_HD PerSite<Group, SiteType> operator()(const SiteType& x, int mu) const {
    return PerSite<Group, SiteType>::unpack(load(view, x, mu));
  }
};

}  // namespace lockstep::gauge
