/// Runs the stages of a halo exchange: packs, sends and unpacks each stage's values while the next
/// stage is computed.

#include "lockstep/comm/halo.hpp"

#include <algorithm>
#include <iterator>
#include <limits>
#include <utility>

#include "comm/halo/halo_plan.hpp"
#include "exec/share.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/trace.hpp"

namespace lockstep::comm {
namespace {

using exec::Stream;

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

/// Returns the copies from a receive buffer to a field, sorted by their offset in the field. A
/// row's two x halos arrive in different messages, and this order lets neighbouring threads write
/// both as whole memory sectors. Complete groups of sites come first, so that warps stay aligned
/// with them.
std::vector<IndexPair> unpack_indices(const ValuesByPeer& lists) {
  std::vector<IndexPair> pairs = pack_indices(lists);
  for (IndexPair& pair : pairs) {
    std::swap(pair.from, pair.to);
  }
  std::ranges::sort(pairs, {}, &IndexPair::to);
  std::vector<IndexPair> whole;
  std::vector<IndexPair> partial;
  for (auto first = pairs.begin(); first != pairs.end();) {
    const auto end = std::find_if(first, pairs.end(), [&](IndexPair pair) {
      return pair.to / kSitesPerGroup != first->to / kSitesPerGroup;
    });
    std::copy(first, end, std::back_inserter(end - first == kSitesPerGroup ? whole : partial));
    first = end;
  }
  whole.insert(whole.end(), partial.begin(), partial.end());
  return whole;
}

std::vector<Message> messages_of(const ValuesByPeer& lists, SiteFormat format) {
  const auto value_bytes = static_cast<std::size_t>(format.word_bytes) * format.words;
  std::vector<Message> messages;
  std::size_t offset = 0;
  for (const auto& [peer, values] : lists) {
    messages.push_back({peer, offset, exec::round_up(values.size(), kSitesPerGroup) * value_bytes});
    offset += messages.back().bytes;
  }
  return messages;
}

/// The send or receive buffer of one stage, with the indices that pack or unpack it.
class HaloBuffer {
 public:
  HaloBuffer(exec::Device& device, const ValuesByPeer& lists, const std::vector<IndexPair>& pairs,
             SiteFormat format)
      : device_(&device),
        format_(format),
        messages_(messages_of(lists, format)),
        pairs_(device, pairs),
        buffer_(device, empty() ? 0 : messages_.back().offset + messages_.back().bytes) {}

  [[nodiscard]] bool empty() const { return messages_.empty(); }
  [[nodiscard]] MessageList message_list() const { return {buffer_.data(), messages_}; }

  void pack_from(const void* field) { copy(field, buffer_.data()); }
  void unpack_to(void* field) { copy(buffer_.data(), field); }

 private:
  void copy(const void* from, void* to) {
    if (!empty()) {
      const Packing packing{.from = from,
                            .to = to,
                            .pairs = pairs_.data(),
                            .count = static_cast<std::int64_t>(pairs_.size()),
                            .format = format_};
      exec::with_launcher(*device_, [&](auto launcher) { pack(launcher, packing); });
    }
  }

  exec::Device* device_;
  SiteFormat format_;
  std::vector<Message> messages_;
  exec::Buffer<IndexPair> pairs_;
  exec::Buffer<std::byte> buffer_;
};

/// One stage of a sweep: the region to compute, and the exchange of that region's halo values.
struct Stage {
  Stage(const Context& context, const StagePlan& plan, SiteFormat format)
      : region(plan.region),
        outgoing(context.device(), plan.sent, pack_indices(plan.sent), format),
        incoming(context.device(), plan.received, unpack_indices(plan.received), format),
        channel(context.transport().connect(outgoing.message_list(), incoming.message_list(),
                                            Overlap::with_kernels)) {}

  [[nodiscard]] bool has_sites() const { return exec::volume(region.extent) > 0; }
  [[nodiscard]] bool has_messages() const { return !outgoing.empty() || !incoming.empty(); }

