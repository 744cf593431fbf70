/// The kernel that computes a force, kicks the momenta by it and drifts the links, all in one pass.
#pragma once

#include <type_traits>

#include "gauge/action/drift.hpp"
#include "gauge/action/gauge_force.hpp"
#include "gauge/group/algebra.hpp"
#include "gauge/group/matrix.hpp"
#include "gauge/lattice/field_engine.hpp"

namespace lockstep::gauge {

/// A launch shape with as many threads as leave each enough registers. The SU(3) Wilson force needs
/// 96 in single precision and 128 in double, and the force with rectangles needs 128 and 255.
template <class Group, class Force>
constexpr exec::Shape kick_drift_shape() {
  constexpr bool kSingle = std::is_same_v<typename Group::Real, float>;
  constexpr bool kPlaquettes = !std::is_same_v<Force, ImprovedForce<typename Group::Real>>;
  if (Group::kColours > 3) {
    return {.lanes = kDirections, .tile_sites = 32, .resident_tiles = kSingle ? 4 : 2};
  }
  if (kSingle && kPlaquettes) {
    return {.lanes = kDirections, .tile_sites = 32, .resident_tiles = 5, .row_sites = 32};
  }
  const int resident = kSingle || kPlaquettes || Group::kColours < 3 ? 2 : 1;
  return {.lanes = kDirections, .tile_sites = 64, .resident_tiles = resident, .row_sites = 32};
}

/// The arguments of P' = P + kick F and U' = exp(drift P') U.
template <class Group>
struct KickDriftArgs {
  using Real = typename Group::Real;

  MomentumView<Group> before;  ///< The momenta P.
  MomentumView<Group> after;   ///< The momenta P', which may be the same field as `before`.
  bool from_zero;              ///< Whether to take P as zero, without reading `before`.
  Real kick;                   ///< The factor of the force.
  Real end_kick;               ///< The factor for the spatial links of an open end.
  Real drift;                  ///< If it is 0, no link is written.
  bool reunitarises;           ///< Whether to project U' back onto the group.
};

/// Kicks the momenta by a force and, if asked, drifts the links into a second field. A thread
/// handles one link.
///
/// The kernel is bound by arithmetic: the SU(3) Wilson force takes about 1,600 multiply-adds a
/// link, against 19 links read, most of them from L1 since a tile holds all four directions. Fusing
/// the drift costs its 300 multiply-adds, and saves a pass over links and momenta.
///
/// The code that stores a link's copies in halos costs 2% even where there are none, so it is left
/// out unless `kHasCopies`.
template <class Group, class Force, PlaneLoop Loop, bool kHasCopies>
struct KickDrift {
  static constexpr exec::Shape kShape = kick_drift_shape<Group, Force>();
  using LaneGroup = Group;

  Box box;
  Force force;
  Links<Group> u;
  LinkView<Group> drifted;
  KickDriftArgs<Group> args;
  comm::Routes routes;

  template <class SiteType>
  LOCKSTEP_HD void operator()(const SiteType& x, int mu) const {
    using T = PerSite<typename Group::Real, SiteType>;
    const Link<Links<Group>, SiteType, Loop> link(u, box, x, mu);
    if (!link.exists()) {
      return;
    }
    // A fixed link has no force and no momentum. It is stored all the same, as its copies must be.
    const bool is_fixed = link.is_fixed();
    const auto f = is_fixed ? decltype(force(link)){} : force(link);
    const auto before =
        args.from_zero ? decltype(f){} : load<comm::Access::once>(args.before, link.site(), mu);
    const auto copies = find_copies(kHasCopies ? routes : comm::Routes{}, link.site(), mu);
    const auto p = mul_add(T(link.lies_in_end_slice() ? args.end_kick : args.kick), f, before);
    store(args.after, link.site(), mu, p);
    if (args.drift != 0) {
      const auto moved = drifted_link(link.along(0), p, args.drift, args.reunitarises && !is_fixed);
      store(drifted, link.site(), mu, moved);
      store_copies<Group>(routes, copies, moved, p);
    }
  }
};

/// Queues a `KickDrift` on a field's current links. After a drift, the drifted links are the
/// current ones, and their halo is under way.
template <PlaneLoop Loop = PlaneLoop::general, class Launcher, class G, class Force>
void launch_kick_drift(FieldEngine<Launcher, G>& links, const Box& box, const Force& force,
                       const KickDriftArgs<G>& args) {
  const auto launch = [&]<bool kHasCopies>() {
    const KickDrift<G, Force, Loop, kHasCopies> kernel{
        box, force, {links.field(0).view()}, links.drift_target().view(), args};
    if (args.drift != 0) {
      links.drift_into_target(kernel, box, args.drift, args.reunitarises);
    } else {
      links.halo().finish();
      links.for_each_site(kernel);
    }
  };
  // Only the fastest kernel is compiled both ways.
  constexpr bool kAlwaysCopies = Loop != PlaneLoop::unrolled;
  if (args.drift != 0 && box.halo != Coords{}) {
    launch.template operator()<true>();
  } else {
    launch.template operator()<kAlwaysCopies>();
  }
}

}  // namespace lockstep::gauge
