/// Builds the tables of addresses that kernels store to, and runs the stages of a sweep.
///
/// Stores into a peer need no more ordering than messages do. A stage waits for the peer's token
/// from `stage_lag` stages before. By then the peer has stored the halo values that this stage
/// reads, and has read for the last time those that this stage overwrites.

#include "comm/direct/direct_halo.hpp"

#include <algorithm>

#include "comm/direct/peer_fields.hpp"
#include "comm/halo/copy_list.hpp"
#include "comm/halo/pipeline.hpp"
#include "comm/transport/meter.hpp"

namespace lockstep::comm {
namespace {

/// An exchange with its two buffers.
struct BufferedExchange {
  BufferedExchange(const Context& context, const std::vector<Message>& sent,
                   const std::vector<Message>& received)
      : outgoing(context.device(), buffer_size(sent)),
        incoming(context.device(), buffer_size(received)),
        channel(context.transport().connect({outgoing.data(), sent}, {incoming.data(), received},
                                            Overlap::with_kernels)) {}

  /// Null if there are no messages.
  [[nodiscard]] PersistentExchange* if_used() const {
    return outgoing.size() + incoming.size() > 0 ? channel.get() : nullptr;
  }

  exec::Buffer<std::byte> outgoing;
  exec::Buffer<std::byte> incoming;
  std::unique_ptr<PersistentExchange> channel;
};

struct DirectStage {
  DirectStage(const Context& context, const StageRoutes& routes)
      : region(routes.region),
        exchange(context, routes.sent, routes.received),
        values(context.device(), in_unpacking_order(routes.values)),
        updates(context.device(), in_unpacking_order(routes.updates)),
        updates_start(routes.updates_start) {
    const Schedule own{.rank = context.ranks().rank()};
    stores.sent = own.transfers(routes.stored);
    stores.received = own.transfers(routes.stored_by_peers);
  }

  exec::Region region;
  BufferedExchange exchange;
  CopyList values;
  CopyList updates;
  std::size_t updates_start;
  Operation stores;  ///< The kernel's traffic, which no transport sees.
};

/// Returns `Routes::first` for destinations that are sorted by value.
std::vector<std::uint32_t> first_places(const std::vector<RouteEnd>& ends, std::size_t values) {
  std::vector<std::uint32_t> first(values);
  for (std::size_t place = ends.size(); place > 0; --place) {
    first[ends[place - 1].value] = static_cast<std::uint32_t>(place);
  }
  return first;
}

}  // namespace

struct DirectHalo::State {
  State(const Context& on, const Decomposition& lattice, const HaloPlan& plan,
        const HaloFormats& formats, std::span<void* const> shared)
      : context(&on),
        format(formats.value),
        fields(shared.begin(), shared.end()),
        peers(on, shared, lattice.split().remote_neighbours ? std::set<int>() : peers_of(plan)),
        part_stages(static_cast<int>(plan.front().size())),
        pipeline(on.device(), part_stages) {}

  /// Returns `Routes::addresses` for one of the fields.
  [[nodiscard]] std::vector<std::uint64_t> addresses_of(const std::vector<RouteEnd>& ends,
                                                        std::size_t field) const {
    std::vector<std::uint64_t> found{0};
    for (std::size_t i = 0; i < ends.size(); ++i) {
      const RouteEnd& end = ends[i];
      const void* base = fields[field];
      if (end.way != Way::stored) {
        base = stages[end.holder].exchange.outgoing.data();
      } else if (end.holder != context->ranks().rank()) {
        base = peers.field(end.holder, field);
      }
      const bool has_next = i + 1 < ends.size() && ends[i + 1].value == end.value;
      found.push_back(reinterpret_cast<std::uint64_t>(base) + end.offset +
                      (end.way == Way::updates ? Routes::kTakesUpdate : 0) +
                      (has_next ? Routes::kHasNext : 0));
    }
    return found;
  }

