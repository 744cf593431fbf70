/// What this process can see of its machine, and the devices that it can open there.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lockstep/exec/device.hpp"

namespace lockstep::exec {

std::string host_name();
std::string cpu_model();

/// Returns the CPUs that a process may run on. Process 0 means the calling process.
std::vector<int> allowed_cpus(int process = 0);

/// A control group's limit on CPU time, in CPUs.
std::optional<double> cpu_quota();

/// Returns the host memory that can still be allocated, within any control group's limit.
std::uint64_t free_host_bytes();

/// This process's own limit on address space or data (`ulimit -v` and `-d`), whichever is less.
std::optional<std::uint64_t> address_space_limit();

/// Formats a size as, for example, "1.5 GB".
std::string in_units(double bytes);

std::unique_ptr<Device> open_cpu(int threads);

/// The outcome of trying to open a GPU.
struct Gpu {
  std::unique_ptr<Device> device;  ///< Null if no GPU can be used.
  std::string bus_id;  ///< The PCI address, which identifies a GPU whatever each rank's numbering.
  std::string uuid;    ///< Unlike the address, this differs between the slices of one GPU (MIG).
  std::string obstacle;  ///< Why there is no device.
  bool present = false;  ///< Whether a GPU was seen, usable or not.
};

/// Opens visible GPU number `first + node_rank`, modulo the number of visible GPUs. Throws an
/// `InputError` if GPUs are visible, but none has the number `first`.
Gpu open_gpu(int first, int node_rank, int threads);

/// Captures what `work` queues in the compute stream as a CUDA graph, without running it. Each call
/// of the returned function launches the graph. `work` must not allocate or wait for the device.
std::function<void()> record_graph(Device& device, const std::function<void()>& work);

}  // namespace lockstep::exec
