/// Collects a box's sites into batches for the CPU's vector lanes.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>

#include "gauge/lattice/box.hpp"

namespace lockstep::gauge {

/// Gives each site a key. Only sites with equal keys share a batch, since a kernel takes all its
/// branches by a batch's first site. A site with a negative key is left out.
using BatchKey = std::function<int(const Coords&)>;

/// Visits the sites in rows [begin, end) of the region, in batches of one time slice and one key. A
/// batch has up to `lanes` sites, which is 8 at most.
void for_each_site_batch(const exec::Region& region, std::int64_t begin, std::int64_t end,
                         const BatchKey& key_of, int lanes,
                         const std::function<void(std::span<const Coords>)>& visit);

}  // namespace lockstep::gauge
