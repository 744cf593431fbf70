/// Kernels that fill a field of links.
#pragma once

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
