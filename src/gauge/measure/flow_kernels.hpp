/// The kernels that the gradient flow needs beside `KickDrift`: the Zeuthen force, the error
/// estimate of a step, and the clover field strength.
#pragma once

#include <array>
#include <cstring>
#include <numbers>

#include "gauge/action/gauge_force.hpp"
#include "gauge/group/u1.hpp"
#include "lockstep/exec/atomic.hpp"

namespace lockstep::gauge {

/// The Zeuthen flow's force Z + (D* D Z) / 12, with D the covariant difference along the link and Z
/// the Symanzik force (Ramos and Sint, arXiv:1508.05552). A time link that meets an end slice keeps
/// Z.
template <class Source>
struct ZeuthenForce {
  MomentumView<Source> symanzik;

  template <class Link>
  [[nodiscard]] LOCKSTEP_HD auto operator()(const Link& u) const {
    using Group = typename Link::Group;
    using T = typename Group::Real;
    const auto z = [&](int i) {
      return load(symanzik, u.site() + u.axis()[i], u.axis().direction);
    };
    if (u.meets_end_slice()) {
      return z(0);
    }
    const auto transported = [&](const Group& v, int i) {
      return v * Group::expand(z(i)) * adjoint(v);
    };
    // `project` gives -1/2 of the components.
    const auto neighbours =
        Group::project(transported(u.along(0), 1) + transported(adjoint(u.along(-1)), -1));
    return mul_add(T(-1.0 / 6), neighbours, T(5.0 / 6) * z(0));
  }
};

/// Finds the largest norm2 of a step's error estimate, which is a linear combination of the three
/// stages' exponents. The maximum is kept as the bits of a float.
template <class Group>
struct MaxStepError {
  static constexpr exec::Shape kShape = kStreaming;
  Layout layout;
  std::array<MomentumView<Group>, 3> fields;
  std::array<double, 3> weights;
  std::uint32_t* largest;

  LOCKSTEP_HD void operator()(const Coords& x, int mu) const {
    typename Group::Algebra sum{};
    LOCKSTEP_UNROLL
    for (int i = 0; i < 3; ++i) {
      sum =
          mul_add(weights[i], fields[i].template load<comm::Access::once>(layout.site(x), mu), sum);
    }
    const auto size = static_cast<float>(norm2<double>(sum));
    std::uint32_t bits = 0;  // The bits are ordered as the numbers are, with NaN above all.
    std::memcpy(&bits, &size, sizeof bits);
    for (std::uint32_t seen = exec::atomic_load(*largest); seen < bits;) {
      seen = exec::atomic_replace(*largest, seen, bits);
    }
  }
};

/// The clover: the four plaquettes of a plane that meet at a site.
template <class Group>
struct Clover {
  using T = typename Group::Real;

  T mean_trace = 0;  ///< The mean Re tr of the four leaves.
  /// The field strength F: the leaves' mean, projected onto the algebra.
  typename Group::Algebra strength{};

  template <class Link>
  LOCKSTEP_HD Clover(const Link& u, int nu) {
    add_leaves(u.template half_plane<+1>(nu), +1);
    add_leaves(u.template half_plane<-1>(nu), -1);
  }

 private:
  template <class Plane>
  LOCKSTEP_HD void add_leaves(const Plane& p, double orientation) {
    const Group up = p.across(0, 0);
    typename Group::Sum leaves{};
    leaves = mul_add(p.along(0, 0) * p.across(1, 0) * adjoint(p.along(0, 1)), adjoint(up), leaves);
    leaves =
        mul_add(up * adjoint(p.along(-1, 1)) * adjoint(p.across(-1, 0)), p.along(-1, 0), leaves);
    mean_trace = fma(T(0.25), trace(to_matrix(leaves)).re, mean_trace);
    strength = mul_add(T(-0.5 * orientation), Group::project(leaves), strength);
  }
};

/// Measures the energy densities and the topological charge density. A lane takes the plane of its
/// direction and time, and the spatial plane orthogonal to both. It gives their weighted Re tr P,
/// their -tr F^2, and the charge -tr(F F') / (4 pi^2). On an end slice F is zero.
///
/// The kernel is bound by arithmetic, at 24 matrix products a lane.
template <class Group, PlaneLoop Loop>
struct CloverTerms {
  using LaneGroup = Group;
  static constexpr exec::Shape kShape{.lanes = kSpatialDirections,
                                      .tile_sites = 64,
                                      .resident_tiles = Group::kColours <= 3 ? 2 : 1,
                                      .row_sites = 16};
  Box box;
  Links<Group> u;

  template <class SiteType>
  LOCKSTEP_HD auto operator()(const SiteType& x, int lane) const {
    using T = PerSite<double, SiteType>;
    using Terms = std::array<T, 3>;
    constexpr double kPi = std::numbers::pi;
    const Coords site = first_site(x);
    T trace = 0;
    T energy = 0;
    T charge = 0;
    typename PerSite<Group, SiteType>::Algebra other{};
    LOCKSTEP_NO_UNROLL
    for (int plane = 0; plane < 2; ++plane) {
      const int mu = plane == 0 ? lane : next_in_space(lane);
      const int nu = plane == 0 ? kTime : next_in_space(mu);
      if (box.has_axis(mu) && box.has_axis(nu)) {
        const Clover<PerSite<Group, SiteType>> clover(
            Link<Links<Group>, SiteType, Loop>(u, box, x, mu), nu);
        trace += (plane == 0 ? 1 : box.spatial_weight(site[kTime])) * clover.mean_trace;
        energy += norm2<T>(clover.strength) / 2;
        charge = dot<T>(other, clover.strength) * (1 / (8 * kPi * kPi));
        other = clover.strength;
      }
    }
    if constexpr (Group::kColours == 1) {
      if (lane == 0 && !box.has_axis(1)) {
        charge = winding(Link(u, box, x, 0).template half_plane<+1>(kTime));
        return Terms{trace, box.is_end_slice(site[kTime]) ? 0 : energy,
                     box.has_link(site, kTime) ? charge : 0};
      }
    }
    return box.is_end_slice(site[kTime]) ? Terms{trace, 0, 0} : Terms{trace, energy, charge};
  }

 private:
  /// The charge density of U(1) in two dimensions, which is the plaquette's angle over 2 pi.
  template <class Plane>
  LOCKSTEP_HD static auto winding(const Plane& p) {
    const auto loop = p.along(0, 0) * p.across(1, 0) * adjoint(p.across(0, 0) * p.along(0, 1));
    return atan2(loop(0, 0).im, loop(0, 0).re) / (2 * std::numbers::pi);
  }
};

}  // namespace lockstep::gauge
