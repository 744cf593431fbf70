/// Moves device memory between ranks, by NCCL or by MPI.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace lockstep::comm {

/// One message to or from rank `peer`, as a range of bytes in a `MessageList`'s buffer.
struct Message {
  int peer;
  std::size_t offset;
  std::size_t bytes;
};

/// The sends or the receives of an exchange, with at most one message for each peer.
struct MessageList {
  void* buffer = nullptr;  ///< Device memory.
  std::vector<Message> messages;
};

/// A fixed set of messages that can be exchanged repeatedly, like MPI's persistent requests, in the
/// transfer stream's order. Peers must start their exchanges in the same order.
class PersistentExchange {
 public:
  virtual ~PersistentExchange() = default;

  /// Begins to send the outgoing buffer, once the work queued in the transfer stream has filled it.
  virtual void start() = 0;
  /// Completes the exchange: later work in the transfer stream finds the incoming buffer filled.
  /// The call may block the host.
  virtual void finish() = 0;
};

/// Whether kernels run while an exchange is under way. If so, the exchange must leave them most of
/// the GPU.
enum class Overlap : std::uint8_t { none, with_kernels };

/// Point-to-point messages and integer all-reduces on device memory.
class Transport {
 public:
  virtual ~Transport() = default;

  /// "nccl" or "mpi".
  [[nodiscard]] virtual std::string name() const = 0;

  /// Sets up an exchange. Every rank makes the call, even a rank with no messages.
  virtual std::unique_ptr<PersistentExchange> connect(MessageList outgoing, MessageList incoming,
                                                      Overlap overlap = Overlap::none) = 0;

  /// The device memory that the transport may yet allocate for itself.
  [[nodiscard]] virtual std::uint64_t reserved_bytes() const { return 0; }

  /// Sums the integers that the compute stream leaves in `device` over the ranks, modulo 2^64, and
  /// waits until the sums are in `totals`, which must be pinned memory. `device` is overwritten.
  /// Every rank makes the call.
  virtual void sum(std::uint64_t* device, std::span<std::uint64_t> totals) = 0;

  /// Queues the all-reduce of `sum` in the compute stream, in place. Returns false, and does
  /// nothing, if this transport needs the host for a sum. A call with an empty span only asks that
  /// question.
  virtual bool queue_sum(std::span<std::uint64_t> /*device*/) { return false; }
};

}  // namespace lockstep::comm
