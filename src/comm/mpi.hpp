/// Helpers for the code that calls MPI directly.
#pragma once

#include <mpi.h>

#include <string>
#include <string_view>

#include "comm/launcher.hpp"
#include "lockstep/comm/communicator.hpp"

namespace lockstep::comm {

inline MPI_Comm native(const Communicator& ranks) { return MPI_Comm_f2c(ranks.fortran_handle()); }

/// Throws "could not <action>: <MPI's reason>" unless `status` is success.
void check_mpi(int status, std::string_view action);
/// Like `check_mpi`, for a call that only passes messages. Its failure is a `ContactLost`.
void check_messages(int status, std::string_view action);

}  // namespace lockstep::comm
