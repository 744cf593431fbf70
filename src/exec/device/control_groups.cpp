/// Finds this process's control groups through /proc, and reads their limits.

#include "exec/device/control_groups.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

namespace lockstep::exec {
namespace {

namespace fs = std::filesystem;

bool is_listed(const std::string& name, const std::string& comma_separated) {
  return ("," + comma_separated + ",").find("," + name + ",") != std::string::npos;
}

struct Membership {
  bool is_version_1 = false;
  fs::path group = "/";
};

/// A controller belongs to a version 1 hierarchy if one lists it, and otherwise to version 2's.
Membership membership(const std::string& controller) {
  Membership found;
  std::ifstream table("/proc/self/cgroup");
  std::string number;
  std::string controllers;
  std::string group;
  while (std::getline(table, number, ':') && std::getline(table, controllers, ':') &&
         std::getline(table, group)) {
    if (is_listed(controller, controllers)) {
      return {true, group};
    }
    if (controllers.empty()) {
      found.group = group;
    }
  }
  return found;
}

/// Returns the folders of this process's group and of its visible ancestors, each of which may set
/// a limit. SLURM sets its limits on the job and on the step, above the task's own group.
std::vector<fs::path> group_folders(const std::string& controller) {
  const Membership own = membership(controller);
  std::ifstream mounts("/proc/self/mountinfo");
  std::vector<fs::path> folders;
  for (std::string line; std::getline(mounts, line);) {
    std::istringstream fields(line);
    std::string skipped;
    std::string root;
    std::string mount_point;
    fields >> skipped >> skipped >> skipped >> root >> mount_point;
    while (fields >> skipped && skipped != "-") {
    }
    std::string type;
    std::string options;
    fields >> type >> skipped >> options;
    if (own.is_version_1 ? type != "cgroup" || !is_listed(controller, options)
                         : type != "cgroup2") {
      continue;
    }
    // A container mounts only its own part of the hierarchy.
    const fs::path below = own.group.lexically_relative(root);
    if (!below.empty() && *below.begin() != "..") {
      folders.emplace_back(mount_point);
      for (const fs::path& part : below) {
        folders.push_back(folders.back() / part);
      }
    }
  }
  return folders;
}

/// The page cache counts towards a group's limit too, but the kernel reclaims it on demand.
std::uint64_t anonymous_bytes(const fs::path& group) {
  std::ifstream table(group / "memory.stat");
  std::string key;
  for (std::uint64_t bytes = 0; table >> key >> bytes;) {
    if (key == "anon" || key == "total_rss") {
      return bytes;
    }
  }
  return 0;
}

}  // namespace

std::optional<double> control_group_cpus() {
  std::optional<double> least;
  for (const fs::path& group : group_folders("cpu")) {
    double time = 0;
    double period = 0;
    // Without a limit, the time is "max" in version 2, and -1 in version 1.
    if (!(std::ifstream(group / "cpu.max") >> time >> period)) {
      std::ifstream(group / "cpu.cfs_quota_us") >> time;
      std::ifstream(group / "cpu.cfs_period_us") >> period;
    }
    if (time > 0 && period > 0) {
      least = std::min(time / period, least.value_or(time / period));
    }
  }
  return least;
}

std::optional<std::uint64_t> control_group_free_bytes() {
  static const std::vector<fs::path> groups = group_folders("memory");
  std::optional<std::uint64_t> least;
  for (const fs::path& group : groups) {
    std::uint64_t limit = 0;
    if (std::ifstream(group / "memory.max") >> limit ||
        std::ifstream(group / "memory.limit_in_bytes") >> limit) {
      const std::uint64_t unused = limit - std::min(anonymous_bytes(group), limit);
      least = std::min(unused, least.value_or(unused));
    }
  }
  return least;
}

}  // namespace lockstep::exec
