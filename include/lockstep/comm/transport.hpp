/// Moves device memory between ranks, by NCCL or by MPI.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace lockstep::comm {

/// Bytes to or from one rank, at an offset in a buffer.
struct Message {
  int peer;
  std::size_t offset;
  std::size_t bytes;
};

/// One side of an exchange: at most one message for each peer.
struct MessageList {
  void* buffer = nullptr;  ///< Device memory.
  std::vector<Message> messages;
};

/// Fixed messages that can be exchanged again and again, in the transfer stream's order. Peers
/// must start their exchanges in the same order.
class PersistentExchange {
 public:
  virtual ~PersistentExchange() = default;

  /// Begins to send what the transfer stream leaves in the outgoing buffer.
  virtual void start() = 0;
  /// After this, the transfer stream finds the incoming buffer filled. It may block the host.
  virtual void finish() = 0;
};

class Transport {
 public:
  virtual ~Transport() = default;

  /// "nccl" or "mpi".
  [[nodiscard]] virtual std::string name() const = 0;

  /// Every rank calls this, even with no messages.
  virtual std::unique_ptr<PersistentExchange> connect(MessageList outgoing,
                                                      MessageList incoming) = 0;

  /// Sums, over the ranks and modulo 2^64, the words that the compute stream leaves in `device`,
  /// and waits until they are in `totals`, which is pinned. `device` is overwritten.
  virtual void sum(std::uint64_t* device, std::span<std::uint64_t> totals) = 0;

  /// Queues the same sum, in place, in the compute stream. False, with nothing done, if this
  /// transport needs the host for it; so a call with no words asks just that.
  virtual bool queue_sum(std::span<std::uint64_t> /*device*/) { return false; }
};

}  // namespace lockstep::comm
