/// The NCCL transport. NCCL is loaded by `dlopen` when first needed, so that one binary also runs
/// where NCCL is absent.
#include "comm/transport/transports.hpp"
#include "lockstep/error.hpp"

#if LOCKSTEP_WITH_NCCL

#include <dlfcn.h>
#include <fmt/format.h>
#include <nccl.h>

#include <cstring>
#include <exception>

namespace lockstep::comm {
namespace {

using exec::Stream;

/// By default, NCCL takes 64 multiprocessors from the kernel that its messages overlap. The
/// environment variable NCCL_MAX_CTAS overrides this limit.
constexpr int kMaxBlocks = 16;

/// The library stays loaded for the life of the process.
void* load_library() {
  void* library = dlopen("libnccl.so.2", RTLD_NOW);
  return library != nullptr ? library : dlopen(LOCKSTEP_NCCL_LIBRARY, RTLD_NOW);
}

struct Nccl {
  void* library = load_library();

  decltype(&ncclGetErrorString) error_string = find<decltype(error_string)>("ncclGetErrorString");
  decltype(&ncclGetUniqueId) unique_id = find<decltype(unique_id)>("ncclGetUniqueId");
  decltype(&ncclCommInitRankConfig) init = find<decltype(init)>("ncclCommInitRankConfig");
  decltype(&ncclCommDestroy) destroy = find<decltype(destroy)>("ncclCommDestroy");
  decltype(&ncclCommAbort) abort = find<decltype(abort)>("ncclCommAbort");
  decltype(&ncclGroupStart) group_start = find<decltype(group_start)>("ncclGroupStart");
  decltype(&ncclGroupEnd) group_end = find<decltype(group_end)>("ncclGroupEnd");
  decltype(&ncclSend) send = find<decltype(send)>("ncclSend");
  decltype(&ncclRecv) receive = find<decltype(receive)>("ncclRecv");
  decltype(&ncclAllReduce) all_reduce = find<decltype(all_reduce)>("ncclAllReduce");

  template <class Function>
  Function find(const char* symbol) const {
    void* address = library != nullptr ? dlsym(library, symbol) : nullptr;
    if (address == nullptr) {
      throw Error(fmt::format(
          "libnccl.so.2, version 2.17 or later, is not on the library path ({} was not found)",
          symbol));
    }
    return reinterpret_cast<Function>(address);
  }

  void check(ncclResult_t status, std::string_view action) const {
    if (status != ncclSuccess) {
      throw Error(fmt::format(
          "NCCL could not {}: {} (NCCL_DEBUG=WARN says more; --transport mpi avoids NCCL)", action,
          error_string(status)));
    }
  }
};

/// Every rank issues its NCCL calls in one order, which NCCL keeps across streams. Queued sums stay
/// in the compute stream, since changing streams would take longer than the sum itself.
class NcclTransport final : public Transport {
 public:
  NcclTransport(Communicator ranks, exec::Device& device)
      : ranks_(std::move(ranks)), device_(&device), computed_(device.make_event()) {}
  NcclTransport(const NcclTransport&) = delete;
  NcclTransport& operator=(const NcclTransport&) = delete;
  ~NcclTransport() override {
    if (comm_ != nullptr) {
      // `ncclCommDestroy` waits for the peers, which may not know of this rank's failure.
      (std::uncaught_exceptions() > 0 ? nccl_.abort : nccl_.destroy)(comm_);
    }
  }

  [[nodiscard]] std::string name() const override { return "nccl"; }

  std::unique_ptr<PersistentExchange> connect(MessageList outgoing, MessageList incoming) override {
    if (ranks_.size() > 1 || !outgoing.messages.empty()) {
      ensure_communicator();
    }
    return std::make_unique<NcclExchange>(*this, std::move(outgoing), std::move(incoming));
  }

  void sum(std::uint64_t* device, std::span<std::uint64_t> totals) override {
    Stream stream = Stream::compute;
    if (ranks_.size() > 1) {
      ensure_communicator();
      computed_->record(Stream::compute);
      stream = Stream::transfer;
      computed_->hold(stream);
      all_reduce({device, totals.size()}, stream);
    }
    device_->copy(totals.data(), device, totals.size_bytes(), stream);
    device_->synchronize(stream);
  }

  bool queue_sum(std::span<std::uint64_t> device) override {
    if (ranks_.size() > 1) {
      ensure_communicator();
      all_reduce(device, Stream::compute);
    }
    return true;
  }

 private:
  class NcclExchange final : public PersistentExchange {
   public:
    NcclExchange(const NcclTransport& transport, MessageList outgoing, MessageList incoming)
        : transport_(&transport), outgoing_(std::move(outgoing)), incoming_(std::move(incoming)) {}

    void start() override {
      const Nccl& nccl = transport_->nccl_;
      nccl.check(nccl.group_start(), "begin an exchange");
      post(outgoing_, nccl.send);
      post(incoming_, nccl.receive);
      nccl.check(nccl.group_end(), "exchange messages");
    }

    void finish() override {}  // The stream's order is enough.

   private:
    template <class Call>
    void post(const MessageList& list, Call call) const {
      for (const Message& message : list.messages) {
        transport_->nccl_.check(
            call(static_cast<std::byte*>(list.buffer) + message.offset, message.bytes, ncclUint8,
                 message.peer, transport_->comm_, transport_->queue()),
            "post a message");
      }
    }

    const NcclTransport* transport_;
    MessageList outgoing_;
    MessageList incoming_;
  };

  /// Creates the NCCL communicator on first use. Creation takes a second, which a single rank
  /// seldom needs to spend.
  void ensure_communicator() {
    if (comm_ != nullptr) {
      return;
    }
    ncclUniqueId id{};
    const std::string bytes = ranks_.ask_root([&] {
      nccl_.check(nccl_.unique_id(&id), "start");
      return std::string(std::begin(id.internal), std::end(id.internal));
    });
    std::memcpy(&id, bytes.data(), sizeof id);
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.maxCTAs = kMaxBlocks;
    nccl_.check(nccl_.init(&comm_, ranks_.size(), id, ranks_.rank(), &config), "connect the ranks");
  }

  void all_reduce(std::span<std::uint64_t> words, Stream stream) {
    nccl_.check(nccl_.all_reduce(words.data(), words.data(), words.size(), ncclUint64, ncclSum,
                                 comm_, queue(stream)),
                "sum over the ranks");
  }

  [[nodiscard]] cudaStream_t queue(Stream stream = Stream::transfer) const {
    return static_cast<cudaStream_t>(device_->native(stream));
  }

  Nccl nccl_;
  Communicator ranks_;
  exec::Device* device_;
  std::unique_ptr<exec::Event> computed_;
  ncclComm_t comm_ = nullptr;
};

}  // namespace

std::optional<std::string> nccl_obstacle() {
  try {
    const Nccl nccl;
    return std::nullopt;
  } catch (const Error& error) {
    return error.what();
  }
}

std::unique_ptr<Transport> make_nccl_transport(const Communicator& ranks, exec::Device& device) {
  return std::make_unique<NcclTransport>(ranks, device);
}

}  // namespace lockstep::comm

#else

namespace lockstep::comm {

constexpr const char* kNoNccl = "this build has no NCCL support";

std::optional<std::string> nccl_obstacle() { return kNoNccl; }

std::unique_ptr<Transport> make_nccl_transport(const Communicator& /*ranks*/,
                                               exec::Device& /*device*/) {
  throw InputError(kNoNccl);
}

}  // namespace lockstep::comm

#endif
