/// Gives the formulas their links, by steps within a plane, with no index arithmetic. The twist and
/// a fixed last end are applied to the links as they are read, so no formula knows of them.
#pragma once

#include <type_traits>

#include "gauge/group/matrix.hpp"
#include "gauge/lattice/links.hpp"

namespace lockstep::gauge {

/// The way in which a kernel loops over the planes through a link. All ways give the same bits.
enum class PlaneLoop : std::uint8_t {
  general,   ///< A run-time loop, for any dimensions, boundary and twist.
  regular,   ///< A run-time loop, for a box that `is_regular`.
  unrolled,  ///< An unrolled loop, for such a box.
  /// For plaquettes alone: `unrolled` in the warps whose links are all far from the ends and from
  /// the twist, and `general` in the others.
  mixed
};

/// The mu-nu plane through a site of a regular box, on one side of its mu link. Point (i, j) is x +
/// i mu + j nu on side +1, and x + i mu - j nu on side -1.
template <class Field, class SiteType, int Side>
struct RegularHalfPlane {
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

  [[nodiscard]] LOCKSTEP_HD static constexpr LoopFactors factors() { return {}; }
};

/// A field whose sites beyond a limit are all the site at that limit.
template <class Field>
struct ClampedLinks {
  Field u;
  Site limit;

  template <class Index>
  LOCKSTEP_HD auto operator()(const Index& x, int mu) const {
    return u(at_most(x, limit), mu);
  }
};

/// The same plane in any box. Its axes lead to `Box::outside` where they leave the stored slices.
template <class Field, class SiteType, int Side>
struct HalfPlane {
  RegularHalfPlane<ClampedLinks<Field>, SiteType, Side> plain;
  const Box* box;
  int time;
  /// The `Box::seam_steps` of the two axes, or 0 if the plane has no twist.
  unsigned mu_seam;
  unsigned nu_seam;

  /// A link beyond a twisted plaquette, as seen from row 0, carries that plaquette's factor. Every
  /// loop around the plaquette so gets the factor once.
  [[nodiscard]] LOCKSTEP_HD auto along(int i, int j) const {
    constexpr int kColours = Field::Group::kColours;
    auto link = plain.along(i, j);
    if constexpr (kColours > 1) {
      if (j > 0 && (mu_seam >> (Axis::kReach + i) & 1) != 0) {
        const auto crosses = [&](int row) {
          return static_cast<int>(nu_seam >> (Axis::kReach + (Side > 0 ? row : -row - 1)) & 1);
        };
        const int mu = plain.mu.direction;
        const int nu = plain.nu.direction;
        const int units = Side > 0 ? box->twist[nu][mu] : box->twist[mu][nu];
        if (const int k = units * (crosses(0) + (j > 1 ? crosses(1) : 0)) % kColours; k != 0) {
          link = decltype(link){times_centre(box->centre[k], link)};
        }
      }
    }
    return link;
  }

  [[nodiscard]] LOCKSTEP_HD auto across(int i, int j) const { return plain.across(i, j); }

  [[nodiscard]] LOCKSTEP_HD LoopFactors factors() const {
    return box->loop_factors(time, plain.mu.direction, plain.nu.direction, Side);
  }
};

/// The link from x to x + mu, and the half planes that it borders.
template <class Field, class SiteType, PlaneLoop Loop = PlaneLoop::general>
class Link {
 public:
  using Group = PerSite<typename Field::Group, SiteType>;
  static constexpr bool kIsRegular = Loop == PlaneLoop::regular || Loop == PlaneLoop::unrolled;

  LOCKSTEP_HD Link(const Field& u, const Box& box, const SiteType& x, int mu)
      : u_(u), box_(&box), x_(x), site_(site_of(box, x)), mu_(axis_of(box, x, mu)) {}

  [[nodiscard]] LOCKSTEP_HD SiteOf<SiteType> site() const { return site_; }
  [[nodiscard]] LOCKSTEP_HD const AxisOf<SiteType>& axis() const { return mu_; }

  [[nodiscard]] LOCKSTEP_HD bool exists() const {
    return kIsRegular || box_->has_link(first_site(x_), mu_.direction);
  }

