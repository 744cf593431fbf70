/// Sets of replicas as commands: their reports, signals, kills and failures.
#include "cli/job.hpp"

namespace lockstep::test {
namespace {

constexpr const char* kSmallSet =
    "gauge run --backend cpu --group u1 --size 8,8 --beta 2 --replicas 5 ";

TEST_CASE("a signal to one rank stops all groups, and a kill loses nothing",
          "[.replica-commands]") {
  const Shell shell;
  const auto exists = [&](const char* name) {
    return std::filesystem::exists(shell.folder / name);
  };
  {
    Job job(shell, 3,
            kSmallSet + std::string("--updates 1000000 --concurrent 2 --output set.h5 --json"));
    REQUIRE(wait_until([&] { return exists("set.r004.h5") && job.has_started(); }));
    kill(job.processes().back(), SIGUSR1);
    const Outcome stopped = job.wait();
    CHECK(stopped.status == 3);
    check_mentions(nlohmann::json::parse(stopped.out).at("stopped"), "stopped by SIGUSR1");
  }
  {
    Job job(shell, 2,
            kSmallSet + std::string("--updates 400 --checkpoint-every 20 --output killed.h5"));
    REQUIRE(wait_until([&] { return exists("killed.r002.h5.previous"); }));
  }
  const nlohmann::json resumed =
      shell.lockstep(3, "gauge run --backend cpu --output killed.h5 --resume --json").json();
  const nlohmann::json whole =
      shell.lockstep(0, kSmallSet + std::string("--updates 400 --json")).json();
  for (const char* key : {"digest", "plaquette", "plaquette_error", "plaquette_agreement"}) {
    CHECK(resumed.at(key) == whole.at(key));
  }
  for (int i = 0; i < 5; ++i) {
    for (const char* key : {"beta", "plaquette", "digest"}) {
      CHECK(resumed.at("replicas").at(i).at(key) == whole.at("replicas").at(i).at(key));
    }
  }
}

TEST_CASE("a chain of jobs with no time to spare finishes a set", "[.replica-commands]") {
  const Shell shell;
  const std::string words = kSmallSet + std::string("--updates 2 --json");
  Outcome part{.status = 3};
  int parts = 0;
  for (; part.status == 3 && parts < 12; ++parts) {
    part = shell.lockstep(0, words + " --output set.h5 --resume-or-start --max-time 0.001s");
  }
  CHECK(parts > 2);
  CHECK(part.json().at("digest") == shell.lockstep(0, words).json().at("digest"));
}

TEST_CASE("one replica's failure stops the others at a checkpoint", "[.replica-commands]") {
  const Shell shell;
  const std::string words = "gauge run --backend cpu --group u1 --size 8,8 --beta 2 ";
  REQUIRE(shell.lockstep(0, words + "--updates 1 --output start.r000.h5").status == 0);
  check_one_error(
      shell.lockstep(
          3, words + "--replicas 2 --updates 1000000 --start 'start.{}.h5' --output set.h5"),
      "replica r001: start.r001.h5");
  CHECK(std::filesystem::exists(shell.folder / "set.r000.h5"));
}

TEST_CASE("a list with a bad alignment fits the others, and has status 2", "[.replica-commands]") {
  const Shell shell;
  shell.folder.write("bad.aln", "ACGU\nAC\n");
  shell.folder.write("list", "bad.aln\n" +
                                 environment("LOCKSTEP_TEST_INPUTS", LOCKSTEP_TEST_INPUTS) +
                                 "/potts/planted.aln\n");
  const Outcome outcome = shell.lockstep(2, "potts fit --list list -n 1 --json");
  CHECK(outcome.status == 2);
  check_mentions(outcome.err, "alignment bad is not fitted: bad.aln");
  CHECK(nlohmann::json::parse(outcome.out).at("fitted") == 1);
  CHECK(std::filesystem::exists(shell.folder / "planted.mat"));

  std::filesystem::create_directory(shell.folder / "other");
  shell.folder.write("other/bad.aln", "");
  shell.folder.write("other/list", "bad.aln\n");
  check_one_error(shell.lockstep(2, "potts fit --list other/list"),
                  "may be the file in the working folder or other/bad.aln");
}

TEST_CASE("options that make no set are refused by name", "[.replica-commands]") {
  const Shell shell;
  for (const auto& [words, cause] :
       {std::pair{"gauge run --replicas 0", "--replicas cannot be '0'"},
        {"gauge run --beta 5.7,5.7", "beta 5.7 is listed twice"},
        {"gauge run --beta 5.7,x", "--beta cannot be '5.7,x'"},
        {"gauge run --replicas 2 --replica-index 1", "--replica-index makes a single run"},
        {"gauge run --concurrent 2", "--concurrent has no effect without --replicas"},
        {"gauge run --replicas 2 --grid 1,1,1,2", "is for each replica"},
        {"gauge run --replicas 2 --output typo.h5 --resume", "nothing to resume"},
        {"potts fit --list list a.aln", "--list replaces ALIGNMENT"},
        {"potts fit", "ALIGNMENT is required"}}) {
    check_one_error(shell.lockstep(0, words), cause);
  }
}

}  // namespace
}  // namespace lockstep::test
