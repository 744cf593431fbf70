/// Runs each stage's exchange and unpacking while the following stages are computed.

#include "comm/halo/pipeline.hpp"

#include <utility>

#include "lockstep/exec/trace.hpp"

namespace lockstep::comm {

using exec::Stream;

Pipeline::Pipeline(exec::Device& device, int stages)
    : written_(device.make_event()), arrived_(device.make_event()), latest_(stages - 1) {
  for (int stage = 0; stage < stages; ++stage) {
    filled_.push_back(device.make_event());
  }
}

exec::Event& Pipeline::filled(int stages_ago) {
  return *filled_[(latest_ + filled_.size() - stages_ago) % filled_.size()];
}

void Pipeline::begin(PersistentExchange* handshake) {
  written_->record(Stream::compute);
  written_->hold(Stream::transfer);
  if (handshake != nullptr) {
    handshake->start();
    handshake->finish();
  }
  for (const auto& event : filled_) {
    event->record(handshake != nullptr ? Stream::transfer : Stream::compute);
  }
  in_flight_ = {};
}

/// Completes the exchange of the latest stage, and unpacks its values.
void Pipeline::receive() {
  const StageWork work = std::exchange(in_flight_, {});
  const exec::TraceRange range("halo.land");
  if (work.channel != nullptr) {
    work.channel->finish();
  }
  // With several stages, the next exchange need not wait for this one's unpacking.
  const Stream stream = filled_.size() > 1 ? Stream::unpack : Stream::transfer;
  if (stream != Stream::transfer) {
    arrived_->record(Stream::transfer);
    arrived_->hold(stream);
  }
  if (work.unpack) {
    work.unpack(stream);
  }
  filled(0).record(stream);
}

void Pipeline::run(StageWork work, PersistentExchange* handshake) {
  const auto stages = static_cast<int>(filled_.size());
  const bool follows_stage = std::exchange(is_running_, true);
  if (!follows_stage) {
    begin(handshake);
  } else if (stages == 1) {
    receive();
  }
  if (stages > 1) {
    // No stage depends on the stage just before it. Alternating between two streams lets a stage
    // fill the GPU while the previous one drains.
    stream_ = stream_ == Stream::compute ? Stream::auxiliary : Stream::compute;
  }
  const int stage = latest_ + 1 < stages ? latest_ + 1 : 0;
  filled(stage_lag(stage, stages) - 1).hold(stream_);
  if (work.compute) {
    std::exchange(work.compute, {})(stream_);
  }
  written_->record(stream_);
  // Over MPI the host blocks here, so the previous exchange completes only after this launch.
  if (follows_stage && stages > 1) {
    receive();
  }
  latest_ = stage;

  const exec::TraceRange range("halo.send");
  written_->hold(Stream::transfer);
  if (work.pack) {
    std::exchange(work.pack, {})(Stream::transfer);
  }
  if (work.channel != nullptr) {
    work.channel->start();
  }
  in_flight_ = std::move(work);
}

void Pipeline::finish() {
  if (std::exchange(is_running_, false)) {
    receive();
    filled(0).hold(Stream::compute);
  }
}

}  // namespace lockstep::comm
