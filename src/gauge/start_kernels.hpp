/// Kernels that fill a field of links.
#pragma once

#include "gauge/links.hpp"
#include "gauge/matrix.hpp"
#include "lockstep/random/stream.hpp"

namespace lockstep::gauge {

/// Unit links, or links drawn from the Haar measure.
template <class Group>
struct StartLinks {
  static constexpr exec::Shape kShape = kStreaming;
  Box box;
  LinkView<Group> links;
  random::Stream stream;
  bool hot;

  LOCKSTEP_HD void operator()(const Coords& x, int mu) const {
    using Wide = typename Group::Wide;
    using Entries = Matrix<double, Group::kColours>;
    if (!box.has_link(x, mu)) {
      return;
    }
    Wide u = unit_of<Wide>();
    if (hot) {
      const Entries gaussian = Entries::from_entries([&](int i, int j) {
        const auto draw = static_cast<std::uint16_t>(i * Group::kColours + j);
        const auto pair = stream.normals({box.link_index(x, mu), 0, draw});
        return Complex<double>{pair[0], pair[1]};
      });
      // Twice, because one pass leaves nearly parallel rows short of orthogonal.
      u = reunitarise(reunitarise(Wide::from_matrix(gaussian)));
    }
    links.store(box.site(x), mu, Group::unpack(u.pack()).pack());
  }
};

/// From a field of `Held` links whose halo may differ.
template <class Group, class Held>
struct CopyLinks {
  static constexpr exec::Shape kShape = kStreaming;
  Box box;
  LinkView<Group> links;
  Layout from;
  Links<typename Group::Wide, Held> u;

  LOCKSTEP_HD void operator()(const Coords& x, int mu) const {
    if (box.has_link(x, mu)) {
      links.store(box.site(x), mu, Group::unpack(reunitarise(u(from.site(x), mu)).pack()).pack());
    }
  }
};

}  // namespace lockstep::gauge
