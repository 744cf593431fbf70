/// Runs a program between MPI_Init and MPI_Finalize, and ends all ranks with one error message if
/// any rank throws.

#include "lockstep/comm/world.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "comm/failure.hpp"
#include "comm/mpi.hpp"

namespace lockstep::comm {
namespace {

using namespace std::chrono_literals;

/// How long a failed rank waits for the others to fail too, before it ends them by force.
constexpr auto kFailureTimeout = 3s;
/// Time for a claim to the error message to reach the other ranks.
constexpr auto kClaimTime = 500ms;
/// How long a failed rank that doesn't print the error waits for the printing rank to abort the
/// job.
constexpr auto kAbortTimeout = 20s;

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

bool all_ranks_arrive(const Communicator& ranks) {
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(native(ranks), &barrier);
  return poll(kFailureTimeout, [&] {
    int done = 0;
    MPI_Test(&barrier, &done, MPI_STATUS_IGNORE);
    return done != 0;
  });
}

/// Receives another rank's claim to print the error. Returns the sender, or -1 if no claim has
/// arrived.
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

/// Elects one of the failed ranks to print the error, without help from ranks that are stuck. The
/// first rank to send a claim wins, or the lowest rank among simultaneous claims. Returns whether
/// this rank won.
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

int end_all_ranks(const Communicator& ranks, std::string_view name, const Failure& own) {
  if (all_ranks_arrive(ranks)) {
    const Failure failure = Failure::decode(ranks.broadcast(own.encode()));
    if (ranks.is_root()) {
      const char* label = failure.kind == Failure::Kind::stopped ? "" : "error: ";
      std::fputs(fmt::format("{}: {}{}\n", name, label, failure.message).c_str(), stderr);
    }
    ranks.barrier();  // A launcher kills the job when the first rank exits.
    if (failure.kind == Failure::Kind::other) {
      // Finalising MPI makes HDF5 close its files, and it crashes on one that can't be written.
      std::fflush(nullptr);
      std::_Exit(failure.exit_status());
    }
    return failure.exit_status();
  }
  if (elect_reporter(ranks)) {
    std::fputs(fmt::format("{}: error: {} (rank {})\n", name, own.message, ranks.rank()).c_str(),
               stderr);
  } else {
    std::this_thread::sleep_for(kAbortTimeout);
  }
  MPI_Abort(MPI_COMM_WORLD, own.exit_status());
  return own.exit_status();
}

bool has_launcher() {
  constexpr std::array kMarks{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK", "SLURM_STEP_ID"};
  return std::ranges::any_of(kMarks, [](const char* name) {
    return std::getenv(name) != nullptr;  // NOLINT(concurrency-mt-unsafe)
  });
}

}  // namespace

int run_program(std::string_view name, const std::function<int(const Communicator&)>& program) {
  // Started without a launcher, Open MPI 4 would spawn a daemon, which needs ssh and 0.3 s.
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);  // NOLINT(concurrency-mt-unsafe)
  if (!has_launcher()) {
    // Processes without a launcher would share one session folder, and remove it while others use
    // it. None of them needs the folder.
    setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);  // NOLINT(concurrency-mt-unsafe)
  }
  // Lockstep uses no shared file pointer, but Open MPI insists on a component for one. Of its three
  // components, sm fails without the daemon, and lockedfile writes beside files that are only being
  // read.
  setenv("OMPI_MCA_sharedfp", "^lockedfile,sm", 0);  // NOLINT(concurrency-mt-unsafe)
  std::signal(SIGXFSZ, SIG_IGN);  // Exceeding the file size limit is then an error with a message.
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  int status = 0;
  {
    const auto ranks = Communicator::duplicate(MPI_Comm_c2f(MPI_COMM_WORLD));
    // Failures get a communicator of their own, since other ranks may be inside a collective on
    // `ranks`.
    const auto failures = Communicator::duplicate(MPI_Comm_c2f(MPI_COMM_WORLD));
    try {
      status = program(ranks);
    } catch (...) {
      status = end_all_ranks(failures, name, Failure::current());
    }
  }
  MPI_Finalize();
  return status;
}

}  // namespace lockstep::comm