  [[nodiscard]] LOCKSTEP_HD bool is_fixed() const {
    return !kIsRegular && box_->is_fixed(first_site(x_), mu_.direction);
  }

  /// Whether the link is spatial and lies in an end slice, where the lattice stops.
  [[nodiscard]] LOCKSTEP_HD bool lies_in_end_slice() const {
    return !kIsRegular && mu_.direction != kTime && box_->is_end_slice(time());
  }

  /// Whether the link is temporal and starts or ends on an end slice.
  [[nodiscard]] LOCKSTEP_HD bool meets_end_slice() const {
    return mu_.direction == kTime && (box_->is_end_slice(time()) || box_->is_end_slice(time() + 1));
  }

  /// The link from x + i mu to x + (i + 1) mu. It ignores a fixed last end, since every loop that
  /// leaves the stored slices also has a link of a half plane that does.
  [[nodiscard]] LOCKSTEP_HD auto along(int i) const { return u_(site_ + mu_[i], mu_.direction); }

  template <int Side, bool kRegular = kIsRegular>
  [[nodiscard]] LOCKSTEP_HD auto half_plane(int nu) const {
    if constexpr (kRegular) {
      return RegularHalfPlane<Field, SiteType, Side>{u_, site_, mu_, axis_of(*box_, x_, nu)};
    } else {
      HalfPlane<Field, SiteType, Side> plane{
          {{u_, box_->outside()}, site_, bounded(mu_), bounded(axis_of(*box_, x_, nu))},
          box_,
          time()};
      if (box_->twist[mu_.direction][nu] != 0) {
        plane.mu_seam = box_->seam_steps(first_site(x_), mu_.direction);
        plane.nu_seam = box_->seam_steps(first_site(x_), nu);
      }
      return plane;
    }
  }

  /// Calls `visit` on each half plane.
  template <class Visit>
  LOCKSTEP_HD void each_half_plane(const Visit& visit) const {
    // With this numbering, the threads of links mu and nu read their common plane at the same time.
    if constexpr (Loop == PlaneLoop::unrolled || Loop == PlaneLoop::mixed) {
      if (Loop == PlaneLoop::unrolled || is_regular_in_warp()) {
        LOCKSTEP_UNROLL
        for (int k = 1; k < kDirections; ++k) {
          visit(half_plane<+1, true>(mu_.direction ^ k));
          visit(half_plane<-1, true>(mu_.direction ^ k));
        }
        return;
      }
    }
    if constexpr (Loop != PlaneLoop::unrolled) {
      LOCKSTEP_NO_UNROLL
      for (int k = 1; k < kDirections; ++k) {
        // A regular box has every axis, but the test makes its improved force 2% faster.
        if (const int nu = mu_.direction ^ k; box_->has_axis(nu)) {
          visit(half_plane<+1>(nu));
          visit(half_plane<-1>(nu));
        }
      }
    }
  }

 private:
  [[nodiscard]] LOCKSTEP_HD int time() const { return first_site(x_)[kTime]; }

  /// Gives the steps that leave the stored slices an offset that is beyond any field.
  [[nodiscard]] LOCKSTEP_HD AxisOf<SiteType> bounded(AxisOf<SiteType> axis) const {
    constexpr Site kBeyond = Site{1} << 30;
    if (axis.direction == kTime && box_->slices.last == End::fixed) {
      LOCKSTEP_UNROLL
      for (int steps = -Axis::kReach; steps <= Axis::kReach; ++steps) {
        const int t = box_->origin[kTime] + time() + steps;
        if (steps != 0 && (t < 0 || t >= box_->global[kTime])) {
          set_offset(axis.offsets[Axis::kReach + steps], kBeyond);
        }
      }
    }
    return axis;
  }

  [[nodiscard]] LOCKSTEP_HD bool is_regular_in_warp() const {
    const bool is_regular = box_->has_regular_plaquettes(first_site(x_), mu_.direction);
#ifdef __CUDA_ARCH__
    return __all_sync(__activemask(), is_regular);
#else
    return is_regular;
#endif
  }

  Field u_;
  const Box* box_;
  SiteType x_;
  SiteOf<SiteType> site_;
  AxisOf<SiteType> mu_;
};

}  // namespace lockstep::gauge
