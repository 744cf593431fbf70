/// Works out on the host how each halo value travels: the messages, and the kernels' stores.
#pragma once

#include <functional>
#include <optional>
#include <set>

#include "comm/halo/halo_plan.hpp"

namespace lockstep::comm {

/// How a rank's values reach one peer. Both ends of a pair must name the same way.
enum class Way : std::uint8_t {
  stored,  ///< The kernel stores the values into the peer's halo.
  values,  ///< The kernel stores the values into a send buffer.
  updates  ///< The same, with the smaller updates from which the peer computes the values.
};

struct HaloFormats {
  SiteFormat value;
  /// The format of an update, if the sweeps have updates. Its `components` are not used.
  std::optional<SiteFormat> update;

  [[nodiscard]] SiteFormat sent(Way way) const {
    return way == Way::updates ? update.value_or(value) : value;
  }
};

/// Returns the way to a peer, given whether this rank can store into that peer's memory. Updates
/// cost the receiver work, so they are sent only between nodes.
Way way_to(const Decomposition& lattice, const HaloFormats& formats, int peer, bool is_mapped);

/// Returns the ranks that this one sends to or receives from, in any stage.
std::set<int> peers_of(const HaloPlan& plan);

/// One destination of an owned value.
struct RouteEnd {
  ValueIndex value;
  Way way;
  /// For `Way::stored` the peer. Otherwise the stage whose send buffer it is, counted on through
  /// the parts.
  int holder;
  std::uint64_t offset;  ///< In bytes, within the peer's field or the send buffer.
};

/// The messages of one stage. A buffer holds the values, then the updates, and then the tokens.
struct StageRoutes {
  exec::Region region;
  std::vector<Message> sent;
  std::vector<Message> received;
  /// What the kernel stores into its peers' halos, and they into this rank's. Only the sizes count.
  std::vector<Message> stored;
  std::vector<Message> stored_by_peers;
  /// The copies from the receive buffer into the halo.
  std::vector<IndexPair> values;
  /// The same for the updates, whose indices count from the byte `updates_start`.
  std::vector<IndexPair> updates;
  std::size_t updates_start = 0;
};

/// A token is a short message to a peer of `Way::stored`. It says that the sender has finished a
/// stage, so that the stage's stores are in place and its loads from the halo are over.
inline constexpr std::size_t kTokenBytes = 16;

struct RoutePlan {
  std::vector<std::vector<StageRoutes>> parts;
  std::vector<Message> tokens;  ///< The messages of an exchange of tokens alone.
  std::vector<RouteEnd> destinations;
};

RoutePlan plan_routes(const HaloPlan& plan, const HaloFormats& formats,
                      const std::function<Way(int peer)>& way);

/// Returns the bytes of a buffer that holds these messages.
inline std::size_t buffer_size(const std::vector<Message>& messages) {
  return messages.empty() ? 0 : messages.back().offset + messages.back().bytes;
}

}  // namespace lockstep::comm
