/// Which values a rank sends and receives in each stage of a sweep.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "comm/halo/pack.hpp"
#include "lockstep/comm/halo.hpp"

namespace lockstep::comm {

inline constexpr int kStages = 3;

/// For each peer, the indices of a message's values. Sender and receiver list them in the same
/// order.
using ValuesByPeer = std::map<int, std::vector<ValueIndex>>;

struct StagePlan {
  exec::Region region;
  ValuesByPeer sent;
  ValuesByPeer received;
};

/// Plans the stages of one part's sweep. Each halo site comes straight from its owner, so edges and
/// corners need no second round of messages.
std::array<StagePlan, kStages> plan_halo(const Decomposition& lattice, Reach reach, int components,
                                         int part);

}  // namespace lockstep::comm
