/// The two transports.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "lockstep/comm/communicator.hpp"
#include "lockstep/comm/transport.hpp"
#include "lockstep/exec/device.hpp"

namespace lockstep::comm {

/// Never gives MPI a device pointer, so any MPI will do.
std::unique_ptr<Transport> make_mpi_transport(const Communicator& ranks, exec::Device& device);

/// Why this process can't use NCCL, if it can't.
std::optional<std::string> nccl_obstacle();

std::unique_ptr<Transport> make_nccl_transport(const Communicator& ranks, exec::Device& device);

}  // namespace lockstep::comm
