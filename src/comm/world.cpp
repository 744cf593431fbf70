/// Runs a program between MPI_Init and MPI_Finalize, and ends all ranks with one error message if
/// any rank throws.

#include "lockstep/comm/world.hpp"

#include <fmt/format.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <thread>

#include "comm/faults/agreement.hpp"
#include "comm/faults/failure.hpp"
#include "comm/faults/watchdog.hpp"
#include "comm/launcher.hpp"
#include "comm/mpi.hpp"

namespace lockstep::comm {
namespace {

using namespace std::chrono_literals;

/// How long a failed rank that doesn't print the error waits for the printing rank to abort the
/// job.
constexpr auto kAbortTimeout = 20s;

/// The job scripts look for the words "lost contact with", since a launcher may hide the status.
const char* label_of(const Failure& failure) {
  if (failure.kind == Failure::Kind::contact_lost) {
    return "error: lost contact with another rank: ";
  }
  return failure.kind == Failure::Kind::stopped ? "" : "error: ";
}

int end_all_ranks(const Communicator& ranks, std::string_view name, const Failure& own) {
  if (all_ranks_arrive(ranks)) {
    const Failure failure = Failure::decode(ranks.broadcast(own.encode()));
    if (ranks.is_root()) {
      std::fputs(fmt::format("{}: {}{}\n", name, label_of(failure), failure.message).c_str(),
                 stderr);
    }
    ranks.barrier();  // A launcher kills the job when the first rank exits.
    if (failure.kind == Failure::Kind::other || failure.kind == Failure::Kind::contact_lost) {
      // Finalising MPI makes HDF5 close its files, and it crashes on one that can't be written.
      std::fflush(nullptr);
      std::_Exit(failure.exit_status());
    }
    return failure.exit_status();
  }
  if (elect_reporter(ranks)) {
    std::fputs(
        fmt::format("{}: {}{} (rank {})\n", name, label_of(own), own.message, ranks.rank()).c_str(),
        stderr);
  } else {
    std::this_thread::sleep_for(kAbortTimeout);
  }
  MPI_Abort(MPI_COMM_WORLD, own.exit_status());
  return own.exit_status();
}

}  // namespace

int run_program(std::string_view name, const std::function<int(const Communicator&)>& program) {
  std::signal(SIGXFSZ, SIG_IGN);  // Exceeding the file size limit is then an error with a message.
  start_mpi();
  int status = 0;
  {
    const auto ranks = Communicator::duplicate(MPI_Comm_c2f(MPI_COMM_WORLD));
    // Failures get a communicator of their own, since other ranks may be inside a collective on
    // `ranks`.
    const auto failures = Communicator::duplicate(MPI_Comm_c2f(MPI_COMM_WORLD));
    std::optional<Watchdog> watchdog;
    try {
      watchdog.emplace(ranks, std::string(name));
      status = program(ranks);
    } catch (...) {
      status = end_all_ranks(failures, name, Failure::current());
    }
  }
  MPI_Finalize();
  return status;
}

}  // namespace lockstep::comm
