/// Orders the kernels, the exchanges and the unpacking of a sweep's stages, across streams.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "lockstep/comm/transport.hpp"
#include "lockstep/exec/device.hpp"

namespace lockstep::comm {

/// A stage reads only what it and the adjacent stages wrote in the previous sweep. So it waits for
/// the halo of the stage that is this many before it, and of none after that one.
inline int stage_lag(int stage, int stages) { return stage + 1 < stages ? stages - 1 : stages; }

/// What one stage does. Each function queues its work in the given stream, and may be null.
struct StageWork {
  using Queue = std::function<void(exec::Stream)>;

  Queue compute;
  Queue pack;
  PersistentExchange* channel = nullptr;  ///< Null if the stage has no messages.
  Queue unpack;                           ///< This is called only during the next stage.
};

class Pipeline {
 public:
  Pipeline(exec::Device& device, int stages);

  /// Runs the next stage. The first one follows all work in the compute stream, and if there is a
  /// `handshake`, then also all that the peers of that exchange have queued.
  void run(StageWork work, PersistentExchange* handshake = nullptr);

  /// Makes the compute stream wait for all stages and their halos.
  void finish();

 private:
  void begin(PersistentExchange* handshake);
  void receive();
  exec::Event& filled(int stages_ago);

  std::unique_ptr<exec::Event> written_;
  std::unique_ptr<exec::Event> arrived_;
  /// A ring of events, each of which means that a stage and all before it are computed, and that
  /// their halo values are in place.
  std::vector<std::unique_ptr<exec::Event>> filled_;
  int latest_;  ///< The stage that was run last.
  bool is_running_ = false;
  exec::Stream stream_ = exec::Stream::compute;
  StageWork in_flight_;
};

}  // namespace lockstep::comm
