/// Tries NCCL on a thread of its own, because a rank whose peer has failed waits inside NCCL for
/// good. Meanwhile the ranks compare their progress over MPI.
#include "comm/nccl/trial.hpp"

#if LOCKSTEP_WITH_NCCL

#include <array>
#include <atomic>
#include <chrono>
#include <future>
#include <memory>
#include <thread>

#include "comm/transport/transports.hpp"
#include "exec/clock.hpp"
#include "lockstep/exec/buffer.hpp"

namespace lockstep::comm {
namespace {

using namespace std::chrono_literals;

constexpr const char* kAdvice =
    "if each rank sees only its own GPU, give srun --gpu-bind=none, so that NCCL can reach its "
    "peers";

/// One rank's part in the trial. The thread shares it, and may outlive the call that started it.
struct Trial {
  Trial(const Nccl& nccl, const ncclUniqueId& id, int rank, int ranks)
      : nccl(nccl), id(id), rank(rank), ranks(ranks) {}

  Nccl nccl;
  ncclUniqueId id;
  int rank;
  int ranks;
  std::atomic<bool> is_given_up = false;

  [[nodiscard]] ncclComm_t run(exec::Device& device) const {
    const std::array<std::uint64_t, 3> start{static_cast<std::uint64_t>(rank), 0, 1};
    const exec::Buffer<std::uint64_t> words(device, start);
    ncclComm_t comm = nccl.create(id, rank, ranks, Overlap::none);
    const int before = (rank + ranks - 1) % ranks;
    try {
      constexpr std::size_t kBytes = sizeof(std::uint64_t);
      void* stream = device.native(exec::Stream::compute);
      nccl.exchange(comm, {words.data(), {{(rank + 1) % ranks, 0, kBytes}}},
                    {words.data(), {{before, kBytes, kBytes}}}, stream);
      nccl.sum(comm, words.span().last(1), stream);
      for (; !is_given_up && !device.is_idle(exec::Stream::compute);
           std::this_thread::sleep_for(1ms)) {
        ncclResult_t status = ncclSuccess;
        nccl.check(nccl.late_error(comm, &status), "report its state");
        nccl.check(status, "exchange messages");
      }
      if (is_given_up) {
        throw Error("NCCL's trial was given up");
      }
      if (const std::vector<std::uint64_t> found = words.download();
          found[1] != static_cast<std::uint64_t>(before) ||
          found[2] != static_cast<std::uint64_t>(ranks)) {
        throw Error("NCCL delivered wrong data");
      }
    } catch (...) {
      nccl.abort(comm);  // This also ends a kernel that waits for a peer.
      throw;
    }
    return comm;
  }
};

/// Waits until the trial has succeeded on all ranks. Otherwise all ranks throw.
void await_all(const Communicator& ranks, const std::shared_future<ncclComm_t>& own,
               double seconds) {
  const exec::WallClock::time_point start = exec::WallClock::now();
  for (bool is_done = false; !is_done;) {
    const bool has_ended = own.wait_for(20ms) == std::future_status::ready;
    ranks.together([&] {
      try {
        if (has_ended) {
          own.get();
        } else if (seconds > 0 && exec::seconds_since(start) > seconds) {
          throw Error(fmt::format("it took over {:g} s", seconds));
        }
      } catch (const Error& error) {
        throw Error(fmt::format("on rank {}, {}", ranks.rank(), error.what()));
      }
    });
    is_done = !ranks.any(!has_ended);
  }
}

}  // namespace

ncclComm_t tried_communicator(const Nccl& nccl, const Communicator& ranks,
                              const exec::Device& device, double seconds) {
  std::shared_ptr<Trial> trial;
  std::shared_future<ncclComm_t> own;
  try {
    trial = std::make_shared<Trial>(nccl, nccl.shared_id(ranks), ranks.rank(), ranks.size());
    // The thread must not depend on the caller's device, which it may outlive.
    std::packaged_task<ncclComm_t()> task([trial, source = std::shared_ptr(device.sibling())] {
      return trial->run(*source->sibling());
    });
    own = task.get_future().share();
    std::thread(std::move(task)).detach();
    await_all(ranks, own, seconds);
    return own.get();
  } catch (const Error& error) {
    if (own.valid()) {
      trial->is_given_up = true;
      // A thread that is stuck inside NCCL is left behind. It has no kernel on the GPU.
      if (own.wait_for(2s) == std::future_status::ready) {
        try {
          nccl.abort(own.get());
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the thread has aborted it.
        }
      }
    }
    throw NcclUnusable(fmt::format("NCCL failed a trial exchange: {}; {}", error.what(), kAdvice));
  }
}

}  // namespace lockstep::comm

#endif
