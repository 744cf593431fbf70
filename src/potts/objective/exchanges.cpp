/// Connects a plan's exchanges, and orders them with the compute stream.
#include "potts/objective/exchanges.hpp"

#include <utility>

#include "lockstep/exec/trace.hpp"

namespace lockstep::potts {
namespace {

MessageBuffers allocate_messages(exec::Device& device, const Plan& plan) {
  const std::size_t block = plan.blocking.partition.block_size();
  const Plan::Words words = plan.words();
  return {{device, plan.boundary_blocks * block},
          {device, plan.halo_blocks * block},
          {device, words.maxima},
          {device, words.received_maxima},
          {device, words.exported},
          {device, words.imported}};
}

/// Returns the buffers that an exchange leaves and reaches.
std::pair<void*, void*> ends_of(Exchange::Kind kind, const MessageBuffers& buffers) {
  switch (kind) {
    case Exchange::Kind::maxima:
      return {buffers.maxima.data(), buffers.received_maxima.data()};
    case Exchange::Kind::couplings:
      return {buffers.boundary.data(), buffers.halo.data()};
    case Exchange::Kind::gradient:
      return {buffers.halo.data(), buffers.boundary.data()};
    default:
      return {buffers.exported.data(), buffers.imported.data()};
  }
}

/// A staged exchange copies its buffer from the start, so the list must begin at its first message.
comm::MessageList trimmed(void* buffer, std::vector<comm::Message> messages) {
  const std::size_t first = covered_bytes(messages).begin;
  for (comm::Message& message : messages) {
    message.offset -= first;
  }
  return {static_cast<std::byte*>(buffer) + first, std::move(messages)};
}

}  // namespace

Exchanges::Exchanges(const comm::Context& context, const Plan& plan)
    : Exchanges(context, plan, SlotTables(plan.blocking)) {}

Exchanges::Exchanges(const comm::Context& context, const Plan& plan, const SlotTables& slots)
    : partition_(plan.blocking.partition),
      boundary_pairs_(context.device(), slots.boundary),
      halo_slots_(context.device(), slots.halo),
      buffers_(allocate_messages(context.device(), plan)),
      marked_(context.device().make_event()) {
  const comm::Overlap overlap =
      plan.blocking.overlaps() ? comm::Overlap::with_kernels : comm::Overlap::none;
  for (const Exchange& exchange : plan.exchanges) {
    const auto [from, to] = ends_of(exchange.kind, buffers_);
    channels_.push_back({exchange.kind,
                         context.transport().connect(trimmed(from, exchange.sent),
                                                     trimmed(to, exchange.received), overlap),
                         context.device().make_event()});
  }
}

void Exchanges::mark() { marked_->record(exec::Stream::compute); }

void Exchanges::post(int index) {
  finish_posted();
  marked_->hold(exec::Stream::transfer);
  posted_ = &channels_[index];
  posted_->exchange->start();
}

void Exchanges::await(int index) {
  if (posted_ == &channels_[index]) {
    finish_posted();
  }
  channels_[index].done->hold(exec::Stream::compute);
}

/// Finishing may block the host, so it is put off until the kernels beside the exchange are queued.
void Exchanges::finish_posted() {
  if (const Channel* channel = std::exchange(posted_, nullptr)) {
    const exec::TraceRange range("potts.transpose");
    channel->exchange->finish();
    channel->done->record(exec::Stream::transfer);
  }
}

void Exchanges::run_all(Exchange::Kind kind) {
  mark();
  for (int index = 0; index < std::ssize(channels_); ++index) {
    if (channels_[index].kind == kind) {
      post(index);
      await(index);
    }
  }
}

}  // namespace lockstep::potts
