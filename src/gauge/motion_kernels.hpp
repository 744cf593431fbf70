/// The kernels of molecular dynamics, each with a thread for a link.
#pragma once

#include <array>
#include <type_traits>

#include "gauge/action.hpp"
#include "gauge/algebra.hpp"
#include "gauge/matrix.hpp"
#include "lockstep/random/stream.hpp"

namespace lockstep::gauge {

/// For kernels that only stream through memory.
inline constexpr exec::Shape kStreaming{.lanes = kDirections, .tile_sites = 64, .row_sites = 32};

LOCKSTEP_HD std::uint64_t link_index(const Layout& layout, const Coords& x, int mu) {
  return layout.global_index(x) * kDirections + mu;
}

/// As many threads as leave each enough registers: 96 and 128 for the SU(3) Wilson force in single
/// and double precision, and 128 and 255 with rectangles.
template <class Group, class Action>
constexpr exec::Shape leap_shape() {
  constexpr bool kSingle = std::is_same_v<typename Group::Real, float>;
  constexpr bool kPlaquettes = std::is_same_v<Action, WilsonAction<Group>>;
  if (kSingle && kPlaquettes) {
    return {.lanes = kDirections, .tile_sites = 32, .resident_tiles = 5, .row_sites = 32};
  }
  const int resident = kSingle || kPlaquettes || Group::kColours == 2 ? 2 : 1;
  return {.lanes = kDirections, .tile_sites = 64, .resident_tiles = resident, .row_sites = 32};
}

/// Kicks the momenta by the force and, if asked, drifts the links into a second field.
///
/// Bound by arithmetic: about 1,600 multiply-adds a link for the SU(3) Wilson force, against 19
/// links read, most of them from L1 since a tile holds all four directions. Fusing the drift costs
/// its 300 multiply-adds, and saves a pass over links and momenta.
template <class Group, class Action>
struct Leap {
  using Real = typename Group::Real;
  static constexpr exec::Shape kShape = leap_shape<Group, Action>();

  Layout layout;
  Action action;
  Links<Group> u;
  MomentumView<Group> momenta;
  LinkView<Group> drifted;
  Real kick;   ///< The time, times beta / N.
  Real drift;  ///< 0: no link is written.
  bool restore_unitarity;

  LOCKSTEP_HD void operator()(const Coords& x, int mu) const {
    const Link link(u, layout, x, mu);
    const auto force = action.force(link);
    const auto p = mul_add(kick, force, momenta.template load<comm::Access::once>(link.site(), mu));
    momenta.store(link.site(), mu, p);
    if (drift != 0) {
      const Group moved = exp_times(drift * p, link.along(0));
      drifted.store(link.site(), mu, (restore_unitarity ? reunitarise(moved) : moved).pack());
    }
  }
};

template <class Group>
struct DrawMomenta {
  static constexpr exec::Shape kShape = kStreaming;
  Layout layout;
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
        pair = stream.normals({link_index(layout, x, mu), step, static_cast<std::uint16_t>(a / 2)});
      }
      p.x[a] = static_cast<typename Group::Real>(pair[a % 2]);
    }
    momenta.store(layout.site(x), mu, p);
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

/// Unit links, or links drawn from the Haar measure.
template <class Group>
struct StartLinks {
  static constexpr exec::Shape kShape = kStreaming;
  Layout layout;
  LinkView<Group> links;
  random::Stream stream;
  bool hot;

  LOCKSTEP_HD void operator()(const Coords& x, int mu) const {
    using Wide = typename Group::Wide;
    using Entries = Matrix<double, Group::kColours>;
    Wide u = Wide::from_matrix(Entries::identity());
    if (hot) {
      const Entries gaussian = Entries::from_entries([&](int i, int j) {
        const auto draw = static_cast<std::uint16_t>(i * Group::kColours + j);
        const auto pair = stream.normals({link_index(layout, x, mu), 0, draw});
        return Complex<double>{pair[0], pair[1]};
      });
      // Twice, because one pass leaves nearly parallel rows short of orthogonal.
      u = reunitarise(reunitarise(Wide::from_matrix(gaussian)));
    }
    links.store(layout.site(x), mu, Group::unpack(u.pack()).pack());
  }
};

}  // namespace lockstep::gauge
