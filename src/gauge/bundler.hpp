/// Groups a box's sites for the CPU's vector lanes.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>

#include "gauge/box.hpp"

namespace lockstep::gauge {

/// Of the sites that may share a bundle: a number below `kDirections`.
using KindOfSite = std::function<int(const Coords&)>;

/// Visits the sites in rows [begin, end) of the region, in groups of one time slice and one kind.
/// A group has up to `lanes` sites, which is 8 at most.
void each_bundle(const exec::Region& region, std::int64_t begin, std::int64_t end,
                 const KindOfSite& kind_of, int lanes,
                 const std::function<void(std::span<const Coords>)>& visit);

}  // namespace lockstep::gauge
