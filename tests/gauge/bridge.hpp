/// Converts the reference's whole lattice into the library's theories and a rank's part of the
/// links.
#pragma once

#include <algorithm>

#include "gauge/action/gauge_action.hpp"
#include "gauge/reference.hpp"
#include "gauge/update/molecular_dynamics.hpp"
#include "support/harness.hpp"
#include "support/kernels.hpp"

namespace lockstep::test {

inline gauge::Group group_of(const reference::Lattice& whole) {
  return std::array{gauge::Group::u1, gauge::Group::su2, gauge::Group::su3}.at(whole.colours() - 1);
}

inline gauge::Theory theory_of(const reference::Lattice& whole, double beta = 1,
                               double c0 = gauge::kWilson) {
  const auto boundary = whole.shape().open ? gauge::Boundary::open : gauge::Boundary::periodic;
  return {group_of(whole), whole.size(), beta, c0, {whole.shape().dimensions, boundary}};
}

inline constexpr int kSampleCount = 7;

/// A sample lattice. Together the samples have every group, dimension and boundary, on extents that
/// are even and not all alike.
inline reference::Lattice sample_lattice(int number) {
  struct Kind {
    int colours;
    comm::Coords size;
    reference::Shape shape;
  };
  const Kind kind = std::array<Kind, kSampleCount>{{{3, {4, 2, 2, 6}, {4, false}},
                                                    {3, {2, 4, 2, 6}, {4, true}},
                                                    {2, {2, 2, 4, 4}, {4, true}},
                                                    {1, {4, 2, 6, 4}, {4, false}},
                                                    {2, {4, 6, 1, 4}, {3, false}},
                                                    {3, {6, 1, 1, 4}, {2, false}},
                                                    {1, {4, 1, 1, 8}, {2, true}}}}
                        .at(number);
  return {kind.colours, kind.size, 0.6, static_cast<unsigned>(number), kind.shape};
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
