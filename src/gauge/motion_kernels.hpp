/// The kernels of molecular dynamics, each with a thread for a link.
#pragma once

#include <array>
#include <type_traits>

#include "gauge/action.hpp"
#include "gauge/algebra.hpp"
#include "gauge/matrix.hpp"
#include "lockstep/random/stream.hpp"

namespace lockstep::gauge {

/// As many threads as leave each enough registers: 96 and 128 for the SU(3) Wilson force in single
/// and double precision, and 128 and 255 with rectangles.
template <class Group, class Action>
constexpr exec::Shape leap_shape() {
  constexpr bool kSingle = std::is_same_v<typename Group::Real, float>;
  constexpr bool kPlaquettes = !std::is_same_v<Action, ImprovedAction<typename Group::Real>>;
  if (kSingle && kPlaquettes) {
    return {.lanes = kDirections, .tile_sites = 32, .resident_tiles = 5, .row_sites = 32};
  }
  const int resident = kSingle || kPlaquettes || Group::kColours < 3 ? 2 : 1;
  return {.lanes = kDirections, .tile_sites = 64, .resident_tiles = resident, .row_sites = 32};
}

/// What one `Leap` does.
template <class Group>
struct Stride {
  using Real = typename Group::Real;

  MomentumView<Group> before;
  MomentumView<Group> after;  ///< It may be `before`.
  bool from_rest;             ///< Takes the momenta before as zero.
  Real kick;                  ///< The factor of the action's force.
  Real end_kick;              ///< The same for links in an end slice, whose force is doubled.
  Real drift;                 ///< 0: no link is written.
  bool restores_unitarity;
};

/// Kicks the momenta by the force and, if asked, drifts the links into a second field.
///
/// Bound by arithmetic: about 1,600 multiply-adds a link for the SU(3) Wilson force, against 19
/// links read, most of them from L1 since a tile holds all four directions. Fusing the drift costs
/// its 300 multiply-adds, and saves a pass over links and momenta.
template <class Group, class Action, Planes Kind>
struct Leap {
  static constexpr exec::Shape kShape = leap_shape<Group, Action>();
  using LaneReal = typename Group::Real;

  Box box;
  Action action;
  Links<Group> u;
  LinkView<Group> drifted;
  Stride<Group> stride;

  template <class Where>
  LOCKSTEP_HD void operator()(const Where& x, int mu) const {
    using T = At<LaneReal, Where>;
    const Link<Links<Group>, Where, Kind> link(u, box, x, mu);
    if (!link.exists()) {
      return;
    }
    const auto force = action.force(link);
    const auto before = stride.from_rest ? decltype(force){}
                                         : load<comm::Access::once>(stride.before, link.site(), mu);
    const auto p = mul_add(T(link.lies_in_end() ? stride.end_kick : stride.kick), force, before);
    store(stride.after, link.site(), mu, p);
    if (stride.drift != 0) {
      const auto moved = exp_times(T(stride.drift) * p, link.along(0));
      store(drifted, link.site(), mu,
            (stride.restores_unitarity ? reunitarise(moved) : moved).pack());
    }
  }
};

template <class Group>
struct DrawMomenta {
  static constexpr exec::Shape kShape = kStreaming;
  Box box;
  MomentumView<Group> momenta;
  random::Stream stream;
  std::uint64_t step;

  LOCKSTEP_HD void operator()(const Coords& x, int mu) const {
    constexpr int kGenerators = Group::Algebra::kGenerators;
    typename Group::Algebra p{};
    std::array<double, 2> pair{};
    LOCKSTEP_UNROLL
    for (int a = 0; a < kGenerators; ++a) {
      if (a % 2 == 0) {
        pair = stream.normals({box.link_index(x, mu), step, static_cast<std::uint16_t>(a / 2)});
      }
      p.x[a] = static_cast<typename Group::Real>(pair[a % 2]);
    }
    momenta.store(box.site(x), mu, box.has_link(x, mu) ? p : typename Group::Algebra{});
  }
};

template <class Group>
struct KineticTerms {
  static constexpr exec::Shape kShape = kStreaming;
  Layout layout;
  MomentumView<Group> momenta;

  LOCKSTEP_HD std::array<double, 1> operator()(const Coords& x, int mu) const {
    return {norm2<double>(momenta.template load<comm::Access::once>(layout.site(x), mu)) / 2};
  }
};

}  // namespace lockstep::gauge
