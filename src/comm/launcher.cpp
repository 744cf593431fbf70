/// Reads the launcher's environment variables, sets Open MPI's, and starts MPI.
#include "comm/launcher.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "comm/mpi.hpp"

namespace lockstep::comm {
namespace {

// NOLINTBEGIN(concurrency-mt-unsafe): the environment changes only while MPI starts.
bool has_launcher() {
  constexpr std::array kMarks{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK", "SLURM_STEP_ID"};
  return std::ranges::any_of(kMarks, [](const char* name) { return std::getenv(name) != nullptr; });
}

void set_unless_set(const char* name, const char* value) { setenv(name, value, 0); }

/// Returns the number with which a variable begins, or -1 if it is not set.
int leading_number(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr ? static_cast<int>(std::strtol(text, nullptr, 10)) : -1;
}
// NOLINTEND(concurrency-mt-unsafe)

}  // namespace

void prepare_mpi_files() {
  // Lockstep uses no shared file pointer, but Open MPI insists on a component for one. Only sm
  // makes no files for each rank beside the open file, but sm needs the session folder.
  set_unless_set("OMPI_MCA_sharedfp", has_launcher() ? "sm" : "individual");
}

void start_mpi() {
  // Started without a launcher, Open MPI 4 would spawn a daemon, which needs ssh and 0.3 s.
  set_unless_set("OMPI_MCA_ess_singleton_isolated", "1");
  if (!has_launcher()) {
    // Processes without a launcher would share one session folder, and remove it while others use
    // it. None of them needs the folder.
    set_unless_set("OMPI_MCA_orte_create_session_dirs", "0");
  }
  prepare_mpi_files();
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
}

bool is_mpi_running() {
  int initialized = 0;
  int finalized = 0;
  MPI_Initialized(&initialized);
  MPI_Finalized(&finalized);
  return initialized != 0 && finalized == 0;
}

std::string mpi_library() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string description = text.data();
  return description.substr(0, description.find_first_of(",\n"));
}

std::optional<PlaceOnHost> place_on_host() {
  // SLURM lists every node's count, as in 4(x2),3. The first is the largest.
  for (const auto& [rank_name, ranks_name] :
       {std::pair{"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
        {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
        {"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE"}}) {
    if (const int rank = leading_number(rank_name), ranks = leading_number(ranks_name);
        rank >= 0 && ranks > 0) {
      return PlaceOnHost{rank, std::max(ranks, rank + 1)};
    }
  }
  return std::nullopt;
}

}  // namespace lockstep::comm
