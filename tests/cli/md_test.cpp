/// The molecular dynamics commands, as a user starts them.
#include "cli/shell.hpp"

namespace lockstep::test {
namespace {

std::string glycol(const std::string& extension) {
  return environment("LOCKSTEP_TEST_INPUTS", LOCKSTEP_TEST_INPUTS) + "/md/glycol." + extension;
}

std::string on_glycol(const std::string& command, const std::string& flags,
                      const std::string& coordinates = glycol("pdb")) {
  return fmt::format("md {} {} {} --json {}", command, glycol("xml"), coordinates, flags);
}

TEST_CASE("the MD example minimises, runs and resumes, alike on any ranks", "[.cli][md-cli]") {
  const Shell shell;
  const nlohmann::json start = shell.lockstep(0, on_glycol("energy", "--forces f.txt")).json();
  CHECK(start["terms"]["GBSAOBCForce"] < 0);
  CHECK(std::ranges::count(read_file(shell.folder / "f.txt"), '\n') == 38);
  const nlohmann::json least = shell.lockstep(0, on_glycol("minimize", "--state min.xml")).json();
  CHECK(least["total"] < start["total"]);
  CHECK(shell.lockstep(3, on_glycol("energy", "", "min.xml")).json()["total"] == least["total"]);

  const auto run = [&](int ranks, const std::string& flags) {
    return shell
        .lockstep(ranks,
                  on_glycol("run", fmt::format("--input {} --discard 0 {}", glycol("toml"), flags),
                            "min.xml"))
        .json();
  };
  const nlohmann::json whole = run(0, "--steps 500 --trajectory a.dcd");
  CHECK(whole["ns_per_day"] > 0);
  CHECK(run(4, "--steps 260 --trajectory b.dcd --output run.h5")["frames"] == 1);
  CHECK(shell.lockstep(2, on_glycol("run", "--steps 500 --output run.h5 --resume", "min.xml"))
            .json()["digest"] == whole["digest"]);
  CHECK(read_file(shell.folder / "a.dcd") == read_file(shell.folder / "b.dcd"));
  CHECK(shell.lockstep(0, on_glycol("energy", "", "run.h5")).json()["total"] == whole["total"]);
}

TEST_CASE("Langevin holds its temperature at 1 fs, and Verlet its energy", "[.cli][md-cli]") {
  const Shell shell;
  const nlohmann::json warm =
      shell
          .lockstep(0, on_glycol("run",
                                 "--dt 0.001 --steps 100000 --temperature 320 --friction 20 "
                                 "--report-every 20 --discard 2000 --state warm.xml"))
          .json();
  CHECK(warm["temperature_error"] < 1.5);
  check_near(warm["temperature"], 320, 4 * warm["temperature_error"].get<double>());

  const nlohmann::json free =
      shell
          .lockstep(
              0, on_glycol("run", "--dt 0.0005 --steps 40000 --integrator verlet --report-every 20",
                           "warm.xml"))
          .json();
  check_near(free["drift"], 0, 5e-3);
}

TEST_CASE("a start that looks like a slip gets a notice", "[.cli][md-cli]") {
  const Shell shell;
  const std::string pdb = read_file(glycol("pdb"));
  shell.folder.write("torn.pdb",
                     replaced(pdb, "   0.960   0.000   0.000", "   0.960   0.000  30.000"));
  check_mentions(shell.lockstep(0, on_glycol("energy", "", "torn.pdb")).err,
                 "atoms 0 and 1 (counted from 0) are 3 nm apart");

  CHECK(
      shell.lockstep(0, on_glycol("run", "--steps 0 --velocities zero --output cold.h5")).status ==
      0);
  check_mentions(shell.lockstep(0, on_glycol("run", "--steps 1", "cold.h5")).err,
                 "velocities are all zero");
  shell.folder.write("other.xml", replaced(read_file(glycol("xml")), "78.5", "40"));
  check_mentions(shell.lockstep(0, "md energy other.xml cold.h5").err, "with other solvent;");
}

TEST_CASE("bad MD input gives one error, and loses no file", "[.cli][md-cli]") {
  const Shell shell;
  shell.folder.write("mine.dcd", "precious");
  shell.folder.write("one.inpcrd", "one atom\n1\n0.0 0.0 0.0\n");
  check_one_error(shell.lockstep(3, on_glycol("energy", "", "one.inpcrd")),
                  "1 atoms, and the system has 38");
  check_one_error(shell.lockstep(2, on_glycol("run", "", "missing.pdb")), "missing.pdb");
  check_one_error(shell.lockstep(2, on_glycol("run", "--trajectory mine.dcd")),
                  "mine.dcd: already exists");
  check_one_error(
      shell.lockstep(0, on_glycol("run", "--state one.inpcrd --overwrite", "one.inpcrd")),
      "is an input too");
  check_one_error(shell.lockstep(0, on_glycol("energy", "--solvent obc2")), "is for a prmtop");
  check_one_error(shell.lockstep(0, on_glycol("run", "--trajectory t.xtc")), "is a DCD file");
  check_one_error(shell.lockstep(0, on_glycol("run", "--dt 2")), "--dt");
  check_one_error(shell.lockstep(2, on_glycol("run", "--dt 0.05")), "in step ", 1);
  CHECK(read_file(shell.folder / "mine.dcd") == "precious");
}

TEST_CASE("the MD benchmark names its rows apart when it lacks the real systems",
          "[.cli][md-cli]") {
  const Shell shell;
  const nlohmann::json results = shell.lockstep(0, "bench md --json").json().at("results");
  CHECK(results[0]["name"] == "md.dhfr.generated");
  CHECK(results[2]["name"] == "md.nucleosome.generated");
  CHECK(results[2]["unit"] == "ns/day");
  check_one_error(shell.lockstep(0, "bench md --data ."), "holds no md/");
}

}  // namespace
}  // namespace lockstep::test
