/// Barriers and elections with time limits.

#include "comm/faults/agreement.hpp"

#include <chrono>
#include <thread>

#include "comm/mpi.hpp"

namespace lockstep::comm {
namespace {

using namespace std::chrono_literals;

/// How long a failed rank waits for the others to fail too.
constexpr auto kFailureTimeout = 3s;
/// Time for a claim to the error message to reach the other ranks.
constexpr auto kClaimTime = 500ms;

template <class Done>
bool poll(std::chrono::milliseconds limit, const Done& done) {
  const auto end = std::chrono::steady_clock::now() + limit;
  while (!done()) {
    if (std::chrono::steady_clock::now() > end) {
      return false;
    }
    std::this_thread::sleep_for(1ms);
  }
  return true;
}

}  // namespace

bool all_ranks_arrive(const Communicator& ranks) {
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(native(ranks), &barrier);
  return poll(kFailureTimeout, [&] {
    int done = 0;
    MPI_Test(&barrier, &done, MPI_STATUS_IGNORE);
    return done != 0;
  });
}

int receive_claim(const Communicator& ranks) {
  int arrived = 0;
  MPI_Status status{};
  MPI_Iprobe(MPI_ANY_SOURCE, 0, native(ranks), &arrived, &status);
  if (arrived == 0) {
    return -1;
  }
  MPI_Recv(nullptr, 0, MPI_BYTE, status.MPI_SOURCE, 0, native(ranks), MPI_STATUS_IGNORE);
  return status.MPI_SOURCE;
}

bool elect_reporter(const Communicator& ranks) {
  if (receive_claim(ranks) >= 0) {
    return false;
  }
  // NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): a stuck rank never receives its claim.
  for (int other = 0; other < ranks.size(); ++other) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(nullptr, 0, MPI_BYTE, other, 0, native(ranks), &request);
    MPI_Request_free(&request);
  }
  // NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
  return !poll(kClaimTime, [&] {
    const int sender = receive_claim(ranks);
    return sender >= 0 && sender < ranks.rank();
  });
}

std::optional<Failure> attempt(const Communicator& ranks, const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (...) {
    const Failure own = Failure::current();
    // All ranks decide on a stop together, however long each then takes to release its memory.
    if (own.kind == Failure::Kind::contact_lost ||
        (own.kind != Failure::Kind::stopped && !all_ranks_arrive(ranks))) {
      throw;
    }
    return Failure::decode(ranks.broadcast(own.encode()));
  }
}

}  // namespace lockstep::comm
