/// Kernels that fill a field of links.
#pragma once

#include <numbers>

#include "gauge/boundary/background.hpp"
#include "gauge/group/matrix.hpp"
#include "gauge/lattice/links.hpp"
#include "lockstep/random/stream.hpp"

namespace lockstep::gauge {

/// Sets each link to the identity for a cold start, or draws it from the Haar measure for a hot
/// one.
template <class Group>
struct InitialiseLinks {
  static constexpr exec::Shape kShape = kStreaming;
  Box box;
  LinkView<Group> links;
  random::Stream stream;
  bool hot;

  LOCKSTEP_HD void operator()(const Coords& x, int mu) const {
    using Double = typename Group::Double;
    using Entries = Matrix<double, Group::kColours>;
    if (!box.has_link(x, mu)) {
      return;
    }
    auto u = identity_of<Double>();
    if (hot) {
      const Entries gaussian = Entries::from_entries([&](int i, int j) {
        const auto draw = static_cast<std::uint16_t>(i * Group::kColours + j);
        const auto pair = stream.normals({box.link_index(x, mu), 0, draw});
        return Complex<double>{pair[0], pair[1]};
      });
      // It takes two passes, because one leaves nearly parallel rows short of orthogonal.
      u = reunitarise(reunitarise(Double::from_matrix(gaussian)));
    }
    links.store(box.site(x), mu, Group::unpack(u.pack()).pack());
  }
};

/// The abelian field whose spatial links have the angles phi / L at time 0, phi' / L at time T, and
/// angles that are linear in time between those. With unit time links, it is the SF's classical
/// background.
struct AbelianField {
  EndAngles angles;
  Coords size;

  template <class Group>
  [[nodiscard]] LOCKSTEP_HD typename Group::Stored link(int t, int mu) const {
    auto m = Matrix<double, Group::kColours>::identity();
    const double share = static_cast<double>(t) / size[kTime];
    each_colour<Group::kColours>([&](int a) {
      const double angle = fma(share, angles[1][a], (1 - share) * angles[0][a]);
      const auto [cosine, sine] = math::cos_sin_pi(angle / (std::numbers::pi * size[mu]));
      m.rows[a][a] = {cosine, sine};
    });
    return Group::from_matrix(m).pack();
  }
};

/// Gives the spatial links of the first `slices` time slices the values of an abelian field. The
/// box's first site also does that for the fixed last end.
template <class Group>
struct SetAbelianLinks {
  static constexpr exec::Shape kShape{.lanes = kSpatialDirections, .tile_sites = 32};
  Box box;
  LinkView<Group> links;
  AbelianField field;
  int slices;

  LOCKSTEP_HD void operator()(const Coords& x, int mu) const {
    const int t = box.origin[kTime] + x[kTime];
    LOCKSTEP_NO_UNROLL
    for (int is_last = 0; is_last < 2; ++is_last) {
      if (box.has_axis(mu) && (is_last != 0 ? box.site(x) == 0 : t < slices)) {
        links.store(is_last != 0 ? box.outside() : box.site(x), mu,
                    field.link<Group>(is_last != 0 ? box.global[kTime] : t, mu));
      }
    }
  }
};

/// Copies and reunitarises the links of a field of `Source` elements, whose halo may have another
/// depth.
template <class Group, class Source>
struct CopyLinks {
  static constexpr exec::Shape kShape = kStreaming;
  Box box;
  LinkView<Group> links;
  Layout from;
  Links<typename Group::Double, Source> u;

  LOCKSTEP_HD void operator()(const Coords& x, int mu) const {
    if (box.has_link(x, mu)) {
      links.store(box.site(x), mu, Group::unpack(reunitarise(u(from.site(x), mu)).pack()).pack());
    }
  }
};

}  // namespace lockstep::gauge
