/// The `lockstep` program, started as a user starts it.
#include "cli/shell.hpp"

namespace lockstep::test {
namespace {

constexpr const char* kSmallRun =
    "gauge run --size 4,4,3,5 --beta 5.7 --start hot --steps 2 --length 0.2 --warm-up off "
    "--discard 0 --json ";

TEST_CASE("the digest is the same on 1 to 4 ranks, and across a resume", "[.cli]") {
  const Shell shell;
  const std::string run = std::string(kSmallRun) + GENERATE("", "--c0 5/3 --precision single ");
  const nlohmann::json lone = shell.lockstep(0, run + "--updates 6").json();
  for (const char* key : {"plaquette", "plaquette_error", "acceptance"}) {
    CHECK(lone.at(key).is_number());
  }
  for (const int ranks : {2, 3, 4}) {
    CHECK(shell.lockstep(ranks, run + "--updates 6").json().at("digest") == lone.at("digest"));
  }
  const nlohmann::json first = shell.lockstep(3, run + "--updates 2 --output a.h5 --resume").json();
  CHECK(first.at("plaquette_error").is_null());
  const nlohmann::json second =
      shell.lockstep(2, "gauge run --json --updates 6 --output a.h5 --resume --grid 2,1,1,1")
          .json();
  CHECK(second.at("digest") == lone.at("digest"));
  CHECK(second.at("plaquette") == lone.at("plaquette"));
}

TEST_CASE("a run file converts to NERSC, and both measure alike", "[.cli]") {
  const Shell shell;
  CHECK(shell.lockstep(2, std::string(kSmallRun) + "--updates 2 --output a.h5").status == 0);
  CHECK(shell.lockstep(3, "gauge convert a.h5 a.nersc --format nersc").status == 0);
  check_one_error(shell.lockstep(2, "gauge convert a.h5 a.nersc"), "--overwrite");
  const nlohmann::json ours = shell.lockstep(0, "gauge measure a.h5 --json").json();
  const nlohmann::json theirs = shell.lockstep(4, "gauge measure a.nersc --json").json();
  for (const char* key : {"plaquette", "rectangle", "link_trace", "polyakov", "digest"}) {
    CHECK(ours.at(key) == theirs.at(key));
  }
  CHECK(shell.lockstep(2, "gauge run --start a.nersc --updates 1 --json")
            .json()["parameters"]["size"] == "4,4,3,5");

  std::string bytes = read_file(shell.folder / "a.nersc");
  bytes.back() ^= 1;
  shell.folder.write("flipped", bytes);
  shell.folder.write("short", bytes.substr(0, 5000));
  check_one_error(shell.lockstep(3, "gauge measure flipped --json"), "wrong checksum");
  check_one_error(shell.lockstep(3, "gauge run --start short"), "truncated");
}

TEST_CASE("the JSON has each warning that is printed, and none if all is well", "[.cli]") {
  const Shell shell;
  const Outcome outcome = shell.lockstep(2, "gauge run --size 4,4,4,1 --updates 2 --json");
  const nlohmann::json warnings = outcome.json().at("warnings");
  CHECK(warnings.size() == 2);
  for (const std::string warning : warnings) {
    check_mentions(outcome.err, "lockstep: warning: " + warning + '\n');
  }
  for (const char* words : {"info", "gauge run --size 4,4 --group u1 --beta 1 --updates 300"}) {
    CHECK(shell.lockstep(0, fmt::format("{} --backend cpu --json", words)).json().at("warnings") ==
          nlohmann::json::array());
  }
}

TEST_CASE("a rank that is bound to one core of several says so", "[.cli]") {
  const Shell shell;
  if (shell.lockstep(0, "info --backend cpu --json").json()["devices"][0]["threads"] < 2) {
    skip("there is only one core");
    return;
  }
  const std::string info =
      fmt::format("'{}' info --backend cpu", environment("LOCKSTEP_TEST_PROGRAM"));
  const std::string first_cpu = "$(awk '/Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)";
  check_mentions(
      shell.start(1, "env", fmt::format("-u OMP_NUM_THREADS taskset -c {} {}", first_cpu, info))
          .err,
      "--bind-to none");
  CHECK(shell.start(1, "env", info).err.find("--bind-to") == std::string::npos);
}

TEST_CASE("the memory check counts a limit on data", "[.cli]") {
#ifdef __SANITIZE_ADDRESS__
  skip("the address sanitizer can't run under a cap on memory");
  return;
#endif
  const std::string capped =
      fmt::format(R"(-c "ulimit -d 500000; exec '{}' gauge run --size 32,32,32,32 --backend cpu")",
                  environment("LOCKSTEP_TEST_PROGRAM"));
  check_one_error(Shell().start(0, "bash", capped), "too big for memory");
}

TEST_CASE("flags win over the input file", "[.cli]") {
  const Shell shell;
  shell.folder.write("in.toml", "size = [2, 2, 2, 2]\nbeta = 1\nupdates = 1\njson = true\n");
  const nlohmann::json found = shell.lockstep(2, "gauge run --beta 2 --input in.toml").json();
  CHECK(found["parameters"]["beta"] == 2);
  CHECK(found["parameters"]["size"] == "2,2,2,2");
  check_one_error(shell.lockstep(2, "gauge run --input in.toml --output in.toml --overwrite"),
                  "is an input too");
}

TEST_CASE("every example input runs", "[.cli]") {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(
           environment("LOCKSTEP_TEST_INPUTS", LOCKSTEP_TEST_INPUTS))) {
    if (entry.is_directory()) {  // A subfolder holds another application's inputs.
      continue;
    }
    const std::string small = "--size 4,4,4,4 --updates 1 --discard 0 --json";
    CHECK(Shell()
              .lockstep(0, fmt::format("gauge run --input '{}' {}", entry.path().string(), small))
              .json()
              .at("updates") == 1);
    ++count;
  }
  CHECK(count > 0);
}

TEST_CASE("bad usage gives one message and status 2", "[.cli]") {
  const Shell shell;
  check_one_error(shell.lockstep(3, "gauge run --size 4,4,4,2 --grid 1,1,1,3"), "no site");
  check_one_error(shell.lockstep(2, "gauge run --size 2000,2000,2000,2000"), "too big for memory");
  check_one_error(shell.lockstep(2, "gauge run --bta 6"), "nearest known one is --beta");
  for (const auto& [words, cause] : {std::pair{"gauge run --beta -1", "--beta cannot be '-1'"},
                                     {"gauge run --update metropolis", "'metropolis'"},
                                     {"gauge run --updates 5 --discard 6", "discard is 6"},
                                     {"gauge run --save-every 5", "--output"},
                                     {"gauge run --start lukewarm", "lukewarm: cannot be read"},
                                     {"gauge run --size 4 4 4 4", "unexpected argument '4'"},
                                     {"gauge run --output ''", "--output cannot be ''"},
                                     {"gauge run --output --resume", "--output"},
                                     {"gauge convert a.h5 a.h5 --overwrite", "can't end in .h5"},
                                     {"gauge measure", "FILE is required"},
                                     {"gauge walk", "unknown command 'walk'"},
                                     {"bench chess", "no benchmark for 'chess'"},
                                     {"", "no command"}}) {
    check_one_error(shell.lockstep(0, words), cause);
  }
}

TEST_CASE("an error on some ranks ends all, with one message", "[.cli]") {
  const std::filesystem::path program = environment("LOCKSTEP_TEST_FAILING_PROGRAM");
  check_one_error(Shell().start(4, program, GENERATE("2", "013")), "the planned failure");
}

TEST_CASE("a checkpoint that can't be written ends the job, and the last one stays", "[.cli]") {
  const Shell shell;
  const std::string run =
      "gauge run --size 10,10,10,10 --steps 1 --output a.h5 --resume --updates ";
  CHECK(shell.lockstep(0, run + "0").status == 0);
  const std::string before = read_file(shell.folder / "a.h5");
  // The file size limit is below the checkpoint's 5.8 MB, and above the size set for MPI's shared
  // memory segment.
  const std::string limited = fmt::format(
      R"(-c "trap '' XFSZ; ulimit -f 5000; OMPI_MCA_btl_sm_segment_size=4194304 exec '{}' {}1")",
      environment("LOCKSTEP_TEST_PROGRAM"), run);
  check_one_error(shell.start(GENERATE(1, 4), "bash", limited), "a.h5: no space left", 1);
  CHECK(read_file(shell.folder / "a.h5") == before);
}

TEST_CASE("info, help and the benchmark report once", "[.cli]") {
  const Shell shell;
  const nlohmann::json info = shell.lockstep(3, "info --json --backend cpu --threads 2").json();
  CHECK(info.at("transport") == "mpi");
  CHECK(info.at("devices").size() == 3);
  CHECK(info["devices"][2]["threads"] == 2);

  const std::string help = shell.lockstep(2, "gauge run --help").out;
  check_mentions(help, "--checkpoint-every");
  CHECK(help.find("--beta") == help.rfind("--beta"));

  const nlohmann::json bench = shell.lockstep(0, "bench gauge --size 4,4,4,4 --json").json();
  std::string names;
  for (const nlohmann::json& result : bench.at("results")) {
    names += result.at("name").get<std::string>() + ' ';
    CHECK(result.at("value").is_number());
  }
  check_mentions(
      names,
      "gauge.force.f64 gauge.force.f32 gauge.force_improved.f64 gauge.plaquette.f64 "
      "gauge.hmc_step.f64 gauge.sf_ratio gauge.halo_ratio gauge.halo_ratio_remote gauge.flow.f64 "
      "gauge.heatbath.f64 gauge.overrelax.f64");
}

}  // namespace
}  // namespace lockstep::test
