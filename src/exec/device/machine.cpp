/// Reads this process's CPUs and memory limits from Linux: /proc, control groups and resource
/// limits.

#include "exec/device/machine.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>

#include "exec/device/control_groups.hpp"
#include "lockstep/error.hpp"

namespace lockstep::exec {
namespace {

namespace fs = std::filesystem;

/// Returns the rest of the first line that starts with `key`, in a file such as /proc/meminfo.
std::optional<std::string> table_entry(const fs::path& table, std::string_view key) {
  std::ifstream in(table);
  for (std::string line; std::getline(in, line);) {
    if (line.starts_with(key)) {
      return line.substr(std::min(line.find_first_not_of(": \t", key.size()), line.size()));
    }
  }
  return std::nullopt;
}

std::uint64_t table_number(const fs::path& table, std::string_view key) {
  return std::strtoull(table_entry(table, key).value_or("0").c_str(), nullptr, 10);
}

}  // namespace

std::string to_string(Backend backend) { return backend == Backend::cuda ? "cuda" : "cpu"; }

std::string host_name() {
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "unknown";
}

std::string cpu_model() { return table_entry("/proc/cpuinfo", "model name").value_or("CPU"); }

std::vector<int> allowed_cpus(int process) {
  cpu_set_t mask;
  if (sched_getaffinity(process, sizeof mask, &mask) != 0) {
    return {0};
  }
  std::vector<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &mask)) {
      cpus.push_back(cpu);
    }
  }
  return cpus;
}

std::optional<double> cpu_quota() { return control_group_cpus(); }

std::uint64_t free_host_bytes() {
  const std::uint64_t available = table_number("/proc/meminfo", "MemAvailable") * 1024;
  const std::uint64_t bytes = available > 0 ? available : std::numeric_limits<std::int64_t>::max();
  return std::min(bytes, control_group_free_bytes().value_or(bytes));
}

std::optional<std::uint64_t> address_space_limit() {
  rlim_t min_limit = RLIM_INFINITY;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0) {
      min_limit = std::min(min_limit, limit.rlim_cur);
    }
  }
  return min_limit != RLIM_INFINITY ? std::optional(min_limit) : std::nullopt;
}

#if !LOCKSTEP_WITH_CUDA
Gpu open_gpu(int /*first*/, int /*node_rank*/, int /*threads*/) {
  return {.obstacle = "this build has no CUDA support"};
}
#endif

void Device::require_below_limit(std::uint64_t bytes) const {
  if (bytes > bytes_below_limit()) {
    throw InputError(fmt::format(
        "a rank needs {} more of its device's memory, and --device-memory leaves it only {}; use "
        "more ranks or a smaller problem",
        in_units(static_cast<double>(bytes)), in_units(static_cast<double>(bytes_below_limit()))));
  }
}

std::string in_units(double bytes) {
  constexpr std::array kUnits{"kB", "MB", "GB", "TB", "PB", "EB"};
  constexpr double kStep = 1000;
  std::size_t unit = 0;
  for (bytes /= kStep; bytes >= kStep && unit + 1 < kUnits.size(); bytes /= kStep) {
    ++unit;
  }
  return fmt::format("{:.4g} {}", bytes, kUnits[unit]);
}

}  // namespace lockstep::exec
