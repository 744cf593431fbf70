/// Lays out each stage's messages, and lists the destinations of the owned values.

#include "comm/direct/route_plan.hpp"

#include <algorithm>
#include <limits>

#include "exec/share.hpp"
#include "lockstep/error.hpp"

namespace lockstep::comm {
namespace {

/// Returns the offset of a value's first word, in bytes.
std::uint64_t byte_offset(std::uint64_t value, SiteFormat format) {
  return value / kSitesPerGroup * kSitesPerGroup * value_bytes(format) +
         value % kSitesPerGroup * format.word_bytes;
}

/// Appends the messages to or from the peers of one way, each of which starts a new group of
/// values. Calls `visit(value, place)` for each value, with its place counted from the first
/// message's start.
template <class Visit>
void append_messages(const ValuesByPeer& lists, const std::function<bool(int)>& is_wanted,
                     SiteFormat format, std::vector<Message>& messages, const Visit& visit) {
  std::uint64_t place = 0;
  for (const auto& [peer, values] : lists) {
    if (!is_wanted(peer)) {
      continue;
    }
    const std::size_t padded = exec::round_up(values.size(), kSitesPerGroup);
    messages.push_back({peer, buffer_size(messages), padded * value_bytes(format)});
    for (std::size_t i = 0; i < values.size(); ++i) {
      visit(values[i], static_cast<ValueIndex>(place + i));
    }
    place += padded;
  }
}

void append_tokens(const std::vector<Message>& tokens, std::vector<Message>& messages) {
  for (const Message& token : tokens) {
    messages.push_back({token.peer, buffer_size(messages), token.bytes});
  }
}

void require_narrow_places(const HaloPlan& plan) {
  std::uint64_t places = 1;
  for (const std::vector<StagePlan>& stages : plan) {
    for (const StagePlan& stage : stages) {
      for (const ValuesByPeer* lists : {&stage.sent, &stage.received}) {
        for (const auto& [peer, values] : *lists) {
          places += values.size() + kSitesPerGroup;
        }
      }
    }
  }
  if (places > std::numeric_limits<ValueIndex>::max()) {
    throw InputError("a rank's halo messages have 2^32 values or more; use more ranks");
  }
}

/// Plans the stage that has number `holder`, and appends its destinations.
StageRoutes route_stage(const StagePlan& stage, int holder, const HaloFormats& formats,
                        const std::function<Way(int)>& way, RoutePlan& plan) {
  StageRoutes routes{.region = stage.region};
  for (const Way buffered : {Way::values, Way::updates}) {
    const bool is_update = buffered == Way::updates;
    const SiteFormat format = formats.sent(buffered);
    const auto is_wanted = [&](int peer) { return way(peer) == buffered; };
    const std::size_t start = buffer_size(routes.sent);
    append_messages(stage.sent, is_wanted, format, routes.sent, [&](auto value, auto place) {
      plan.destinations.push_back({value, buffered, holder, start + byte_offset(place, format)});
    });
    routes.updates_start = buffer_size(routes.received);
    append_messages(stage.received, is_wanted, format, routes.received,
                    [&](auto value, auto place) {
                      (is_update ? routes.updates : routes.values).push_back({place, value});
                    });
  }
  append_tokens(plan.tokens, routes.sent);
  append_tokens(plan.tokens, routes.received);

  for (const auto& [peer, values] : stage.sent) {
    if (way(peer) == Way::stored) {
      routes.stored.push_back({peer, 0, values.size() * value_bytes(formats.value)});
      const std::vector<ValueIndex>& there = stage.destinations.at(peer);
      for (std::size_t i = 0; i < values.size(); ++i) {
        plan.destinations.push_back(
            {values[i], Way::stored, peer, byte_offset(there[i], formats.value)});
      }
    }
  }
  for (const auto& [peer, values] : stage.received) {
    if (way(peer) == Way::stored) {
      routes.stored_by_peers.push_back({peer, 0, values.size() * value_bytes(formats.value)});
    }
  }
  return routes;
}

}  // namespace

Way way_to(const Decomposition& lattice, const HaloFormats& formats, int peer, bool is_mapped) {
  const int rank = lattice.rank_of(lattice.cell());
  if (lattice.split().remote_neighbours || !lattice.topology().share_node(rank, peer)) {
    return formats.update ? Way::updates : Way::values;
  }
  return is_mapped || peer == rank ? Way::stored : Way::values;
}

std::set<int> peers_of(const HaloPlan& plan) {
  std::set<int> peers;
  for (const std::vector<StagePlan>& stages : plan) {
    for (const StagePlan& stage : stages) {
      for (const ValuesByPeer* lists : {&stage.sent, &stage.received}) {
        for (const auto& [peer, values] : *lists) {
          peers.insert(peer);
        }
      }
    }
  }
  return peers;
}

RoutePlan plan_routes(const HaloPlan& plan, const HaloFormats& formats,
                      const std::function<Way(int)>& way) {
  require_narrow_places(plan);
  RoutePlan routes;
  for (const int peer : peers_of(plan)) {
    if (way(peer) == Way::stored) {
      routes.tokens.push_back({peer, buffer_size(routes.tokens), kTokenBytes});
    }
  }
  int holder = 0;
  for (const std::vector<StagePlan>& stages : plan) {
    std::vector<StageRoutes> routed;
    routed.reserve(stages.size());
    for (const StagePlan& stage : stages) {
      routed.push_back(route_stage(stage, holder++, formats, way, routes));
    }
    routes.parts.push_back(std::move(routed));
  }
  return routes;
}

}  // namespace lockstep::comm
