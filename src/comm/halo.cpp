#include "lockstep/comm/halo.hpp"

#include <algorithm>
#include <utility>

#include "comm/halo_plan.hpp"
#include "comm/pack.hpp"
#include "lockstep/exec/trace.hpp"

namespace lockstep::comm {
namespace {

using exec::Stream;

template <int Bytes>
void pack_words(const Packing& packing, std::int64_t begin, std::int64_t end) {
  const int words = packing.format.words;
  for (std::int64_t i = begin; i < end; ++i) {
    auto* field = first_word(static_cast<Word<Bytes>*>(packing.field), packing.sites[i], words);
    auto* buffer = static_cast<Word<Bytes>*>(packing.buffer) + i * words;
    for (std::ptrdiff_t w = 0; w < words; ++w) {
      if (packing.into_field) {
        field[w * kSitesPerGroup] = buffer[w];
      } else {
        buffer[w] = field[w * kSitesPerGroup];
      }
    }
  }
}

void pack(exec::Device& device, const Packing& packing) {
  if (packing.count == 0) {
    return;
  }
#if LOCKSTEP_WITH_CUDA
  if (device.backend() == exec::Backend::cuda) {
    pack_cuda(device, packing);
    return;
  }
#endif
  exec::parallel_for(device, packing.count, [&](std::int64_t begin, std::int64_t end) {
    if (packing.format.word_bytes == 16) {
      pack_words<16>(packing, begin, end);
    } else if (packing.format.word_bytes == 8) {
      pack_words<8>(packing, begin, end);
    } else {
      pack_words<4>(packing, begin, end);
    }
  });
}

std::vector<Site> joined(const SitesByPeer& lists) {
  std::vector<Site> all;
  for (const auto& [peer, sites] : lists) {
    all.insert(all.end(), sites.begin(), sites.end());
  }
  return all;
}

/// The sites that go one way in one stage, and the buffer that they pass through.
class Cargo {
 public:
  Cargo(exec::Device& device, const SitesByPeer& lists, SiteFormat format)
      : device_(&device),
        format_(format),
        sites_(device, joined(lists)),
        buffer_(device, sites_.size() * site_bytes()) {
    std::size_t offset = 0;
    for (const auto& [peer, sites] : lists) {
      messages_.push_back({.peer = peer, .offset = offset, .bytes = sites.size() * site_bytes()});
      offset += messages_.back().bytes;
    }
  }

  [[nodiscard]] bool empty() const { return messages_.empty(); }
  [[nodiscard]] Parcel parcel() const { return {buffer_.data(), messages_}; }

  void load(void* field) { move(field, false); }
  void unload(void* field) { move(field, true); }

 private:
  [[nodiscard]] std::size_t site_bytes() const {
    return static_cast<std::size_t>(format_.word_bytes) * format_.words;
  }

  void move(void* field, bool into_field) {
    pack(*device_, {.field = field,
                    .buffer = buffer_.data(),
                    .sites = sites_.data(),
                    .count = static_cast<std::int64_t>(sites_.size()),
                    .format = format_,
                    .into_field = into_field});
  }

  exec::Device* device_;
  SiteFormat format_;
  exec::Buffer<Site> sites_;
  exec::Buffer<std::byte> buffer_;
  std::vector<Message> messages_;
};

struct Stage {
  Stage(const Context& context, const StagePlan& plan, SiteFormat format)
      : region(plan.region),
        outgoing(context.device(), plan.sent, format),
        incoming(context.device(), plan.received, format),
        route(context.transport().connect(outgoing.parcel(), incoming.parcel())) {}

  exec::Region region;
  Cargo outgoing;
  Cargo incoming;
  std::unique_ptr<Route> route;
};

}  // namespace

struct Halo::State {
  std::vector<Stage> stages;
  std::unique_ptr<exec::Event> written;
  std::unique_ptr<exec::Event> filled;
  Stage* travelling = nullptr;  ///< At most one stage is under way, into `destination`.
  void* destination = nullptr;
};

Halo::Halo(const Context& context, const Decomposition& lattice, Reach reach, SiteFormat format)
    : state_(std::make_unique<State>()) {
  for (const StagePlan& plan : plan_halo(lattice, reach)) {
    state_->stages.emplace_back(context, plan, format);
  }
  state_->written = context.device().make_event();
  state_->filled = context.device().make_event();
}

Halo::~Halo() = default;

void Halo::sweep(void* field, const std::function<void(const exec::Region&)>& write) {
  for (Stage& stage : state_->stages) {
    if (exec::volume(stage.region.extent) > 0) {
      write(stage.region);
    }
    if (stage.outgoing.empty() && stage.incoming.empty()) {
      finish();
      continue;
    }
    state_->written->record(Stream::compute);
    finish();  // The stage before has had this one's kernel to hide behind.
    const exec::TraceRange range("halo.start");
    state_->written->hold(Stream::transfer);
    stage.outgoing.load(field);
    stage.route->start();
    state_->travelling = &stage;
    state_->destination = field;
  }
}

void Halo::finish() {
  if (Stage* stage = std::exchange(state_->travelling, nullptr)) {
    const exec::TraceRange range("halo.finish");
    stage->route->finish();
    stage->incoming.unload(state_->destination);
    state_->filled->record(Stream::transfer);
    state_->filled->hold(Stream::compute);
  }
}

void Halo::exchange(void* field) {
  sweep(field, [](const exec::Region& /*region*/) {});
  finish();
}

MemoryNeed Halo::memory(const Decomposition& lattice, Reach reach, std::size_t site_bytes) {
  // Both directions, on the device and perhaps pinned.
  const double bytes =
      2 * lattice.halo_sites(reach.depth) * static_cast<double>(site_bytes + sizeof(Site));
  return {.device = bytes, .host = bytes};
}

}  // namespace lockstep::comm
