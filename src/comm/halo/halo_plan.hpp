/// Which values a rank sends and receives in each stage of a sweep.
#pragma once

#include <map>
#include <vector>

#include "comm/halo/pack.hpp"
#include "lockstep/comm/halo.hpp"

namespace lockstep::comm {

/// For each peer, the indices of a message's values. Sender and receiver list them in the same
/// order.
using ValuesByPeer = std::map<int, std::vector<ValueIndex>>;

struct StagePlan {
  exec::Region region;
  ValuesByPeer sent;
  ValuesByPeer destinations;  ///< Where the values of `sent` lie in the peers' fields.
  ValuesByPeer received;
};

/// The stages of each part's sweep. Every part has equally many, on every rank.
using HaloPlan = std::vector<std::vector<StagePlan>>;

/// Each halo site comes straight from its owner, so edges and corners need no second round of
/// messages.
HaloPlan plan_halo(const Decomposition& lattice, Reach reach, int components);

/// One face, edge or corner of a halo.
struct HaloSide {
  int neighbour;  ///< The rank of the adjacent cell on that side.
  double values;  ///< The values that the kernels read there.
};

/// Lists the sides of this rank's halo from its sizes alone, for estimates of memory.
std::vector<HaloSide> halo_sides(const Decomposition& lattice, Reach reach, int components);

inline std::size_t value_bytes(SiteFormat format) {
  return static_cast<std::size_t>(format.word_bytes) * format.words;
}

}  // namespace lockstep::comm
