/// Bad GPUs, a failing NCCL and lost ranks, with mocks in place of the hardware.
#include "cli/job.hpp"

namespace lockstep::test {
namespace {

/// Runs programs/mock_gpu.cpp on two ranks, with these variables set.
Outcome with_mock_gpus(const std::string& variables, const std::string& words) {
  return Shell().start(2, "env",
                       fmt::format("LD_LIBRARY_PATH='{}':\"$LD_LIBRARY_PATH\" {} '{}' {}",
                                   environment("LOCKSTEP_TEST_MOCK_NCCL", "/"), variables,
                                   environment("LOCKSTEP_TEST_MOCK_GPU"), words));
}

bool lacks_mock_nccl() {
  const bool lacks = environment("LOCKSTEP_TEST_MOCK_NCCL").empty();
  if (lacks) {
    skip("this build has no NCCL");
  }
  return lacks;
}

Outcome with_variables(const Shell& shell, int ranks, const std::string& variables,
                       const std::string& words) {
  return shell.start(
      ranks, "env",
      fmt::format("{} '{}' {}", variables, environment("LOCKSTEP_TEST_PROGRAM"), words));
}

TEST_CASE("one unusable GPU is an error, in a batch job or not", "[.network]") {
  for (const char* kind : {"one-bad", "one-none"}) {
    const Outcome outcome = with_mock_gpus("", kind + std::string(" auto nothing"));
    check_one_error(outcome,
                    "has no usable GPU: the mock's fault; --backend cpu runs without them");
    check_mentions(outcome.err, "rank 1 on ");
  }
}

TEST_CASE("a job that was given GPUs doesn't fall back to the CPU", "[.network]") {
  const Shell shell;
  const std::string hidden = "CUDA_VISIBLE_DEVICES=99 ";
  for (const char* grant : {"SLURM_GPUS_ON_NODE=4", "SLURM_JOB_GPUS=0", "SLURM_STEP_GPUS=2,3",
                            "SLURM_GPUS_PER_NODE=a100:4", "SLURM_GPUS_PER_TASK=1", "PBS_JOBID=7"}) {
    check_one_error(with_variables(shell, 0, hidden + grant, "info"), "this job has GPUs, but ");
  }
  CHECK(with_variables(shell, 0, hidden + "SLURM_JOB_GPUS=0", "info --backend cpu").status == 0);
  const std::string none = "CUDA_VISIBLE_DEVICES=NoDevFiles SLURM_JOB_ID=7 SLURM_GPUS_ON_NODE=0";
  CHECK(with_variables(shell, 0, none, "info --json").json().at("backend") == "cpu");
}

TEST_CASE("ranks divide a GPU's memory, but not that of their own slices", "[.network]") {
  CHECK(with_mock_gpus("", "shared auto nothing").json().at("free_bytes") == 5'000'000'000);
  const nlohmann::json slices = with_mock_gpus("", "slices auto nothing").json();
  CHECK(slices.at("free_bytes") == 10'000'000'000);
  CHECK(slices.at("transport") == "mpi");  // NCCL refuses ranks with one PCI address.
}

TEST_CASE("NCCL connects at the start, and only halos limit its blocks", "[.network]") {
  if (lacks_mock_nccl()) {
    return;
  }
  const Outcome idle = with_mock_gpus("", "sound auto groups");
  check_mentions(idle.err, "communicator with 4 channels");
  CHECK(idle.json().at("transport") == "nccl");
  CHECK(idle.json().at("free_bytes") == 10'000'000'000 - (1 << 30));
  CHECK(idle.json().at("gpus") == nlohmann::json::array({"0", "1"}));
  CHECK(idle.json().at("ranks_for_12_gb") == 2);

  const Outcome busy = with_mock_gpus("", "sound auto exchange");
  CHECK(busy.status == 0);
  check_mentions(busy.err, "100 bytes with a limit of 0 blocks");
  check_mentions(busy.err, "200 bytes with a limit of 16 blocks");
}

TEST_CASE("messages go by MPI if NCCL fails its trial, or hangs in it", "[.network]") {
  if (lacks_mock_nccl()) {
    return;
  }
  for (const auto& [variables, cause] :
       {std::pair{"MOCK_NCCL=unreachable", "on rank 1, NCCL could not exchange messages"},
        {"MOCK_NCCL=silent LOCKSTEP_PEER_TIMEOUT=2s", "it took over 6 s"}}) {
    const nlohmann::json found = with_mock_gpus(variables, "sound auto exchange").json();
    CHECK(found.at("transport") == "mpi");
    check_mentions(found.at("notices").at(0), cause);
    check_mentions(found.at("notices").at(0), "--gpu-bind=none");
  }
  check_one_error(with_mock_gpus("MOCK_NCCL=unreachable", "sound nccl exchange"),
                  "transport nccl was asked for, but NCCL failed a trial exchange");
}

TEST_CASE("a fault of NCCL's network ends the job, whether NCCL reports it or not", "[.network]") {
  if (lacks_mock_nccl()) {
    return;
  }
  check_one_error(with_mock_gpus("MOCK_NCCL=late_error", "sound auto hang"),
                  "lost contact with its peers: NCCL reports: remote process exited", 4);
  const Outcome unreported = with_mock_gpus("LOCKSTEP_PEER_TIMEOUT=1s", "sound auto hang");
  CHECK(unreported.status == 4);
  check_mentions(unreported.err, "its GPU has waited for NCCL for 10 s");
}

TEST_CASE("check warns if all of NCCL's links are slower than MPI's", "[.network]") {
  if (lacks_mock_nccl()) {
    return;
  }
  const nlohmann::json found = with_mock_gpus("MOCK_NCCL=slow", "sound auto links").json();
  check_mentions(found.at("warnings").dump(), "so NCCL is not using the fast network");
}

TEST_CASE("a rank that stops answering ends the job, and a suspended job goes on", "[.network]") {
  const Shell shell;
  setenv("LOCKSTEP_PEER_TIMEOUT", "2s", 1);  // NOLINT(concurrency-mt-unsafe)
  Job job(shell, 3, "gauge run --backend cpu --size 4,4,4,4 --updates 10000000 --output run.h5");
  unsetenv("LOCKSTEP_PEER_TIMEOUT");  // NOLINT(concurrency-mt-unsafe)
  REQUIRE(wait_until([&] { return std::filesystem::exists(shell.folder / "run.h5"); }));
  const auto signal_all = [&](int number) {
    for (const pid_t process : job.processes()) {
      kill(process, number);
    }
  };
  signal_all(SIGSTOP);
  std::this_thread::sleep_for(std::chrono::seconds(3));
  signal_all(SIGCONT);
  std::this_thread::sleep_for(std::chrono::seconds(3));
  REQUIRE_FALSE(job.has_ended());

  kill(job.processes().back(), SIGSTOP);
  check_one_error(job.wait(), "lost contact with rank ", 4);
}

TEST_CASE("a bad peer time-out is refused", "[.network]") {
  check_one_error(with_variables(Shell(), 2, "LOCKSTEP_PEER_TIMEOUT=soon", "info"),
                  "LOCKSTEP_PEER_TIMEOUT cannot be 'soon'");
}

}  // namespace
}  // namespace lockstep::test
