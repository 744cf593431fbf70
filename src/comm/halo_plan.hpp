/// Which sites a rank sends and receives in each stage of a sweep.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "lockstep/comm/halo.hpp"

namespace lockstep::comm {

inline constexpr int kStages = 3;

/// For each peer, sites in the order in which that peer lists their counterparts.
using SitesByPeer = std::map<int, std::vector<Site>>;

struct StagePlan {
  exec::Region region;
  SitesByPeer sent;
  SitesByPeer received;
};

/// Each halo site comes straight from its owner, so edges and corners need no second round.
std::array<StagePlan, kStages> plan_halo(const Decomposition& lattice, Reach reach);

}  // namespace lockstep::comm
