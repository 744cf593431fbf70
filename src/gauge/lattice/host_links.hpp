/// Access to the links of a `Configuration` on the host, and the checks on them.
#pragma once

#include <cstring>
#include <span>

#include "gauge/group/matrix.hpp"
#include "gauge/lattice/box.hpp"
#include "lockstep/gauge/configuration.hpp"

namespace lockstep::gauge {

/// The real numbers in a full complex matrix.
template <int N>
inline constexpr int kMatrixReals = 2 * N * N;

/// Link number `index` of `Configuration::links`, as a matrix.
template <int N>
Matrix<double, N> link_at(std::span<const double> links, std::int64_t index) {
  Matrix<double, N> m{};
  std::memcpy(static_cast<void*>(&m), &links[index * kMatrixReals<N>], sizeof m);
  return m;
}

template <int N>
void set_link(std::span<double> links, std::int64_t index, const Matrix<double, N>& m) {
  std::memcpy(&links[index * kMatrixReals<N>], &m, sizeof m);
}

/// Whether link number `index` of a rank's part exists.
inline bool has_link(const Box& box, std::int64_t index) {
  const std::int64_t slice_links =
      std::int64_t{box.extent[0]} * box.extent[1] * box.extent[2] * kDirections;
  const auto mu = static_cast<int>(index % kDirections);
  const int t = mu == kTime ? static_cast<int>(index / slice_links) : 0;
  return box.has_link({0, 0, 0, t}, mu);
}

/// The largest distance from its group that a link may have. Single-precision files are unitary to
/// about 1e-6.
inline constexpr double kGroupTolerance = 1e-4;

/// A rank's sites as a block of the global array, in the order of files, with t slowest. Each site
/// holds an array of the given shape.
reduce::Block site_block(const comm::Decomposition& lattice,
                         const std::vector<std::uint64_t>& site_shape = {});

/// The bytes of a site in `Configuration::links`.
constexpr std::size_t full_site_bytes(Group group) {
  return sizeof(double) * 2 * colours(group) * colours(group) * comm::kAxes;
}

/// Throws an `InputError` on all ranks unless each holds as many numbers as its block has.
void require_link_count(const comm::Context& context, const Configuration& configuration);

}  // namespace lockstep::gauge
