/// Starts MPI inside another program, and has the ranks compare notes before each call.
#include "comm/guest.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <set>
#include <string>
#include <thread>

#include "comm/faults/agreement.hpp"
#include "comm/launcher.hpp"
#include "comm/mpi.hpp"
#include "exec/clock.hpp"
#include "lockstep/error.hpp"

namespace lockstep::comm {
namespace {

std::set<std::string> environment_names() {
  std::set<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    names.emplace(text.substr(0, text.find('=')));
  }
  return names;
}

void refuse_finalised_mpi() {
  if (!is_mpi_running()) {
    throw Error("MPI has been finalised, and can't be started again");
  }
}

/// What the ranks tell each other when they meet. Each word becomes its maximum over the ranks.
struct RollCall {
  std::uint64_t fingerprint = 0;
  std::uint64_t complement = 0;  ///< Its maximum gives the lowest fingerprint.
  std::uint64_t calls = 0;
  std::uint64_t leaver = 0;  ///< One more than the number of a rank that leaves.
};

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): the callers complete the request.
MPI_Request begin_meeting(const Communicator& ranks, RollCall& roll) {
  MPI_Request request = MPI_REQUEST_NULL;
  check_messages(MPI_Iallreduce(MPI_IN_PLACE, &roll, sizeof roll / sizeof roll.calls, MPI_UINT64_T,
                                MPI_MAX, native(ranks), &request),
                 "meet the other ranks");
  return request;
}

}  // namespace

bool start_mpi_as_guest() {
  prepare_mpi_files();  // These settings come first, since they must outlast the clean-up below.
  int initialized = 0;
  MPI_Initialized(&initialized);
  if (initialized != 0) {
    refuse_finalised_mpi();
    return false;
  }
  // What MPI adds to the environment would make an mpirun that the host program starts take itself
  // for a part of this job.
  const std::set<std::string> before = environment_names();
  start_mpi();
  for (const std::string& name : environment_names()) {
    if (!before.contains(name)) {
      unsetenv(name.c_str());  // NOLINT(concurrency-mt-unsafe)
    }
  }
  return true;
}

void stop_mpi_as_guest() {
  if (is_mpi_running()) {
    MPI_Finalize();
  }
}

int GuestRanks::world() { return MPI_Comm_c2f(MPI_COMM_WORLD); }
int GuestRanks::self() { return MPI_Comm_c2f(MPI_COMM_SELF); }

GuestRanks::GuestRanks(int fortran_handle)
    : ranks_(Communicator::duplicate(fortran_handle)),
      meetings_(ranks_.split(0)),
      failures_(ranks_.split(0)) {}

void GuestRanks::call(std::uint64_t fingerprint, const std::function<void()>& work) {
  refuse_finalised_mpi();
  if (is_broken_) {
    throw Error("an earlier call failed on only some ranks, so these ranks can't go on together");
  }
  RollCall roll{.fingerprint = fingerprint, .complement = ~fingerprint, .calls = 1};
  MPI_Request request = begin_meeting(meetings_, roll);
  // Ranks often wait for the root to write or draw, but a root that waits is likely calling alone.
  constexpr double kSuspectSeconds = 10;
  const exec::WallClock::time_point start = exec::WallClock::now();
  int done = 0;
  while (ranks_.is_root() && done == 0 && exec::seconds_since(start) < kSuspectSeconds) {
    check_messages(MPI_Test(&request, &done, MPI_STATUS_IGNORE), "meet the other ranks");
  }
  if (ranks_.is_root() && done == 0) {
    std::fputs("lockstep: rank 0 is waiting for the other ranks, which must all make this call\n",
               stderr);
  }
  check_messages(MPI_Wait(&request, MPI_STATUS_IGNORE), "meet the other ranks");
  if (roll.leaver > 0) {
    throw Error(fmt::format("rank {} has ended without making this call; every rank must make it",
                            roll.leaver - 1));
  }
  if (roll.fingerprint != ~roll.complement) {
    throw InputError(
        "the ranks' calls differ; every rank must make the same calls, with the same options and "
        "the whole data");
  }
  std::optional<Failure> failure;
  try {
    failure = attempt(failures_, work);
  } catch (...) {
    is_broken_ = ranks_.size() > 1;
    throw;
  }
  if (failure) {
    failure->raise();
  }
}

bool GuestRanks::leave(std::optional<double> seconds) {
  using namespace std::chrono_literals;
  if (is_broken_ || !is_mpi_running()) {
    return false;
  }
  const exec::WallClock::time_point start = exec::WallClock::now();
  // A meeting that is given up may still write its answer, so that memory is never freed.
  for (auto roll = std::make_unique<RollCall>(RollCall{.calls = 1}); roll->calls > 0;) {
    *roll = {.leaver = static_cast<std::uint64_t>(ranks_.rank()) + 1};
    MPI_Request request = begin_meeting(meetings_, *roll);
    int done = 0;
    while (MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0 &&
           (!seconds || exec::seconds_since(start) < *seconds)) {
      std::this_thread::sleep_for(1ms);
    }
    if (done == 0) {
      [[maybe_unused]] const RollCall* abandoned = roll.release();
      return false;
    }
  }
  return true;
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

}  // namespace lockstep::comm
