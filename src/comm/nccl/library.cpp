/// Loads NCCL, configures its communicators, and queues its operations.
#include "comm/nccl/library.hpp"

#if LOCKSTEP_WITH_NCCL

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace lockstep::comm {
namespace {

/// By default, NCCL takes 64 multiprocessors from the kernel that its messages overlap. The
/// environment variable NCCL_MAX_CTAS overrides this limit.
constexpr int kMaxOverlappedBlocks = 16;
/// In a job on several nodes, NCCL gives each peer two channels, or in a large job one, even over
/// NVLink. That is too few to fill a link. NCCL_NCHANNELS_PER_NET_PEER overrides this number.
constexpr int kChannelsPerPeer = 4;
/// The first version that takes that number from a communicator's configuration.
constexpr int kConfigurableChannels = NCCL_VERSION(2, 28, 0);

}  // namespace

void* load_nccl() {
  void* library = dlopen("libnccl.so.2", RTLD_NOW);
  return library != nullptr ? library : dlopen(LOCKSTEP_NCCL_LIBRARY, RTLD_NOW);
}

void Nccl::check(ncclResult_t status, std::string_view action) const {
  if (status == ncclSuccess) {
    return;
  }
  const std::string message =
      fmt::format("NCCL could not {}: {} (NCCL_DEBUG=WARN says more; --transport mpi avoids NCCL)",
                  action, error_string(status));
  if (status == ncclRemoteError || status == ncclSystemError) {
    throw ContactLost(message);
  }
  throw Error(message);
}

ncclUniqueId Nccl::shared_id(const Communicator& ranks) const {
  int version = 0;
  find<decltype(&ncclGetVersion)>("ncclGetVersion")(&version);
  if (std::min(version, NCCL_VERSION_CODE) < kConfigurableChannels) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): NCCL's own threads haven't started.
    setenv("NCCL_NCHANNELS_PER_NET_PEER", std::to_string(kChannelsPerPeer).c_str(), 0);
  }
  ncclUniqueId id{};
  const std::string bytes = ranks.ask_root([&] {
    check(unique_id(&id), "start");
    return std::string(std::begin(id.internal), std::end(id.internal));
  });
  std::memcpy(&id, bytes.data(), sizeof id);
  return id;
}

ncclComm_t Nccl::create(const ncclUniqueId& id, int rank, int ranks, Overlap overlap) const {
  ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
  if (overlap == Overlap::with_kernels) {
    config.maxCTAs = kMaxOverlappedBlocks;
  }
#if NCCL_VERSION_CODE >= NCCL_VERSION(2, 28, 0)
  config.nChannelsPerNetPeer = kChannelsPerPeer;
#endif
  ncclComm_t comm = nullptr;
  check(init(&comm, ranks, id, rank, &config), "connect the ranks");
  return comm;
}

void Nccl::exchange(ncclComm_t comm, const MessageList& outgoing, const MessageList& incoming,
                    void* stream) const {
  const auto post = [&](const MessageList& list, auto call) {
    for (const Message& message : list.messages) {
      check(call(static_cast<std::byte*>(list.buffer) + message.offset, message.bytes, ncclUint8,
                 message.peer, comm, static_cast<cudaStream_t>(stream)),
            "post a message");
    }
  };
  check(group_start(), "begin an exchange");
  post(outgoing, send);
  post(incoming, receive);
  check(group_end(), "exchange messages");
}

void Nccl::sum(ncclComm_t comm, std::span<std::uint64_t> words, void* stream) const {
  check(all_reduce(words.data(), words.data(), words.size(), ncclUint64, ncclSum, comm,
                   static_cast<cudaStream_t>(stream)),
        "sum over the ranks");
}

}  // namespace lockstep::comm

#endif
