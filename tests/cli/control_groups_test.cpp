/// The program keeps to the limits of mock control groups, laid out as SLURM and Docker do.
#include "cli/storage.hpp"

namespace lockstep::test {
namespace {

using MockFiles = std::map<std::string, std::string>;

constexpr const char* kSlurmMounts =
    "26 25 0:23 / /sys/fs/cgroup/unified rw shared:5 - cgroup2 cgroup2 rw\n"
    "30 25 0:27 / /sys/fs/cgroup/cpuset rw shared:9 - cgroup cgroup rw,cpuset\n"
    "31 25 0:28 / /sys/fs/cgroup/cpu,cpuacct rw shared:10 - cgroup cgroup rw,cpu,cpuacct\n"
    "32 25 0:29 / /sys/fs/cgroup/memory rw shared:11 - cgroup cgroup rw,memory\n";

/// Each layout allows one CPU, and leaves 2 MB of a limit of 5 MB.
std::map<std::string, MockFiles> control_group_layouts() {
  const std::string memory = "sys/fs/cgroup/memory/slurm/uid_7/job_9/";
  const std::string cpu = "sys/fs/cgroup/cpu,cpuacct/slurm/uid_7/job_9/";
  const std::string statistics = "cache 1000000\nrss 0\ntotal_cache 1000000\ntotal_rss 3000000\n";
  return {{"SLURM, version 1",
           {{"proc/self/mountinfo", kSlurmMounts},
            {"proc/self/cgroup",
             "5:cpuset:/\n4:memory:/slurm/uid_7/job_9/step_0\n"
             "3:cpu,cpuacct:/slurm/uid_7/job_9/step_0\n0::/system.slice/slurmd.service\n"},
            {memory + "memory.limit_in_bytes", "5000000\n"},
            {memory + "memory.stat", statistics},
            {memory + "step_0/memory.limit_in_bytes", "9223372036854771712\n"},
            {cpu + "cpu.cfs_quota_us", "100000\n"},
            {cpu + "cpu.cfs_period_us", "100000\n"},
            {cpu + "step_0/cpu.cfs_quota_us", "-1\n"},
            {cpu + "step_0/cpu.cfs_period_us", "100000\n"}}},
          {"Docker, version 1",
           {{"proc/self/mountinfo",
             "31 25 0:28 /docker/a /sys/fs/cgroup/cpu ro - cgroup cgroup rw,cpu\n"
             "32 25 0:29 /docker/a /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n"},
            {"proc/self/cgroup", "4:memory:/docker/a\n3:cpu:/docker/a\n"},
            {"sys/fs/cgroup/memory/memory.limit_in_bytes", "5000000\n"},
            {"sys/fs/cgroup/memory/memory.stat", statistics},
            {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n"},
            {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000\n"}}},
          {"version 2",
           {{"proc/self/mountinfo", "26 25 0:23 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n"},
            {"proc/self/cgroup", "0::/job_9/step_0\n"},
            {"sys/fs/cgroup/job_9/memory.max", "5000000\n"},
            {"sys/fs/cgroup/job_9/memory.stat", "anon 3000000\nfile 1000000\n"},
            {"sys/fs/cgroup/job_9/cpu.max", "100000 100000\n"},
            {"sys/fs/cgroup/job_9/step_0/memory.max", "max\n"},
            {"sys/fs/cgroup/job_9/step_0/cpu.max", "max 100000\n"}}}};
}

TEST_CASE("control groups of either version limit the memory and the threads", "[.cli][storage]") {
  for (const auto& [layout, files] : control_group_layouts()) {
    CAPTURE(layout);
    const Shell shell;
    for (const auto& [name, text] : files) {
      std::filesystem::create_directories(std::filesystem::path(shell.folder / name).parent_path());
      shell.folder.write(name, text);
    }
    const auto run = [&](const std::string& words) {
      return on_cluster_storage(shell, 0, "STORAGE_CGROUPS=.", words);
    };
    CHECK(run("info").json().at("devices").at(0).at("threads") == 1);
    check_one_error(run("gauge run --size 8,8,8,16 --updates 1"), " 2 MB");
  }
}

}  // namespace
}  // namespace lockstep::test
