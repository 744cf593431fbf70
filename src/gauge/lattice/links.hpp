/// Gives the formulas their links, by direction and by steps within a plane, with no index
/// arithmetic.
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

// A hot kernel takes its site as a `SiteType`, which is either the `Coords` of one site or, on the
// CPU, the `SimdSites` of several. The kernel reaches fields only through the functions below,
// which simd/simd_sites.hpp overloads.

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
template <class Stored, class Momentum>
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

/// The mu-nu plane through a site, on one side of its mu link. Point (i, j) is x + i mu + j nu on
/// side +1, and x + i mu - j nu on side -1.
template <class Field, class SiteType, int Side>
struct HalfPlane {
  Field u;
  SiteOf<SiteType> x;
  AxisOf<SiteType> mu;
  AxisOf<SiteType> nu;

  /// The link from (i, j) to (i + 1, j).
  [[nodiscard]] LOCKSTEP_HD auto along(int i, int j) const {
    return u(x + mu[i] + nu[Side * j], mu.direction);
  }

  /// The link from (i, j) to (i, j + 1).
  [[nodiscard]] LOCKSTEP_HD auto across(int i, int j) const {
    if constexpr (Side > 0) {
      return u(x + mu[i] + nu[j], nu.direction);
    } else {
      return adjoint(u(x + mu[i] + nu[-j - 1], nu.direction));
    }
  }
};

/// The way in which a kernel loops over the planes through a link. Both ways give the same bits.
enum class PlaneLoop : std::uint8_t {
  general,  ///< A run-time loop, for any dimensions and boundary.
  unrolled  ///< An unrolled loop, for a box that `is_regular`.
};

/// The link from x to x + mu, and the half planes that it borders.
template <class Field, class SiteType, PlaneLoop Loop = PlaneLoop::general>
class Link {
 public:
  using Group = PerSite<typename Field::Group, SiteType>;

  LOCKSTEP_HD Link(const Field& u, const Box& box, const SiteType& x, int mu)
      : u_(u), box_(&box), x_(x), site_(site_of(box, x)), mu_(axis_of(box, x, mu)) {}

  [[nodiscard]] LOCKSTEP_HD SiteOf<SiteType> site() const { return site_; }
  [[nodiscard]] LOCKSTEP_HD const AxisOf<SiteType>& axis() const { return mu_; }

  [[nodiscard]] LOCKSTEP_HD bool exists() const {
    return Loop == PlaneLoop::unrolled || box_->has_link(first_site(x_), mu_.direction);
  }

  /// Whether the link is spatial and lies in an end slice, where the lattice stops.
  [[nodiscard]] LOCKSTEP_HD bool lies_in_end_slice() const {
    return Loop == PlaneLoop::general && mu_.direction != kTime && box_->is_end_slice(time());
  }

  /// Whether the link is temporal and starts or ends on an end slice.
  [[nodiscard]] LOCKSTEP_HD bool meets_end_slice() const {
    return mu_.direction == kTime && (box_->is_end_slice(time()) || box_->is_end_slice(time() + 1));
  }

  /// The link from x + i mu to x + (i + 1) mu.
  [[nodiscard]] LOCKSTEP_HD auto along(int i) const { return u_(site_ + mu_[i], mu_.direction); }

  template <int Side>
  [[nodiscard]] LOCKSTEP_HD HalfPlane<Field, SiteType, Side> half_plane(int nu) const {
    return {u_, site_, mu_, axis_of(*box_, x_, nu)};
  }

  /// Calls `visit` on each half plane. If the link lies in an end slice, its spatial loops have
  /// half the weight of the others. The plane with time is then visited twice, so the visits add up
  /// to twice the weighted sum.
  template <class Visit>
  LOCKSTEP_HD void each_half_plane(const Visit& visit) const {
    // With this numbering, the threads of links mu and nu read their common plane at the same time.
    if constexpr (Loop == PlaneLoop::unrolled) {
      LOCKSTEP_UNROLL
      for (int k = 1; k < kDirections; ++k) {
        visit_plane(mu_.direction ^ k, visit);
      }
    } else {
      const int last = lies_in_end_slice() ? kDirections : kDirections - 1;
      LOCKSTEP_NO_UNROLL
      for (int k = 1; k <= last; ++k) {
        if (const int nu = k < kDirections ? mu_.direction ^ k : kTime; box_->has_axis(nu)) {
          visit_plane(nu, visit);
        }
      }
    }
  }

 private:
  [[nodiscard]] LOCKSTEP_HD int time() const { return first_site(x_)[kTime]; }

  template <class Visit>
  LOCKSTEP_HD void visit_plane(int nu, const Visit& visit) const {
    visit(half_plane<+1>(nu));
    visit(half_plane<-1>(nu));
  }

  Field u_;
  const Box* box_;
  SiteType x_;
  SiteOf<SiteType> site_;
  AxisOf<SiteType> mu_;
};

}  // namespace lockstep::gauge
