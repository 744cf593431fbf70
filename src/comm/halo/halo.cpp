/// The halo exchange for any kernel: each stage's values are packed, sent and unpacked.

#include "lockstep/comm/halo.hpp"

#include <limits>
#include <utility>

#include "comm/halo/copy_list.hpp"
#include "comm/halo/halo_plan.hpp"
#include "comm/halo/pipeline.hpp"
#include "exec/share.hpp"
#include "lockstep/error.hpp"

namespace lockstep::comm {
namespace {

/// Returns the copies from a field to a send buffer, in which each peer's message starts on a new
/// group of `kSitesPerGroup` values.
std::vector<IndexPair> pack_indices(const ValuesByPeer& lists) {
  std::vector<IndexPair> pairs;
  std::size_t offset = 0;
  for (const auto& [peer, values] : lists) {
    if (offset + values.size() > std::numeric_limits<ValueIndex>::max()) {
      throw InputError("a rank's halo messages have 2^32 values or more; use more ranks");
    }
    for (const ValueIndex value : values) {
      pairs.push_back({.from = value, .to = static_cast<ValueIndex>(offset++)});
    }
    offset = exec::round_up(offset, kSitesPerGroup);
  }
  return pairs;
}

std::vector<IndexPair> unpack_indices(const ValuesByPeer& lists) {
  std::vector<IndexPair> pairs = pack_indices(lists);
  for (IndexPair& pair : pairs) {
    std::swap(pair.from, pair.to);
  }
  return in_unpacking_order(std::move(pairs));
}

std::vector<Message> halo_messages(const ValuesByPeer& lists, SiteFormat format) {
  std::vector<Message> messages;
  std::size_t offset = 0;
  for (const auto& [peer, values] : lists) {
    messages.push_back(
        {peer, offset, exec::round_up(values.size(), kSitesPerGroup) * value_bytes(format)});
    offset += messages.back().bytes;
  }
  return messages;
}

/// The send or receive buffer of one stage, with the copies that pack or unpack it.
struct HaloBuffer {
  HaloBuffer(exec::Device& device, const ValuesByPeer& lists, const std::vector<IndexPair>& pairs,
             SiteFormat format)
      : messages(halo_messages(lists, format)),
        copies(device, pairs),
        bytes(device, messages.empty() ? 0 : messages.back().offset + messages.back().bytes) {}

  std::vector<Message> messages;
  CopyList copies;
  exec::Buffer<std::byte> bytes;
};

/// One stage of a sweep: the region to compute, and the exchange of that region's halo values.
struct PackedStage {
  PackedStage(const Context& context, const StagePlan& plan, SiteFormat format)
      : region(plan.region),
        outgoing(context.device(), plan.sent, pack_indices(plan.sent), format),
        incoming(context.device(), plan.received, unpack_indices(plan.received), format),
        channel(context.transport().connect({outgoing.bytes.data(), outgoing.messages},
                                            {incoming.bytes.data(), incoming.messages},
                                            Overlap::with_kernels)) {}

  exec::Region region;
  HaloBuffer outgoing;
  HaloBuffer incoming;
  std::unique_ptr<PersistentExchange> channel;
};

}  // namespace

struct Halo::State {
  bool has_halo;
  SiteFormat format;
  Pipeline pipeline;
  std::vector<std::vector<PackedStage>> parts;
};

Halo::Halo(const Context& context, const Decomposition& lattice, Reach reach, SiteFormat format) {
  const HaloPlan plan = plan_halo(lattice, reach, format.components);
  state_ = std::make_unique<State>(
      State{.has_halo = lattice.halo_sites(reach.depth) > 0,
            .format = format,
            .pipeline = Pipeline(context.device(), static_cast<int>(plan.front().size()))});
  for (const std::vector<StagePlan>& part : plan) {
    std::vector<PackedStage>& stages = state_->parts.emplace_back();
    for (const StagePlan& stage : part) {
      stages.emplace_back(context, stage, format);
    }
  }
}

Halo::~Halo() = default;

void Halo::sweep(void* field, const std::function<void(const exec::Region&, exec::Stream)>& write,
                 int part) {
  const std::vector<PackedStage>& stages = state_->parts.at(part);
  if (!state_->has_halo) {
    write(stages.front().region, exec::Stream::compute);
    return;
  }
  for (const PackedStage& stage : stages) {
    const SiteFormat format = state_->format;
    const HaloBuffer& out = stage.outgoing;
    const HaloBuffer& in = stage.incoming;
    state_->pipeline.run(
        {.compute =
             [&](exec::Stream stream) {
               if (exec::volume(stage.region.extent) > 0) {
                 write(stage.region, stream);
               }
             },
         .pack =
             [&](exec::Stream stream) { out.copies.copy(field, out.bytes.data(), format, stream); },
         .channel = out.messages.empty() && in.messages.empty() ? nullptr : stage.channel.get(),
         .unpack =
             [&in, field, format](exec::Stream stream) {
               in.copies.copy(in.bytes.data(), field, format, stream);
             }});
  }
}

void Halo::finish() { state_->pipeline.finish(); }

void Halo::exchange(void* field) {
  for (int part = 0; part < std::ssize(state_->parts); ++part) {
    sweep(field, [](const exec::Region& /*region*/, exec::Stream /*stream*/) {}, part);
  }
  finish();
}

MemoryNeed Halo::memory(const Decomposition& lattice, Reach reach, SiteFormat format) {
  // There are send and receive buffers, on the device and perhaps also in pinned memory.
  double bytes = 0;
  for (const HaloSide& side : halo_sides(lattice, reach, format.components)) {
    bytes += 2 * side.values * static_cast<double>(value_bytes(format) + sizeof(IndexPair));
  }
  return {.device = bytes, .host = bytes};
}

}  // namespace lockstep::comm
