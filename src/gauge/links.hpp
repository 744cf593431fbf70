/// Links as the formulas see them: by direction and by steps within a plane.
#pragma once

#include <utility>

#include "gauge/box.hpp"
#include "lockstep/comm/field_view.hpp"

namespace lockstep::gauge {

template <class Group>
using LinkView = comm::FieldView<typename Group::Stored, kDirections>;

template <class Group>
using MomentumView = comm::FieldView<typename Group::Algebra, kDirections>;

// A hot kernel takes its site as a `Where`: the `Coords` of one, or on the CPU a `Bundle` of
// several. It reaches fields through the functions here, which bundle.hpp has too.

template <class Value, class Where>
struct ValueAt {
  using Type = Value;
};

template <class Value, class Where>
  requires requires { typename Where::template Lanes<Value>; }
struct ValueAt<Value, Where> {
  using Type = typename Where::template Lanes<Value>;
};

/// A `Value` for each site.
template <class Value, class Where>
using At = typename ValueAt<Value, Where>::Type;

LOCKSTEP_HD Coords first_of(const Coords& x) { return x; }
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

template <class Where>
using SiteOf = decltype(site_of(std::declval<Box>(), std::declval<Where>()));

template <class Where>
using AxisOf = decltype(axis_of(std::declval<Box>(), std::declval<Where>(), 0));

/// A field of `Held` links, read as elements of `G`, which may have a higher precision.
template <class G, class Held = G>
struct Links {
  using Group = G;

  LinkView<Held> view;

  /// The link from x to x + mu.
  template <class Place>
  LOCKSTEP_HD At<Group, Place> operator()(const Place& x, int mu) const {
    return At<Group, Place>::unpack(load(view, x, mu));
  }
};

/// The mu-nu plane through a site, on one side of its mu link. Point (i, j) is x + i mu + j nu on
/// side +1, and x + i mu - j nu on side -1.
template <class Field, class Where, int Side>
struct HalfPlane {
  Field u;
  SiteOf<Where> x;
  AxisOf<Where> mu;
  AxisOf<Where> nu;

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

/// How a kernel goes through a link's planes. Both ways give the same bits.
enum class Planes : std::uint8_t {
  any,
  regular  ///< Unrolled, for four periodic dimensions.
};

/// The link from x to x + mu, and the half planes that it borders.
template <class Field, class Where, Planes Kind = Planes::any>
class Link {
 public:
  using Group = At<typename Field::Group, Where>;

  LOCKSTEP_HD Link(const Field& u, const Box& box, const Where& x, int mu)
      : u_(u), box_(&box), x_(x), site_(site_of(box, x)), mu_(axis_of(box, x, mu)) {}

  [[nodiscard]] LOCKSTEP_HD SiteOf<Where> site() const { return site_; }
  [[nodiscard]] LOCKSTEP_HD const AxisOf<Where>& axis() const { return mu_; }

  [[nodiscard]] LOCKSTEP_HD bool exists() const {
    return Kind == Planes::regular || box_->has_link(first_of(x_), mu_.direction);
  }

  /// Whether it is a spatial link on an end slice of an open lattice.
  [[nodiscard]] LOCKSTEP_HD bool lies_in_end() const {
    return Kind == Planes::any && mu_.direction != kTime && box_->is_end(time());
  }

  /// Whether it is a time link from or to such a slice.
  [[nodiscard]] LOCKSTEP_HD bool meets_end() const {
    return mu_.direction == kTime && (box_->is_end(time()) || box_->is_end(time() + 1));
  }

  /// The link from x + i mu to x + (i + 1) mu.
  [[nodiscard]] LOCKSTEP_HD auto along(int i) const { return u_(site_ + mu_[i], mu_.direction); }

  template <int Side>
  [[nodiscard]] LOCKSTEP_HD HalfPlane<Field, Where, Side> half_plane(int nu) const {
    return {u_, site_, mu_, axis_of(*box_, x_, nu)};
  }

  /// Calls `visit` on each half plane. If the link lies in an end slice, its spatial loops count
  /// half: so the plane with time is visited twice, which gives twice the weighted sum.
  template <class Visit>
  LOCKSTEP_HD void each_half_plane(const Visit& visit) const {
    // With this numbering, the threads of links mu and nu read their common plane at the same time.
    if constexpr (Kind == Planes::regular) {
      LOCKSTEP_UNROLL
      for (int k = 1; k < kDirections; ++k) {
        visit_plane(mu_.direction ^ k, visit);
      }
    } else {
      const int last = lies_in_end() ? kDirections : kDirections - 1;
      LOCKSTEP_NO_UNROLL
      for (int k = 1; k <= last; ++k) {
        if (const int nu = k < kDirections ? mu_.direction ^ k : kTime; box_->has_axis(nu)) {
          visit_plane(nu, visit);
        }
      }
    }
  }

 private:
  [[nodiscard]] LOCKSTEP_HD int time() const { return first_of(x_)[kTime]; }

  template <class Visit>
  LOCKSTEP_HD void visit_plane(int nu, const Visit& visit) const {
    visit(half_plane<+1>(nu));
    visit(half_plane<-1>(nu));
  }

  Field u_;
  const Box* box_;
  Where x_;
  SiteOf<Where> site_;
  AxisOf<Where> mu_;
};

}  // namespace lockstep::gauge
