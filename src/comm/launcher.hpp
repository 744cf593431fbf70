/// What the process learns from mpirun or srun, and how it starts MPI with and without them.
#pragma once

#include <optional>
#include <string>

namespace lockstep::comm {

/// Chooses the settings of Open MPI that Lockstep's files need. They take effect if no file has
/// been opened through MPI yet.
void prepare_mpi_files();

/// Initialises MPI, with the settings that suit Lockstep.
void start_mpi();

/// Whether MPI has been initialised, and not finalised.
bool is_mpi_running();

/// Returns the MPI library's name and version.
std::string mpi_library();

/// A rank's number among all the job's ranks on its host, and their count.
struct PlaceOnHost {
  int rank;
  int ranks;
};

/// Returns this process's place as the launcher states it, if it does. No other rank takes part.
std::optional<PlaceOnHost> place_on_host();

}  // namespace lockstep::comm