  exec::Region region;
  HaloBuffer outgoing;
  HaloBuffer incoming;
  std::unique_ptr<PersistentExchange> channel;
};

}  // namespace

/// The event `written` marks the end of a stage's kernel, and the transfer stream waits for that
/// event in every stage. So the event `filled` means that all stages before the stage in flight are
/// computed, and that their halo values are unpacked.
struct Halo::State {
  /// Completes the exchange of the stage in flight, and unpacks its values.
  void receive() {
    if (Stage* stage = std::exchange(in_flight, nullptr)) {
      if (stage->has_messages()) {
        const exec::TraceRange range("halo.land");
        stage->channel->finish();
        stage->incoming.unpack_to(destination);
      }
      filled->record(Stream::transfer);
    }
  }

  void send(Stage& stage, void* field) {
    written->hold(Stream::transfer);
    if (stage.has_messages()) {
      const exec::TraceRange range("halo.send");
      stage.outgoing.pack_from(field);
      stage.channel->start();
    }
    in_flight = &stage;
    destination = field;
  }

  bool has_halo = false;
  std::vector<std::vector<Stage>> parts;
  std::unique_ptr<exec::Event> written;
  std::unique_ptr<exec::Event> filled;
  bool sweeping = false;
  Stream stream = Stream::compute;
  Stage* in_flight = nullptr;
  void* destination = nullptr;
};

Halo::Halo(const Context& context, const Decomposition& lattice, Reach reach, SiteFormat format)
    : state_(std::make_unique<State>()) {
  state_->has_halo = lattice.halo_sites(reach.depth) > 0;
  for (int part = 0; part < reach.parts; ++part) {
    std::vector<Stage>& stages = state_->parts.emplace_back();
    for (const StagePlan& plan : plan_halo(lattice, reach, format.components, part)) {
      stages.emplace_back(context, plan, format);
    }
  }
  state_->written = context.device().make_event();
  state_->filled = context.device().make_event();
}

Halo::~Halo() = default;

void Halo::sweep(void* field, const std::function<void(const exec::Region&, Stream)>& write,
                 int part) {
  State& state = *state_;
  std::vector<Stage>& stages = state.parts.at(part);
  if (!state.has_halo) {
    write(stages.front().region, Stream::compute);
    return;
  }
  if (!std::exchange(state.sweeping, true)) {
    state.filled->record(Stream::compute);  // The sweep must follow all work queued so far.
  }
  for (Stage& stage : stages) {
    if (!stage.has_sites() && !stage.has_messages()) {
      state.receive();
      continue;
    }
    // No stage depends on the stage just before it. Alternating between two streams lets a stage
    // fill the GPU while the previous one drains.
    state.stream = state.stream == Stream::compute ? Stream::auxiliary : Stream::compute;
    state.filled->hold(state.stream);
    if (stage.has_sites()) {
      write(stage.region, state.stream);
    }
    state.written->record(state.stream);
    // The previous exchange completes only now, so that it overlaps this stage's kernel.
    state.receive();
    state.send(stage, field);
  }
}

void Halo::finish() {
  if (std::exchange(state_->sweeping, false)) {
    state_->receive();
    state_->filled->hold(Stream::compute);
  }
}

void Halo::exchange(void* field) {
  for (int part = 0; part < std::ssize(state_->parts); ++part) {
    sweep(field, [](const exec::Region& /*region*/, Stream /*stream*/) {}, part);
  }
  finish();
}

MemoryNeed Halo::memory(const Decomposition& lattice, Reach reach, SiteFormat format) {
  const double value_bytes = format.word_bytes * format.words + static_cast<int>(sizeof(IndexPair));
  // There are send and receive buffers, on the device and perhaps also in pinned memory.
  const double bytes = 2 * lattice.halo_sites(reach.depth) * format.components * value_bytes;
  return {.device = bytes, .host = bytes};
}

}  // namespace lockstep::comm
