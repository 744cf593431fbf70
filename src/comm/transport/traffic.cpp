/// Measures communication, by wrapping a transport so that every operation is synchronous and
/// counted.

#include <utility>

#include "comm/transport/meter.hpp"

namespace lockstep::comm {
namespace {

void drain_streams(exec::Device& device) {
  for (int stream = 0; stream < exec::kStreams; ++stream) {
    device.synchronize(static_cast<exec::Stream>(stream));
  }
}

bool is_measuring(const Communicator& ranks) { return Meter::of(ranks).device != nullptr; }

class MeteredExchange final : public PersistentExchange {
 public:
  MeteredExchange(Communicator ranks, Operation messages, std::unique_ptr<PersistentExchange> inner)
      : ranks_(std::move(ranks)), messages_(std::move(messages)), inner_(std::move(inner)) {}

  void start() override {
    is_finished_ = is_measuring(ranks_);
    const Metered metered(ranks_, messages_);
    inner_->start();
    if (is_finished_) {
      inner_->finish();
      metered.drain();
    }
  }

  void finish() override {
    if (!is_finished_) {
      inner_->finish();
    }
  }

 private:
  Communicator ranks_;
  Operation messages_;
  std::unique_ptr<PersistentExchange> inner_;
  bool is_finished_ = false;
};

class MeteredTransport final : public Transport {
 public:
  MeteredTransport(Communicator ranks, std::unique_ptr<Transport> inner)
      : ranks_(std::move(ranks)), inner_(std::move(inner)) {}

  [[nodiscard]] std::string name() const override { return inner_->name(); }

  [[nodiscard]] std::uint64_t reserved_bytes() const override { return inner_->reserved_bytes(); }

  std::unique_ptr<PersistentExchange> connect(MessageList outgoing, MessageList incoming,
                                              Overlap overlap) override {
    Schedule own{.rank = ranks_.rank()};
    own.add_exchange("", outgoing.messages, incoming.messages, {});
    return std::make_unique<MeteredExchange>(
        ranks_, own.operations.front(),
        inner_->connect(std::move(outgoing), std::move(incoming), overlap));
  }

  void sum(std::uint64_t* device, std::span<std::uint64_t> totals) override {
    const Metered metered(ranks_, totals.size_bytes());
    inner_->sum(device, totals);
  }

  bool queue_sum(std::span<std::uint64_t> device) override {
    if (!is_measuring(ranks_)) {
      return inner_->queue_sum(device);
    }
    // A measured sum waits for the device, so it can't be captured in a CUDA graph.
    if (device.empty() || !inner_->queue_sum({})) {
      return false;
    }
    const Metered metered(ranks_, device.size_bytes());
    inner_->queue_sum(device);
    metered.drain();
    return true;
  }

 private:
  Communicator ranks_;
  std::unique_ptr<Transport> inner_;
};

}  // namespace

Metered::Metered(const Communicator& ranks, const Operation& operation)
    : meter_(&Meter::of(ranks)) {
  if (meter_->device == nullptr) {
    return;
  }
  if (ranks.size() > 1) {
    drain_streams(*meter_->device);
  }
  device_ = std::exchange(meter_->device, nullptr);
  meter_->log.add(operation);
  start_ = exec::WallClock::now();
}

Metered::~Metered() {
  if (device_ != nullptr) {
    meter_->communication_seconds += exec::seconds_since(start_);
    meter_->device = device_;
  }
}

void Metered::drain() const {
  if (device_ != nullptr) {
    drain_streams(*device_);
  }
}

std::unique_ptr<Transport> with_meter(const Communicator& ranks, std::unique_ptr<Transport> inner) {
  return std::make_unique<MeteredTransport>(ranks, std::move(inner));
}

Traffic measure_traffic(const Context& context, const std::function<void()>& work) {
  const Communicator& ranks = context.ranks();
  Meter& meter = Meter::of(ranks);
  drain_streams(context.device());
  ranks.barrier();
  meter = {.device = &context.device(), .log = {.rank = ranks.rank()}};
  const exec::WallClock::time_point start = exec::WallClock::now();
  try {
    work();
  } catch (...) {
    meter = {};
    throw;
  }
  const Meter measured = std::exchange(meter, {});
  drain_streams(context.device());
  const double seconds = exec::seconds_since(start);
  if (ranks.size() == 1) {
    return {.compute_seconds = seconds, .own = measured.log};
  }
  const double compute = ranks.max(seconds - measured.communication_seconds);
  Traffic own;
  for (const Operation& operation : measured.log.operations) {
    own.messages += operation.sent.size();
    for (const Transfer& transfer : operation.sent) {
      own.bytes += transfer.bytes;
    }
    own.collectives += operation.kind == Operation::Kind::collective ? 1 : 0;
    own.collective_bytes += operation.collective_bytes;
  }
  return {ranks.max_whole(own.messages),
          ranks.max_whole(own.bytes),
          ranks.max_whole(own.collectives),
          ranks.max_whole(own.collective_bytes),
          compute,
          ranks.max(seconds) - compute,
          measured.log};
}

}  // namespace lockstep::comm
