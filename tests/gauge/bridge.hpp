/// From the reference's whole lattice to a rank's part of it.
#pragma once

#include <algorithm>

#include "gauge/reference.hpp"
#include "lockstep/gauge/dynamics.hpp"
#include "support/harness.hpp"
#include "support/kernels.hpp"

namespace lockstep::test {

inline gauge::Group group_of(const reference::Lattice& whole) {
  return whole.colours() == 2 ? gauge::Group::su2 : gauge::Group::su3;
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
  return {group_of(whole), lattice, own_part(whole.numbers(), lattice)};
}

/// Over all ranks; infinity if there is a NaN.
inline double largest_difference(const std::vector<double>& a, const std::vector<double>& b) {
  double largest = a.size() == b.size() ? 0 : HUGE_VAL;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    largest = std::max(largest, std::isnan(a[i] - b[i]) ? HUGE_VAL : std::abs(a[i] - b[i]));
  }
  return world().ranks().max(largest);
}

}  // namespace lockstep::test
