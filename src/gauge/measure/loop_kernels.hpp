/// The kernels that build planar Wilson loops.
///
/// A loop grows by one step at a time, from its neighbour's shorter loop, so a halo of one site
/// serves any size.
#pragma once

#include <array>

#include "gauge/group/matrix.hpp"
#include "gauge/lattice/links.hpp"

namespace lockstep::gauge {

/// In pass k, each link mu starts the loops with side R along mu and side T along nu = mu ^ k.
struct LoopPass {
  int k;
  int lanes;  ///< Bit mu is set if direction mu takes part.

  [[nodiscard]] LOCKSTEP_HD bool has(int mu) const { return (lanes >> mu & 1) != 0; }
};

/// Extends side R by one step. It computes the Wilson line from x to x + R mu, and fetches the link
/// along nu at that line's end.
template <class Group>
struct ExtendLines {
  static constexpr exec::Shape kShape = kStreaming;
  Box box;
  LoopPass pass;
  bool is_first;
  Links<Group> u, lines, end_links;
  LinkView<Group> new_lines, new_end_links;

  LOCKSTEP_HD void operator()(const Coords& x, int mu) const {
    if (pass.has(mu)) {
      const Site here = box.site(x);
      const Site ahead = here + box.axis(x, mu)[1];
      new_lines.store(here, mu, (is_first ? u(here, mu) : u(here, mu) * lines(ahead, mu)).pack());
      new_end_links.store(here, mu,
                          (is_first ? u(ahead, mu ^ pass.k) : end_links(ahead, mu)).pack());
    }
  }
};

/// Extends side T by one step. It computes the staple that runs from x up along nu, across, and
/// down to x + R mu, and returns Re tr of the loop that the Wilson line closes.
///
/// The kernel is bound by memory: it reads four matrices and writes one, for two products.
template <class Group>
struct ExtendStaples {
  static constexpr exec::Shape kShape = kStreaming;
  using LaneReal = double;
  Box box;
  LoopPass pass;
  Links<Group> u, lines, end_links, staples;
  LinkView<Group> new_staples;

  template <class SiteType>
  LOCKSTEP_HD std::array<PerSite<double, SiteType>, 1> operator()(const SiteType& x, int mu) const {
    if (!pass.has(mu)) {
      return {};
    }
    const int nu = mu ^ pass.k;
    const auto here = site_of(box, x);
    const auto staple =
        u(here, nu) * staples(here + axis_of(box, x, nu)[1], mu) * adjoint(end_links(here, mu));
    store(new_staples, here, mu, staple.pack());
    return {re_trace_adjoint(lines(here, mu), staple)};
  }
};

}  // namespace lockstep::gauge
