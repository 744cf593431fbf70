/// The MPI transport, which stages GPU messages through pinned host memory.

#include <algorithm>

#include "comm/mpi.hpp"
#include "comm/transport/transports.hpp"
#include "lockstep/exec/buffer.hpp"

namespace lockstep::comm {
namespace {

using exec::Stream;

/// MPI counts are ints, so longer messages go in pieces, which arrive in order.
constexpr std::size_t kPieceBytes = std::size_t{1} << 30;

std::size_t buffer_bytes(const MessageList& list) {
  std::size_t end = 0;
  for (const Message& message : list.messages) {
    end = std::max(end, message.offset + message.bytes);
  }
  return end;
}

/// An exchange between host buffers.
class HostExchange final : public PersistentExchange {
 public:
  HostExchange(Communicator ranks, MessageList outgoing, MessageList incoming)
      : ranks_(std::move(ranks)), outgoing_(std::move(outgoing)), incoming_(std::move(incoming)) {}

  void start() override {
    post(incoming_, MPI_Irecv);
    post(outgoing_, MPI_Isend);
  }

  void finish() override {
    check_messages(
        MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE),
        "exchange messages");
    requests_.clear();
  }

 private:
  template <class Call>
  void post(const MessageList& list, Call call) {
    for (const Message& message : list.messages) {
      std::byte* data = static_cast<std::byte*>(list.buffer) + message.offset;
      for (std::size_t done = 0; done < message.bytes; done += kPieceBytes) {
        const auto bytes = static_cast<int>(std::min(kPieceBytes, message.bytes - done));
        check_messages(call(data + done, bytes, MPI_BYTE, message.peer, 0, native(ranks_),
                            &requests_.emplace_back()),
                       "post a message");
      }
    }
  }

  Communicator ranks_;
  MessageList outgoing_;
  MessageList incoming_;
  std::vector<MPI_Request> requests_;
};

/// An exchange between GPU buffers, staged through pinned host buffers. `start` only queues the
/// copy to the host, so the caller can launch more work before `finish` blocks the host.
class StagedExchange final : public PersistentExchange {
 public:
  StagedExchange(const Communicator& ranks, exec::Device& device, const MessageList& outgoing,
                 const MessageList& incoming)
      : device_(&device),
        source_(outgoing.buffer),
        destination_(incoming.buffer),
        sent_(device, buffer_bytes(outgoing), exec::Memory::pinned),
        received_(device, buffer_bytes(incoming), exec::Memory::pinned),
        copied_out_(device.make_event()),
        host_(ranks, {sent_.data(), outgoing.messages}, {received_.data(), incoming.messages}) {}

  void start() override {
    device_->copy(sent_.data(), source_, sent_.size(), Stream::transfer);
    copied_out_->record(Stream::transfer);
  }

  void finish() override {
    copied_out_->wait();  // By then the previous copy to the GPU has also read `received_`.
    host_.start();
    host_.finish();
    device_->copy(destination_, received_.data(), received_.size(), Stream::transfer);
  }

 private:
  exec::Device* device_;
  const void* source_;
  void* destination_;
  exec::Buffer<std::byte> sent_;
  exec::Buffer<std::byte> received_;
  std::unique_ptr<exec::Event> copied_out_;
  HostExchange host_;
};

class MpiTransport final : public Transport {
 public:
  MpiTransport(Communicator ranks, exec::Device& device)
      : ranks_(std::move(ranks)), device_(&device) {}

  [[nodiscard]] std::string name() const override { return "mpi"; }

  std::unique_ptr<PersistentExchange> connect(MessageList outgoing, MessageList incoming,
                                              Overlap /*overlap*/) override {
    if (device_->backend() == exec::Backend::cpu) {
      return std::make_unique<HostExchange>(ranks_, std::move(outgoing), std::move(incoming));
    }
    return std::make_unique<StagedExchange>(ranks_, *device_, outgoing, incoming);
  }

  void sum(std::uint64_t* device, std::span<std::uint64_t> totals) override {
    device_->copy(totals.data(), device, totals.size_bytes(), Stream::compute);
    device_->synchronize(Stream::compute);
    ranks_.sum(totals);
  }

 private:
  Communicator ranks_;
  exec::Device* device_;
};

}  // namespace

std::unique_ptr<Transport> make_mpi_transport(const Communicator& ranks, exec::Device& device) {
  return std::make_unique<MpiTransport>(ranks, device);
}

}  // namespace lockstep::comm
