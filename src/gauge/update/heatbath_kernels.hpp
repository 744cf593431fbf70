/// Heatbath and overrelaxation. Both multiply a link U by an element g of SU(2) or U(1), whose
/// weight is exp(beta Re tr(g w) / N), with w the part of U adjoint(staples) that g acts on.
#pragma once

#include <algorithm>
#include <type_traits>

#include "gauge/action/gauge_force.hpp"
#include "gauge/update/heatbath_sampling.hpp"
#include "gauge/update/subgroups.hpp"

namespace lockstep::gauge {

/// |w|^2, for w a multiple of an element of SU(2) or U(1).
template <class Subgroup>
LOCKSTEP_HD auto squared_modulus(const Subgroup& w) {
  return re_trace_adjoint(w, w) / Subgroup::kColours;
}

/// Returns `scale` w, or the identity if w is zero, since that favours no element.
template <class Subgroup, class T>
LOCKSTEP_HD Subgroup scaled_or_identity(const Subgroup& w, T norm2_w, T scale) {
  return where(norm2_w == 0, identity_of<Subgroup>(), Subgroup::from_sum(scale * w));
}

/// The heatbath, which draws g from its weight.
template <class Real>
struct HeatbathRule {
  random::Stream stream;
  std::uint64_t step;
  Real coupling;  ///< The coupling is beta / N.

  /// The rule with the random numbers and the coupling of one link.
  template <class Index>
  struct AtLink {
    LinkRandom<Index> rng;
    Real coupling;

    template <class Subgroup>
    LOCKSTEP_HD Subgroup operator()(const Subgroup& w, int subgroup) const {
      using T = typename Subgroup::Real;
      const T norm2_w = squared_modulus(w);
      const T inverse = rsqrt(norm2_w);
      const T alpha =
          where(norm2_w == 0, T(0), Subgroup::kColours * coupling * (norm2_w * inverse));
      const Subgroup back = adjoint(scaled_or_identity(w, norm2_w, inverse));
      LinkRandom<Index> own = rng;
      own.first_draw = subgroup * (kMaxAttempts + 1);
      if constexpr (Subgroup::kColours == 1) {
        return sample_u1(alpha, own) * back;
      } else {
        return sample_su2(alpha, own) * back;
      }
    }
  };

  template <class Index>
  [[nodiscard]] LOCKSTEP_HD AtLink<Index> at(const Index& link) const {
    return {{stream, link, step}, coupling};
  }
};

/// Overrelaxation: g = adjoint(w)^2 / |w|^2 turns w into its adjoint, which has the same trace.
struct OverrelaxationRule {
  template <class Subgroup>
  LOCKSTEP_HD Subgroup operator()(const Subgroup& w, int /*subgroup*/) const {
    const auto norm2_w = squared_modulus(w);
    return adjoint(scaled_or_identity(w * w, norm2_w, 1 / norm2_w));
  }

  template <class Index>
  [[nodiscard]] LOCKSTEP_HD OverrelaxationRule at(const Index& /*link*/) const {
    return *this;
  }
};

/// Either of the two rules, for the kernels that are too long to be compiled for each.
template <class Real>
struct EitherRule {
  HeatbathRule<Real> heatbath;
  bool overrelaxes;

  template <class Index>
  [[nodiscard]] LOCKSTEP_HD auto at(const Index& link) const {
    return [draw = heatbath.at(link), reflects = overrelaxes](const auto& w, int subgroup) {
      return reflects ? OverrelaxationRule()(w, subgroup) : draw(w, subgroup);
    };
  }
};

/// Updates each site's link of one subset, in place: no thread reads a link that another writes.
///
/// The kernel is bound by the traffic from L2, since neighbours along x update different directions
/// and so use half of each sector. Three tiles leave a thread 168 registers; with 128 it spills,
/// and is slower.
template <class Group, class Force, class Subset, class Rule, PlaneLoop Loop>
struct LocalUpdate {
  using LaneGroup = Group;
  static constexpr bool kIsSmall = Group::kColours <= 3 && std::is_same_v<Force, WilsonForce>;
  static constexpr exec::Shape kShape{.tile_sites = 128,
                                      .resident_tiles = kIsSmall ? 3 : 2,
                                      .row_sites = 16 / Subset::kSitesForEach};
  Box box;
  Links<Group> u;
  Force force;
  Subset subset;
  Rule rule;
  comm::Routes routes;

  /// The sites of one SIMD batch share the direction of their link.
  [[nodiscard]] int batch_key(const Coords& x) const {
    const Coords at = box.global_site(x);
    return subset.has_site(at) ? box.seam_key(x) * kDirections + subset.direction(at) : -1;
  }

  template <class SiteType>
  LOCKSTEP_HD void operator()(const SiteType& x, int /*lane*/) const {
    const Coords at = box.global_site(first_site(x));
    const int mu = subset.direction(at);
    const Link<Links<Group>, SiteType, Loop> link(u, box, x, mu);
    if (!subset.has_site(at) || !link.exists()) {
      return;
    }
    if (link.is_fixed()) {
      // A copy that isn't stored may become zero.
      const auto kept = link.along(0).pack();
      store_copies<Group>(routes, find_copies(routes, link.site(), mu), kept, kept);
      return;
    }
    const auto staples = force.staples(link);
    const auto copies = find_copies(routes, link.site(), mu);
    const auto choose = rule.at(link_index_of(box, x, mu));
    const auto updated = reunitarise(updated_link(link.along(0), staples, choose)).pack();
    store(u.view, link.site(), mu, updated);
    store_copies<Group>(routes, copies, updated, updated);
  }
};

/// Runs a `LocalUpdate` whose subset has few of the sites, with a GPU thread for each run of
/// `Length` sites along x. Nearly every thread so has a link to update.
template <class Update, int Length>
struct UpdateInRuns {
  using LaneGroup = typename Update::LaneGroup;
  static constexpr exec::Shape kShape = Update::kShape;
  Update update;

  template <class SiteType>
  LOCKSTEP_HD void operator()(SiteType x, int lane) const {
    const int end = std::min(Length * (x[0] + 1), update.box.extent[0]);
    LOCKSTEP_NO_UNROLL
    for (x[0] *= Length; x[0] < end; ++x[0]) {
      // The search is a loop of its own, so that a warp's threads meet again for the update.
      while (x[0] + 1 < end && !update.subset.has_site(update.box.global_site(x))) {
        ++x[0];
      }
      update(x, lane);
    }
  }
};

}  // namespace lockstep::gauge
