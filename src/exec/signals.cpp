/// The signal handler behind `StopSignals`.

#include "lockstep/exec/signals.hpp"

#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>
#include <utility>

#include "lockstep/error.hpp"

namespace lockstep::exec {
namespace {

/// SIGPIPE is only ignored: the reader of a log may die of the signal that stops the run.
constexpr std::array kCaughtSignals{SIGUSR1, SIGTERM, SIGINT, SIGHUP, SIGPIPE};

/// A SIGINT that comes this soon after the first is a duplicate: some tools signal both a process
/// and its group.
constexpr std::int64_t kDuplicateMilliseconds = 1000;

/// A signal handler can reach only global state, so this is the library's one mutable global.
struct SignalState {
  std::atomic<int> received;
  std::atomic<std::int64_t> interrupted_at;
  bool is_caught;
  std::array<struct sigaction, kCaughtSignals.size()> earlier;
};
// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables)
constinit SignalState signal_state{};

void note_signal(int number) {
  int none = 0;
  signal_state.received.compare_exchange_strong(none, number);
  if (number == SIGINT) {
    timespec clock{};
    clock_gettime(CLOCK_MONOTONIC, &clock);
    const std::int64_t now = std::int64_t{clock.tv_sec} * 1000 + clock.tv_nsec / 1'000'000;
    std::int64_t first = 0;
    if (!signal_state.interrupted_at.compare_exchange_strong(first, now) &&
        now - first >= kDuplicateMilliseconds) {
      std::signal(SIGINT, SIG_DFL);
      std::raise(SIGINT);
    }
  }
}

/// Restores the earlier handlers. Returns the signal that has arrived, or 0.
int restore_signals() {
  if (std::exchange(signal_state.is_caught, false)) {
    for (std::size_t i = 0; i < kCaughtSignals.size(); ++i) {
      sigaction(kCaughtSignals[i], &signal_state.earlier[i], nullptr);
    }
  }
  signal_state.interrupted_at = 0;
  return signal_state.received.exchange(0);
}

}  // namespace

StopSignals::StopSignals() {
  if (std::exchange(signal_state.is_caught, true)) {
    throw Error("a process can have only one StopSignals at a time");
  }
  struct sigaction action{};
  action.sa_flags = SA_RESTART;
  for (std::size_t i = 0; i < kCaughtSignals.size(); ++i) {
    const int number = kCaughtSignals[i];
    sigaction(number, nullptr, &signal_state.earlier[i]);
    const bool is_nohup = number == SIGHUP && signal_state.earlier[i].sa_handler == SIG_IGN;
    action.sa_handler = number == SIGPIPE || is_nohup ? SIG_IGN : note_signal;
    sigaction(number, &action, nullptr);
  }
}

StopSignals::~StopSignals() { restore_signals(); }

void StopSignals::release() {
  if (const int number = restore_signals(); number != 0) {
    std::raise(number);
  }
}

int StopSignals::received() { return signal_state.received; }

}  // namespace lockstep::exec
