/// The kernels that build Wilson loops.
///
/// A loop grows by one step at a time, from its neighbour's shorter loop, so a halo of one site
/// serves any size.
#pragma once

#include <array>
#include <cstdlib>

#include "gauge/group/matrix.hpp"
#include "gauge/lattice/links.hpp"
#include "gauge/measure/loop_shapes.hpp"

namespace lockstep::gauge {

/// The loops that a launch builds: one shape in each of a field's four components, or lanes.
struct LoopPass {
  /// The step by which each lane's line last grew: its direction plus one, negated if backwards. An
  /// idle lane has 0.
  std::array<int, kDirections> steps{};
  std::array<int, kDirections> sides{};       ///< The direction of each lane's side T.
  std::array<Coords, kDirections> reaches{};  ///< The displacement along each lane's line.

  /// Begins each line with one more step.
  void prepend(const std::array<int, kDirections>& next) {
    steps = next;
    for (int lane = 0; lane < kDirections; ++lane) {
      if (next[lane] != 0) {
        reaches[lane][std::abs(next[lane]) - 1] += next[lane] > 0 ? 1 : -1;
      }
    }
  }
};

/// The twist in the loops of a line from x and a side T, as a power of the centre's generator.
LOCKSTEP_HD int enclosed_twist(const Box& box, const Coords& x, const Coords& reach, int side,
                               int t, int colours) {
  int units = 0;
  for (int mu = 0; box.twisted_axes != 0 && mu < kDirections; ++mu) {
    if (box.twist[mu][side] != 0) {
      units += box.twist[mu][side] * box.seam_crossings(x, mu, reach[mu]) *
               box.seam_crossings(x, side, t);
    }
  }
  return units == 0 ? 0 : (units % colours + colours) % colours;
}

/// Extends the Wilson lines from x by one step, and fetches the link along side T at their ends.
template <class Group>
struct ExtendLines {
  static constexpr exec::Shape kShape = kStreaming;
  using LaneGroup = Group;
  Box box;
  LoopPass pass;
  bool is_first;
  Links<Group> u, lines, end_links;
  LinkView<Group> new_lines, new_end_links;

  template <class SiteType>
  LOCKSTEP_HD void operator()(const SiteType& x, int lane) const {
    const int step = pass.steps[lane];
    if (step == 0) {
      return;
    }
    const int mu = (step > 0 ? step : -step) - 1;
    const auto here = site_of(box, x);
    const auto axis = axis_of(box, x, mu);
    const auto next = here + (step > 0 ? axis[1] : axis[-1]);
    const auto link = step > 0 ? u(here, mu) : adjoint(u(next, mu));
    store(new_lines, here, lane, (is_first ? link : link * lines(next, lane)).pack());
    store(new_end_links, here, lane,
          (is_first ? u(next, pass.sides[lane]) : end_links(next, lane)).pack());
  }
};

/// Extends side T by one step. It computes the staple that runs from x up that side, along the
/// line, and down again, and returns Re tr of the loop that the line from x closes.
///
/// The kernel is bound by memory: it reads four matrices and writes one, for two products.
template <class Group>
struct ExtendStaples {
  static constexpr exec::Shape kShape = kStreaming;
  using LaneGroup = Group;
  Box box;
  LoopPass pass;
  int t;  ///< The new length of side T.
  SliceRange slices;
  Links<Group> u, lines, end_links, staples;
  LinkView<Group> new_staples;

  [[nodiscard]] LOCKSTEP_HD int twist(const Coords& x, int lane) const {
    return enclosed_twist(box, x, pass.reaches[lane], pass.sides[lane], t, Group::kColours);
  }

  [[nodiscard]] int batch_key(const Coords& x) const {
    int key = 0;
    for (int lane = 0; box.twisted_axes != 0 && lane < kDirections; ++lane) {
      key = key * Group::kColours + twist(x, lane);
    }
    return key;
  }

  template <class SiteType>
  LOCKSTEP_HD std::array<PerSite<double, SiteType>, 1> operator()(const SiteType& x,
                                                                  int lane) const {
    if (pass.steps[lane] == 0) {
      return {};
    }
    const int nu = pass.sides[lane];
    const auto here = site_of(box, x);
    auto staple =
        u(here, nu) * staples(here + axis_of(box, x, nu)[1], lane) * adjoint(end_links(here, lane));
    store(new_staples, here, lane, staple.pack());
    const int first = box.origin[kTime] + first_site(x)[kTime];
    const int last = first + pass.reaches[lane][kTime] + (nu == kTime ? t : 0);
    if (first < slices.first || last > slices.last) {
      return {};
    }
    if (const int k = twist(first_site(x), lane); k != 0) {
      staple = decltype(staple){times_centre(conj(box.centre[k]), staple)};
    }
    return {re_trace_adjoint(lines(here, lane), staple)};
  }
};

}  // namespace lockstep::gauge
