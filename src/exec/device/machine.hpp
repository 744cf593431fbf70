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

/// The CPUs that a process may run on. Process 0 is this one.
std::vector<int> allowed_cpus(int process = 0);

/// A control group's limit on CPU time, in CPUs.
std::optional<double> cpu_quota();

/// Host memory that can still be had: the least of what is available and a control group's limit.
std::uint64_t free_host_bytes();

/// This process's own limit on address space or data (`ulimit -v` and `-d`), whichever is less.
std::optional<std::uint64_t> address_space_limit();

/// Such as "1.5 GB".
std::string in_units(double bytes);

std::unique_ptr<Device> open_cpu(int threads);

struct Gpu {
  std::unique_ptr<Device> device;  ///< Null if none can be used.
  std::string bus_id;              ///< Tells the GPUs of a node apart, whatever each rank sees.
  std::string obstacle;            ///< Why there is no device.
  bool present = false;            ///< Whether a GPU was seen, usable or not.
};

/// Opens visible GPU number `first + node_rank`, modulo the count of those visible. Throws an
/// `InputError` if there are some, but none numbered `first`.
Gpu open_gpu(int first, int node_rank, int threads);

/// Records what `work` queues in a GPU's compute stream, and runs none of it. Each call of the
/// result queues it all in one launch. `work` must not allocate or wait for the device.
std::function<void()> record_graph(Device& device, const std::function<void()>& work);

}  // namespace lockstep::exec
