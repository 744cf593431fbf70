/// The bounded batches in which a configuration's links pass through the host.
#pragma once

#include <cstdint>
#include <vector>

#include "gauge/lattice/box.hpp"

namespace lockstep::gauge {

/// The most links in a batch: those of 16,384 sites, which for SU(3) take 9.4 MB. The host's
/// threads meet after each batch, so a smaller one is slow where other programs share the cores.
inline constexpr std::int64_t kBatchLinks = 1 << 16;

/// Some of a rank's links.
struct LinkBatch {
  std::vector<double> links;          ///< Full matrices, as in `Configuration::links`.
  std::vector<std::int64_t> indices;  ///< The number that each link has there.
};

/// The local coordinates of the site that link number `index` leaves.
LOCKSTEP_HD Coords site_of_link(const Layout& layout, std::int64_t index) {
  auto site = static_cast<Site>(index / kDirections);
  Coords x{};
  for (int axis = 0; axis < kDirections; ++axis) {
    x[axis] = site % layout.extent[axis];
    site /= layout.extent[axis];
  }
  return x;
}

}  // namespace lockstep::gauge