  const Context* context;
  SiteFormat format;
  std::vector<void*> fields;
  PeerFields peers;
  int part_stages;
  Pipeline pipeline;
  std::vector<DirectStage> stages;
  std::unique_ptr<BufferedExchange> handshake;
  std::unique_ptr<exec::Buffer<std::uint32_t>> first;
  std::vector<exec::Buffer<std::uint64_t>> addresses;
};

DirectHalo::DirectHalo(const Context& context, const Decomposition& lattice, Reach reach,
                       const HaloFormats& formats, std::span<void* const> fields)
    : packed_(context, lattice, reach, formats.value), box_{.extent = lattice.extent()} {
  if (lattice.halo_sites(reach.depth) == 0) {
    return;
  }
  const int components = formats.value.components;
  const HaloPlan plan = plan_halo(lattice, reach, components);
  state_ = std::make_unique<State>(context, lattice, plan, formats, fields);
  RoutePlan routes = plan_routes(plan, formats, [&](int peer) {
    return way_to(lattice, formats, peer, state_->peers.has(peer));
  });
  for (const std::vector<StageRoutes>& part : routes.parts) {
    for (const StageRoutes& stage : part) {
      state_->stages.emplace_back(context, stage);
    }
  }
  state_->handshake = std::make_unique<BufferedExchange>(context, routes.tokens, routes.tokens);

  // The threads of a warp go through their lists together, and in this order they meet the same
  // faces at the same time.
  std::vector<RouteEnd>& ends = routes.destinations;
  std::ranges::sort(ends, {}, [](const RouteEnd& end) {
    return std::tuple(end.value, end.way, end.holder, end.offset);
  });
  const auto values = static_cast<std::size_t>(lattice.layout(reach.depth).places) * components;
  state_->first =
      std::make_unique<exec::Buffer<std::uint32_t>>(context.device(), first_places(ends, values));
  for (std::size_t field = 0; field < fields.size(); ++field) {
    state_->addresses.emplace_back(context.device(), state_->addresses_of(ends, field));
  }
}

DirectHalo::~DirectHalo() = default;

void DirectHalo::sweep(void* field, const Write& write, const Apply& apply, int part) {
  if (!state_) {
    write(box_, exec::Stream::compute, {});
    return;
  }
  State& state = *state_;
  const auto index = std::ranges::find(state.fields, field) - state.fields.begin();
  const Routes routes{state.first->data(), state.addresses.at(index).data()};
  for (int s = 0; s < state.part_stages; ++s) {
    const DirectStage& stage = state.stages.at(part * state.part_stages + s);
    const auto compute = [&](exec::Stream stream) {
      if (exec::volume(stage.region.extent) > 0) {
        write(stage.region, stream, routes);
      }
      if (!stage.stores.sent.empty() || !stage.stores.received.empty()) {
        const Metered metered(state.context->ranks(), stage.stores);
      }
    };
    const auto unpack = [&stage, field, apply, format = state.format](exec::Stream stream) {
      std::byte* incoming = stage.exchange.incoming.data();
      stage.values.copy(incoming, field, format, stream);
      if (const std::span<const IndexPair> pairs = stage.updates.pairs(); !pairs.empty()) {
        apply({incoming + stage.updates_start, pairs.data(), std::ssize(pairs)}, stream);
      }
    };
    state.pipeline.run({.compute = compute, .channel = stage.exchange.if_used(), .unpack = unpack},
                       state.handshake->if_used());
  }
}

void DirectHalo::finish() {
  if (state_) {
    state_->pipeline.finish();
  }
}

void DirectHalo::exchange(void* field) {
  finish();
  packed_.exchange(field);
}

MemoryNeed DirectHalo::memory(const Decomposition& lattice, Reach reach, const HaloFormats& formats,
                              int fields) {
  const int components = formats.value.components;
  double bytes = lattice.halo_sites(reach.depth) > 0
                     ? lattice.places(reach.depth) * components * sizeof(std::uint32_t)
                     : 0;
  for (const HaloSide& side : halo_sides(lattice, reach, components)) {
    bytes += side.values * fields * sizeof(std::uint64_t);
    if (const Way way = way_to(lattice, formats, side.neighbour, false); way != Way::stored) {
      bytes +=
          side.values * static_cast<double>(2 * value_bytes(formats.sent(way)) + sizeof(IndexPair));
    }
  }
  // `exchange` has buffers of its own. The host may hold all buffers too, in pinned memory.
  const MemoryNeed packed = Halo::memory(lattice, reach, formats.value);
  return {.device = bytes + packed.device, .host = bytes + packed.host};
}

}  // namespace lockstep::comm
