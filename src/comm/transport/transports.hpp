/// Creates the MPI and NCCL transports.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "lockstep/comm/communicator.hpp"
#include "lockstep/comm/transport.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/device.hpp"

namespace lockstep::comm {

/// This transport never gives MPI a device pointer, so MPI need not be CUDA-aware.
std::unique_ptr<Transport> make_mpi_transport(const Communicator& ranks, exec::Device& device);

/// Returns the reason why this process can't use NCCL, or nothing if it can.
std::optional<std::string> nccl_obstacle();

/// NCCL is loaded, but can't carry these ranks' messages.
class NcclUnusable : public Error {
 public:
  using Error::Error;
};

/// Connects the ranks and tries an exchange. If that fails or hangs on any rank, all ranks throw an
/// `NcclUnusable`.
std::unique_ptr<Transport> make_nccl_transport(const Communicator& ranks, exec::Device& device);

}  // namespace lockstep::comm
