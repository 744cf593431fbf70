/// A configuration's numbers as matrices, and its group as a type.
#pragma once

#include <cstring>
#include <vector>

#include "gauge/box.hpp"
#include "gauge/su2.hpp"
#include "gauge/su3.hpp"
#include "gauge/u1.hpp"
#include "lockstep/gauge/configuration.hpp"

namespace lockstep::gauge {

template <int N>
Matrix<double, N> link_at(const std::vector<double>& links, std::int64_t index) {
  Matrix<double, N> m{};
  std::memcpy(static_cast<void*>(&m), &links[index * 2 * N * N], sizeof m);
  return m;
}

template <int N>
void set_link(std::vector<double>& links, std::int64_t index, const Matrix<double, N>& m) {
  std::memcpy(&links[index * 2 * N * N], &m, sizeof m);
}

/// Whether link number `index` of a rank's part exists.
inline bool has_link(const Box& box, std::int64_t index) {
  const std::int64_t slice_links =
      std::int64_t{box.extent[0]} * box.extent[1] * box.extent[2] * kDirections;
  return box.has_link({0, 0, 0, box.is_open ? static_cast<int>(index / slice_links) : 0},
                      static_cast<int>(index % kDirections));
}

/// Calls `visit.operator()<G>()` with the group's type in the given precision.
template <class Real = double, class Visit>
decltype(auto) with_group(Group group, const Visit& visit) {
  if (group == Group::u1) {
    return visit.template operator()<U1<Real>>();
  }
  if (group == Group::su2) {
    return visit.template operator()<SU2<Real>>();
  }
  return visit.template operator()<SU3<Real>>();
}

template <class Visit>
decltype(auto) with_group(Group group, Precision precision, const Visit& visit) {
  return precision == Precision::fp32 ? with_group<float>(group, visit)
                                      : with_group<double>(group, visit);
}

/// How far from its group a link may be. Single-precision files are unitary to about 1e-6.
inline constexpr double kGroupTolerance = 1e-4;

/// A rank's sites in the order of files, t slowest, each an array of the given shape.
reduce::Block site_block(const comm::Decomposition& lattice,
                         const std::vector<std::uint64_t>& site_shape = {});

/// The bytes of a site in `Configuration::links`.
constexpr std::size_t full_site_bytes(Group group) {
  return sizeof(double) * 2 * colours(group) * colours(group) * comm::kAxes;
}

}  // namespace lockstep::gauge
