/// The NCCL transport, and the thread that ends the job when NCCL's network fails.
#include "comm/transport/transports.hpp"
#include "lockstep/error.hpp"

#if LOCKSTEP_WITH_NCCL

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <exception>
#include <mutex>
#include <thread>

#include "comm/faults/failure.hpp"
#include "comm/faults/watchdog.hpp"
#include "comm/mpi.hpp"
#include "comm/nccl/trial.hpp"
#include "exec/device/machine.hpp"

namespace lockstep::comm {
namespace {

using exec::Stream;

/// NCCL allocates buffers for each peer at its first message, and a second communicator for halos.
constexpr std::uint64_t kReservedBytes = std::uint64_t{1} << 30;
/// The trial exchange may take this multiple of the peer time-out, since a large job starts slowly.
constexpr double kTrialTimeouts = 3;
/// NCCL may lose a message without reporting an error. So one wait for the GPU may take at most
/// this multiple of the peer time-out, which is far longer than any kernel runs.
constexpr double kStallTimeouts = 10;
constexpr std::chrono::duration<double> kMonitorInterval(0.25);

/// Every rank issues its NCCL calls in one order, which NCCL keeps across streams.
///
/// Exchanges that overlap kernels have a communicator of their own, which takes fewer
/// multiprocessors. Two communicators that run at once may deadlock, so both use the transfer
/// stream. Queued sums stay in the compute stream, since changing streams would take longer than
/// the sum itself, so they share the communicator of any exchange that may be under way.
class NcclTransport final : public Transport {
 public:
  NcclTransport(Communicator ranks, exec::Device& device)
      : ranks_(std::move(ranks)), device_(&device), computed_(device.make_event()) {
    if (ranks_.size() > 1) {
      const double timeout = peer_timeout(ranks_);
      slot(Overlap::none) = tried_communicator(nccl_, ranks_, device, kTrialTimeouts * timeout);
      monitor_ = std::jthread([this, timeout](const std::stop_token& stop) {
        monitor(stop, kStallTimeouts * timeout);
      });
    }
  }
  NcclTransport(const NcclTransport&) = delete;
  NcclTransport& operator=(const NcclTransport&) = delete;
  ~NcclTransport() override {
    monitor_ = {};
    for (ncclComm_t comm : comms_) {
      if (comm != nullptr) {
        // `ncclCommDestroy` waits for the peers, which may not know of this rank's failure.
        (std::uncaught_exceptions() > 0 ? nccl_.abort : nccl_.destroy)(comm);
      }
    }
  }

  [[nodiscard]] std::string name() const override { return "nccl"; }

  [[nodiscard]] std::uint64_t reserved_bytes() const override {
    return ranks_.size() > 1 ? kReservedBytes : 0;
  }

  std::unique_ptr<PersistentExchange> connect(MessageList outgoing, MessageList incoming,
                                              Overlap overlap) override {
    // Creating a communicator takes a second, which a single rank seldom needs to spend.
    if (slot(overlap) == nullptr && (ranks_.size() > 1 || !outgoing.messages.empty())) {
      slot(overlap) = nccl_.create(nccl_.shared_id(ranks_), ranks_.rank(), ranks_.size(), overlap);
    }
    return std::make_unique<NcclExchange>(*this, slot(overlap), std::move(outgoing),
                                          std::move(incoming));
  }

  void sum(std::uint64_t* device, std::span<std::uint64_t> totals) override {
    Stream stream = Stream::compute;
    if (ranks_.size() > 1) {
      computed_->record(Stream::compute);
      stream = Stream::transfer;
      computed_->hold(stream);
      nccl_.sum(slot(Overlap::none), {device, totals.size()}, device_->native(stream));
    }
    device_->copy(totals.data(), device, totals.size_bytes(), stream);
    device_->synchronize(stream);
  }

  bool queue_sum(std::span<std::uint64_t> device) override {
    if (ranks_.size() > 1) {
      const bool overlaps = slot(Overlap::with_kernels) != nullptr;
      nccl_.sum(slot(overlaps ? Overlap::with_kernels : Overlap::none), device,
                device_->native(Stream::compute));
    }
    return true;
  }

 private:
  class NcclExchange final : public PersistentExchange {
   public:
    NcclExchange(const NcclTransport& transport, ncclComm_t comm, MessageList outgoing,
                 MessageList incoming)
        : transport_(&transport),
          comm_(comm),
          outgoing_(std::move(outgoing)),
          incoming_(std::move(incoming)) {}

    void start() override {
      transport_->nccl_.exchange(comm_, outgoing_, incoming_,
                                 transport_->device_->native(Stream::transfer));
    }

    void finish() override {}  // The stream's order is enough.

   private:
    const NcclTransport* transport_;
    ncclComm_t comm_;
    MessageList outgoing_;
    MessageList incoming_;
  };

  std::atomic<ncclComm_t>& slot(Overlap overlap) { return comms_.at(static_cast<int>(overlap)); }

  /// After a network fault NCCL's kernels wait for good, and the host with them, in any of a dozen
  /// CUDA calls. So another thread must ask NCCL for its errors.
  void monitor(const std::stop_token& stop, double stall_seconds) const {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    std::uint64_t last_count = 0;
    double stalled = 0;
    while (!never.wait_for(lock, stop, kMonitorInterval, [&] { return stop.stop_requested(); })) {
      for (ncclComm_t comm : comms_) {
        if (ncclResult_t status = ncclSuccess; comm != nullptr &&
                                               nccl_.late_error(comm, &status) == ncclSuccess &&
                                               status != ncclSuccess && status != ncclInProgress) {
          abort_job(fmt::format("NCCL reports: {}", nccl_.error_string(status)));
        }
      }
      const std::uint64_t count = device_->wait_count();
      stalled = count % 2 == 1 && count == last_count ? stalled + kMonitorInterval.count() : 0;
      last_count = count;
      if (stall_seconds > 0 && stalled > stall_seconds) {
        abort_job(fmt::format(
            "its GPU has waited for NCCL for {:g} s, which is {:g} times LOCKSTEP_PEER_TIMEOUT",
            stall_seconds, kStallTimeouts));
      }
    }
  }

  static void abort_job(const std::string& reason) {
    if (!is_mpi_running()) {  // The job is over, and the peers have merely left first.
      return;
    }
    std::fputs(fmt::format("lockstep: error: a rank on {} lost contact with its peers: {}\n",
                           exec::host_name(), reason)
                   .c_str(),
               stderr);
    MPI_Abort(MPI_COMM_WORLD, kContactLostStatus);
  }

  Nccl nccl_;
  Communicator ranks_;
  exec::Device* device_;
  std::unique_ptr<exec::Event> computed_;
  std::array<std::atomic<ncclComm_t>, 2> comms_{};  ///< One for each kind of `Overlap`, or null.
  std::jthread monitor_;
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
