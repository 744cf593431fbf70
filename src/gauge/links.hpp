/// Links as the formulas see them: by direction and by steps within a plane.
#pragma once

#include "lockstep/comm/field_view.hpp"

namespace lockstep::gauge {

using comm::Axis;
using comm::Coords;
using comm::Layout;
using comm::Site;

/// Links at each site.
inline constexpr int kDirections = comm::kAxes;
inline constexpr int kPlanes = kDirections * (kDirections - 1) / 2;

template <class Group>
using LinkView = comm::FieldView<typename Group::Stored, kDirections>;

template <class Group>
using MomentumView = comm::FieldView<typename Group::Algebra, kDirections>;

/// A field of `Held` links, read as elements of `Group`, which may have a higher precision.
template <class Group, class Held = Group>
struct Links {
  LinkView<Held> view;

  /// The link from x to x + mu.
  LOCKSTEP_HD Group operator()(Site x, int mu) const { return Group::unpack(view.load(x, mu)); }
};

/// The mu-nu plane through a site, on one side of its mu link. Point (i, j) is x + i mu + j nu on
/// side +1, and x + i mu - j nu on side -1.
template <class Field, int Side>
struct HalfPlane {
  Field u;
  Site x;
  Axis mu;
  Axis nu;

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

/// The link from x to x + mu, and the six half planes that it borders.
template <class Field>
class Link {
 public:
  LOCKSTEP_HD Link(const Field& u, const Layout& layout, const Coords& x, int mu)
      : u_(u), layout_(&layout), x_(x), site_(layout.site(x)), mu_(layout.axis(x, mu)) {}

  [[nodiscard]] LOCKSTEP_HD Site site() const { return site_; }

  /// The link from x + i mu to x + (i + 1) mu.
  [[nodiscard]] LOCKSTEP_HD auto along(int i) const { return u_(site_ + mu_[i], mu_.direction); }

  template <int Side>
  [[nodiscard]] LOCKSTEP_HD HalfPlane<Field, Side> half_plane(int nu) const {
    return {u_, site_, mu_, layout_->axis(x_, nu)};
  }

  /// Calls `visit` on both halves of the link's k-th plane, for k from 1 to `kDirections` - 1.
  template <class Visit>
  LOCKSTEP_HD void visit_plane(int k, const Visit& visit) const {
    // With this numbering, the threads of links mu and nu read their common plane at the same time.
    const int nu = mu_.direction ^ k;
    visit(half_plane<+1>(nu));
    visit(half_plane<-1>(nu));
  }

 private:
  Field u_;
  const Layout* layout_;
  Coords x_;
  Site site_;
  Axis mu_;
};

}  // namespace lockstep::gauge
