/// Sends heartbeats as synchronous messages, which complete only when the peer's thread has
/// received them.

#include "comm/faults/watchdog.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

#include "comm/faults/agreement.hpp"
#include "comm/mpi.hpp"
#include "exec/clock.hpp"
#include "exec/device/machine.hpp"
#include "lockstep/error.hpp"
#include "lockstep/io/parameters.hpp"

namespace lockstep::comm {
namespace {

using namespace std::chrono_literals;

constexpr double kDefaultTimeoutSeconds = 60;
constexpr double kMinTimeoutSeconds = 1;
constexpr auto kBeatInterval = 100ms;
/// A longer pause between two beats means that this rank was suspended, as the whole job may have
/// been, so it counts as no more than this.
constexpr double kMaxBeatSeconds = 0.5;
/// Time for the error to be printed, since a launcher kills the job when the first rank exits.
constexpr auto kReportTime = 1500ms;
constexpr int kHeartbeatTag = 1;

/// One heartbeat at a time, to each of some peers in turn.
struct Probe {
  std::vector<int> peers;
  std::size_t turn = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  double waited = 0;
};

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): the requests are tested, not waited for.
bool is_complete(MPI_Request& request) {
  int done = 0;
  return MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done != 0;
}

class Heartbeats {
 public:
  /// Each rank watches the next. The first rank of each host also watches those of all other hosts,
  /// which finds a fault between any two hosts.
  Heartbeats(const Communicator& ranks, std::string program, double timeout)
      : ranks_(Communicator::duplicate(ranks.fortran_handle())),
        program_(std::move(program)),
        timeout_(timeout),
        hosts_(ranks.gather(exec::host_name())) {
    probes_[0].peers = {(ranks.rank() + 1) % ranks.size()};
    if (std::ranges::find(hosts_, hosts_[ranks.rank()]) - hosts_.begin() == ranks.rank()) {
      std::set<std::string> seen{hosts_[ranks.rank()]};
      for (int step = 1; step < ranks.size(); ++step) {
        if (const int peer = (ranks.rank() + step) % ranks.size();
            seen.insert(hosts_[peer]).second) {
          probes_[1].peers.push_back(peer);
        }
      }
    }
  }

  void run(const std::stop_token& finished) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    while (
        !never.wait_for(lock, finished, kBeatInterval, [&] { return finished.stop_requested(); })) {
      beat(true);
    }
    // Other ranks may still be at work, and need watching. After that no heartbeat may be left in
    // flight.
    meet(true);
    while (!beat(false)) {
      std::this_thread::sleep_for(200us);
    }
    meet(false);
  }

 private:
  /// Keeps beating until all ranks have made this call. The pauses grow, so that a job ends
  /// promptly, but a long wait takes no core.
  void meet(bool sends) {
    MPI_Request barrier = MPI_REQUEST_NULL;
    MPI_Ibarrier(native(ranks_), &barrier);
    double waited = 0;
    for (std::chrono::microseconds pause = 100us; !is_complete(barrier); pause += pause / 8) {
      pause = std::min<std::chrono::microseconds>(pause, kBeatInterval);
      std::this_thread::sleep_for(pause);
      beat(sends);
      waited += sends ? 0 : std::chrono::duration<double>(pause).count();
      if (waited > timeout_) {
        end_job("lost contact with the other ranks, as the job was ending");
      }
    }
  }

  /// Answers the heartbeats that have come, and checks this rank's own. If it `sends`, a new one
  /// follows each that was answered. Returns whether none is in flight.
  bool beat(bool sends) {
    const double seconds = std::min(exec::seconds_since(last_beat_), kMaxBeatSeconds);
    last_beat_ = exec::WallClock::now();
    answer();
    bool is_quiet = true;
    for (Probe& probe : probes_) {
      if (probe.peers.empty()) {
        continue;
      }
      if (!is_complete(probe.request)) {
        is_quiet = false;
        probe.waited += seconds;
      } else if (sends) {
        probe.turn = (probe.turn + 1) % probe.peers.size();
        probe.waited = 0;
        MPI_Issend(nullptr, 0, MPI_BYTE, probe.peers[probe.turn], kHeartbeatTag, native(ranks_),
                   &probe.request);
      }
      if (const int peer = probe.peers[probe.turn]; probe.waited > timeout_) {
        end_job(fmt::format(
            "lost contact with rank {} on {}: it has not answered rank {} on {} for {:g} s "
            "(LOCKSTEP_PEER_TIMEOUT)",
            peer, hosts_[peer], ranks_.rank(), hosts_[ranks_.rank()], timeout_));
      }
    }
    return is_quiet;
  }

  void answer() const {
    if (receive_claim(ranks_) >= 0) {  // Another rank has found a fault, and reports it.
      exit_soon();
    }
    int arrived = 0;
    MPI_Status status{};
    while (MPI_Iprobe(MPI_ANY_SOURCE, kHeartbeatTag, native(ranks_), &arrived, &status) ==
               MPI_SUCCESS &&
           arrived != 0) {
      MPI_Recv(nullptr, 0, MPI_BYTE, status.MPI_SOURCE, kHeartbeatTag, native(ranks_),
               MPI_STATUS_IGNORE);
    }
  }

  /// The claim to the error message tells every rank that can be reached. The ranks beyond a cut
  /// find the fault for themselves.
  [[noreturn]] void end_job(const std::string& message) const {
    if (elect_reporter(ranks_)) {
      std::fputs(fmt::format("{}: error: {}\n", program_, message).c_str(), stderr);
    }
    exit_soon();
  }

  [[noreturn]] static void exit_soon() {
    std::this_thread::sleep_for(kReportTime);
    std::_Exit(kContactLostStatus);
  }

  Communicator ranks_;
  std::string program_;
  double timeout_;
  std::vector<std::string> hosts_;
  std::array<Probe, 2> probes_;
  exec::WallClock::time_point last_beat_ = exec::WallClock::now();
};
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

}  // namespace

double peer_timeout(const Communicator& ranks) {
  constexpr const char* kName = "LOCKSTEP_PEER_TIMEOUT";
  const char* own = std::getenv(kName);  // NOLINT(concurrency-mt-unsafe)
  double seconds = kDefaultTimeoutSeconds;
  if (const std::string text = ranks.broadcast(own != nullptr ? own : ""); !text.empty()) {
    io::Parameter{.binding = io::duration(seconds)}.set(text, kName);
  }
  if (seconds > 0 && seconds < kMinTimeoutSeconds) {
    throw InputError(fmt::format("{} must be at least 1s, or none", kName));
  }
  return seconds;
}

Watchdog::Watchdog(const Communicator& ranks, std::string program) {
  const double timeout = peer_timeout(ranks);
  if (ranks.size() == 1 || timeout == 0) {
    return;
  }
  int level = 0;
  MPI_Query_thread(&level);
  if (ranks.any(level < MPI_THREAD_MULTIPLE)) {
    if (ranks.is_root()) {
      std::fputs(fmt::format("{}: this MPI library lacks MPI_THREAD_MULTIPLE, so a lost rank may "
                             "leave the job hanging\n",
                             program)
                     .c_str(),
                 stderr);
    }
    return;
  }
  const auto heartbeats = std::make_shared<Heartbeats>(ranks, std::move(program), timeout);
  thread_ =
      std::jthread([heartbeats](const std::stop_token& finished) { heartbeats->run(finished); });
}

}  // namespace lockstep::comm
