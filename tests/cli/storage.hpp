/// Starts the `lockstep` program on the file system that programs/cluster_storage.cpp simulates.
#pragma once

#include <sstream>

#include "cli/shell.hpp"

namespace lockstep::test {

/// `settings` are the simulation's environment variables. A job that hangs is ended after a minute.
inline Outcome on_cluster_storage(const Shell& shell, int ranks, const std::string& settings,
                                  const std::string& words) {
  std::filesystem::remove(shell.folder / "accesses");
  return shell.start(
      ranks, "timeout",
      fmt::format(
          "--foreground -s KILL 60 env STORAGE_LOG=accesses {} LD_PRELOAD='{}' "
          "ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0 '{}' {} --backend cpu --json",
          settings, environment("LOCKSTEP_TEST_CLUSTER_STORAGE"),
          environment("LOCKSTEP_TEST_PROGRAM"), words));
}

/// Returns the numbers that the last job logged for one call, on files whose names contain `part`.
inline std::vector<std::int64_t> storage_accesses(const Shell& shell, const std::string& call,
                                                  const std::string& part) {
  std::istringstream log(read_file(shell.folder / "accesses"));
  std::vector<std::int64_t> numbers;
  std::string logged;
  std::int64_t number = 0;
  for (std::string name; log >> logged >> number >> name;) {
    if (logged == call && name.find(part) != std::string::npos) {
      numbers.push_back(number);
    }
  }
  REQUIRE_FALSE(numbers.empty());
  return numbers;
}

}  // namespace lockstep::test
