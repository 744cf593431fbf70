/// Converts the reference's whole lattice into the library's theories and a rank's part of the
/// links.
#pragma once

#include <algorithm>

#include "gauge/action/gauge_action.hpp"
#include "gauge/group/groups.hpp"
#include "gauge/reference.hpp"
#include "gauge/update/molecular_dynamics.hpp"
#include "support/harness.hpp"
#include "support/kernels.hpp"

namespace lockstep::test {

inline gauge::Group group_of(const reference::Lattice& whole) {
  return static_cast<gauge::Group>(whole.colours());
}

inline gauge::Theory theory_of(const reference::Lattice& whole, double beta = 1,
                               double c0 = gauge::kWilson) {
  using enum gauge::Boundary;
  const reference::Shape& shape = whole.shape();
  const auto [xy, xz, xt, yz, yt, zt] = shape.twist;
  const std::array boundaries{shape.open ? open : periodic, open_sf,
                              shape.orbifold ? sf_orbifold : sf};
  gauge::Geometry geometry{
      shape.dimensions, boundaries.at(shape.fixed_ends), {xy, xz, xt, yz, yt, zt}};
  gauge::Background& background = geometry.background;
  for (int end = 2 - shape.fixed_ends; end < 2; ++end) {
    background.kind = gauge::Background::Kind::given;
    std::copy_n(shape.angles[end].begin(), whole.colours() - 1,
                &background.angles[background.count]);
    background.count += whole.colours() - 1;
  }
  return {group_of(whole), whole.size(), beta, c0, geometry, shape.cg};
}

/// A shape with fixed ends, whose angles have no symmetry.
inline reference::Shape with_angles(int colours, reference::Shape shape) {
  for (int end = 0; end < 2; ++end) {
    double sum = 0;
    for (int a = 1; a < colours; ++a) {
      sum += shape.angles[end].emplace_back(std::sin(a + 10.0 * end));
    }
    shape.angles[end].push_back(-sum);
  }
  return shape;
}

/// A sample lattice. Together the samples have every group, dimension, boundary and twisted plane,
/// on extents that are even and not all alike.
inline reference::Lattice sample_lattice(int number) {
  struct Kind {
    int colours;
    comm::Coords size;
    reference::Shape shape;
  };
  const Kind kind = std::vector<Kind>{
      {3, {4, 2, 2, 6}, {4, false}},
      {3, {2, 4, 2, 6}, {4, true}},
      {2, {2, 2, 4, 4}, {4, true}},
      {1, {4, 2, 6, 4}, {4, false}},
      {2, {4, 6, 1, 4}, {3, false}},
      {3, {6, 1, 1, 4}, {2, false}},
      {1, {4, 1, 1, 8}, {2, true}},
      {3, {4, 2, 2, 6}, {.fixed_ends = 2, .cg = {0.9, 1.2}, .twist = {1}}},
      {2, {4, 2, 1, 2}, {.dimensions = 3, .fixed_ends = 2, .orbifold = true, .cg = {1.1, 0.8}}},
      {3, {2, 2, 2, 4}, {.fixed_ends = 1, .orbifold = true, .cg = {1.3, 0.7}}},
      {3, {6, 2, 2, 4}, {.twist = {1, 2, 1, 0, -1, 1}}},
      {2, {2, 4, 4, 2}, {.twist = {0, 0, 1, 1}}},
      {4, {2, 2, 2, 4}, {.twist = {1, 0, 0, 2, 0, 3}}},
      {5, {4, 2, 1, 4}, {.dimensions = 3, .open = true, .cg = {1.2, 0.9}}},
      {6, {2, 2, 1, 4}, {.dimensions = 3, .fixed_ends = 2, .orbifold = true, .twist = {5}}},
      {8,
       {2, 2, 2, 4},
       {}}}.at(number);
  return {kind.colours, kind.size, kind.colours <= 3 ? 0.6 : 0.3, static_cast<unsigned>(number),
          with_angles(kind.colours, kind.shape)};
}

inline bool has_group(int colours) { return gauge::group_with_colours(colours).has_value(); }

/// The numbers of the samples whose group this build has.
inline std::vector<int> sample_numbers() {
  std::vector<int> numbers{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  for (const auto& [number, colours] : {std::pair{12, 4}, {13, 5}, {14, 6}, {15, 8}}) {
    if (has_group(colours)) {
      numbers.push_back(number);
    } else {
      skip("this build has no SU(" + std::to_string(colours) + ")");
    }
  }
  return numbers;
}

/// This rank's part of an array that has the same count of numbers at each site.
inline std::vector<double> own_part(const std::vector<double>& whole,
                                    const comm::Decomposition& lattice) {
  const std::int64_t width = std::ssize(whole) / exec::volume(lattice.global());
  std::vector<double> own;
  for (const std::int64_t site : global_indices(lattice.layout(0))) {
    own.insert(own.end(), whole.begin() + site * width, whole.begin() + (site + 1) * width);
  }
  return own;
}

inline gauge::Configuration configuration_of(const reference::Lattice& whole,
                                             const comm::Split& split = {},
                                             const comm::Context& context = world()) {
  const comm::Decomposition lattice(whole.size(), split, context.ranks());
  return {
      group_of(whole), lattice, own_part(whole.numbers(), lattice), {}, theory_of(whole).geometry};
}

/// What `Dynamics::create` gives, with the means to set its momenta.
inline std::unique_ptr<gauge::MolecularDynamics> molecular_dynamics(const gauge::Theory& theory,
                                                                    gauge::Precision precision) {
  return gauge::gauge_dynamics(world(), theory, precision);
}

/// The largest difference between two arrays on any rank, or infinity if there is a NaN.
inline double largest_difference(const std::vector<double>& a, const std::vector<double>& b) {
  double largest = a.size() == b.size() ? 0 : HUGE_VAL;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    largest = std::max(largest, std::isnan(a[i] - b[i]) ? HUGE_VAL : std::abs(a[i] - b[i]));
  }
  return world().ranks().max(largest);
}

}  // namespace lockstep::test
