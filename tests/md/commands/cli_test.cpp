/// The molecular dynamics commands, as a user starts them.
#include <array>
#include <filesystem>

#include "cli/job.hpp"
#include "cli/shell.hpp"
#include "md/formats/samples.hpp"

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
        .lockstep(ranks, on_glycol("run",
                                   fmt::format("--input {} --trajectory-every 250 {}",
                                               glycol("toml"), flags),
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

TEST_CASE("a torn bond gets a warning, and another system a notice", "[.cli][md-cli]") {
  const Shell shell;
  const std::string pdb = read_file(glycol("pdb"));
  shell.folder.write("torn.pdb",
                     replaced(pdb, "   0.960   0.000   0.000", "   0.960   0.000  30.000"));
  check_mentions(shell.lockstep(0, on_glycol("energy", "", "torn.pdb")).json()["warnings"][0],
                 "atoms 0 and 1 (counted from 0) are 3 nm apart");

  CHECK(shell.lockstep(0, on_glycol("run", "--steps 0 --output start.h5")).status == 0);
  shell.folder.write("other.xml", replaced(read_file(glycol("xml")), "78.5", "40"));
  check_mentions(shell.lockstep(0, "md energy other.xml start.h5").err, "differs in its solvent");
}

TEST_CASE("each MD command has the digest of its C++ call, also after a resume", "[.cli][md-cli]") {
  const Shell shell;
  shell.folder.write("prmtop", kPrmtop);
  shell.folder.write("inpcrd", kInpcrd);
  const auto command = [&](const std::string& words) {
    const nlohmann::json result = shell.lockstep(0, words + " --json").json();
    return result["digest"].get<std::string>();
  };
  command("md run prmtop inpcrd --steps 5 --salt 0.1 --temperature 350 --state leg.xml");
  for (const std::string name : {"energy", "minimize", "run"}) {
    for (const char* start : {"inpcrd", "leg.xml"}) {
      const std::string words = fmt::format("md {} prmtop {}", name, start);
      CHECK(shell.library_digest(words) == command(words));
    }
    if (name != "energy") {
      const std::string words = fmt::format("md {} prmtop leg.xml", name);
      command(fmt::format("{} --salt 0.3 --steps 3 --output {}.h5", words, name));
      CHECK(shell.library_digest(fmt::format("{} {}.h5 9", words, name)) ==
            command(words + " --salt 0.3 --steps 9"));
    }
  }
}

TEST_CASE("a default MD run is in equilibrium, and has no warning", "[.cli][md-cli]") {
  const Shell shell;
  const nlohmann::json result = shell.lockstep(0, on_glycol("run", "")).json();
  CHECK(result["warnings"].empty());
  CHECK(result["parameters"]["discard"] == "auto");
  CHECK((result["discarded"] >= 1500 && result["discarded"] < 10'000));
  check_near(result["temperature"], 300, 50);
}

TEST_CASE("a log with added lines is left alone, and a minimisation hands on a run's settings",
          "[.cli][md-cli]") {
  const Shell shell;
  const std::string words = "--steps 200 --temperature 350 --output a.h5 --log a.csv";
  CHECK(shell.lockstep(0, on_glycol("run", words)).status == 0);
  const std::string log = read_file(shell.folder / "a.csv");
  for (const char* added : {"# a note\n", "100,0.2,1,1,2,300\n"}) {
    shell.folder.write("a.csv", log + added);
    check_one_error(shell.lockstep(2, on_glycol("run", words + " --resume")), "is not this run's");
    CHECK(read_file(shell.folder / "a.csv") == log + added);
  }
  shell.folder.write("a.csv", log + "300,0.6,1,1,2,300\n40");  // As a kill leaves it.
  CHECK(shell.lockstep(2, on_glycol("run", words + " --resume")).status == 0);
  CHECK(read_file(shell.folder / "a.csv") == log);

  CHECK(shell.lockstep(0, on_glycol("minimize", "--steps 3 --state least.xml", "a.h5")).status ==
        0);
  CHECK(shell.lockstep(0, on_glycol("run", "--steps 1", "least.xml"))
            .json()["parameters"]["temperature"] == 350);
}

TEST_CASE("a minimisation keeps its result under a name that no file has", "[.cli][md-cli]") {
  const Shell shell;
  shell.folder.write("glycol.minimized.xml", "precious");
  const nlohmann::json least = shell.lockstep(2, on_glycol("minimize", "--steps 5")).json();
  CHECK(least["state"] == "glycol.minimized.2.xml");
  CHECK(read_file(shell.folder / "glycol.minimized.xml") == "precious");
  CHECK(shell.lockstep(0, on_glycol("energy", "", least["state"])).json()["total"] ==
        least["total"]);
}

TEST_CASE("an MD run that is resumed from another folder keeps to its files", "[.cli][md-cli]") {
  const Shell shell;
  const auto files = [](char stem) {
    return fmt::format(
        "--report-every 5 --trajectory-every 5 --restrain heavy --reference ref.pdb --log {0}.csv "
        "--state {0}.xml --trajectory {0}.dcd --output {0}.h5 --steps ",
        stem);
  };
  shell.folder.write("ref.pdb", read_file(glycol("pdb")));
  REQUIRE(shell.lockstep(0, on_glycol("run", files('a') + "10")).status == 0);
  REQUIRE(shell.lockstep(0, on_glycol("run", files('b') + "30")).status == 0);
  std::filesystem::create_directory(shell.folder / "elsewhere");
  const Outcome moved =
      shell.start(0, "env",
                  fmt::format("-C elsewhere '{}' {}", environment("LOCKSTEP_TEST_PROGRAM"),
                              on_glycol("run", "--output ../a.h5 --resume --steps 20")));
  CHECK(moved.json()["log"] == "../a.csv");
  CHECK(std::filesystem::is_empty(shell.folder / "elsewhere"));
  REQUIRE(shell.lockstep(0, on_glycol("run", "--output a.h5 --resume --steps 30")).status == 0);
  for (const std::string ending : {".csv", ".xml", ".dcd"}) {
    CHECK(read_file(shell.folder / ("a" + ending)) == read_file(shell.folder / ("b" + ending)));
  }
}

TEST_CASE("two MD jobs can't share a state or a file of forces", "[.cli][md-cli]") {
  const Shell shell;
  const Job first(shell, 0, on_glycol("run", "--steps 1e9 --state end.xml --log first.csv"));
  REQUIRE(wait_until([&] { return std::filesystem::exists(shell.folder / "first.csv"); }));
  for (const std::string& words :
       {on_glycol("run", "--steps 1 --state end.xml"), on_glycol("minimize", "--state end.xml"),
        on_glycol("energy", "--forces end.xml")}) {
    check_one_error(shell.lockstep(0, words), "end.xml: is locked");
  }
}

TEST_CASE("an MD file that unpacks past a limit is refused while it is read", "[.cli][md-cli]") {
#ifdef __SANITIZE_ADDRESS__
  skip("the address sanitizer can't run under a cap on memory");
  return;
#endif
  const Shell shell;
  shell.folder.write("prmtop", kPrmtop);
  shell.folder.write("inpcrd", kInpcrd);
  const std::string atom = "ATOM      1  C   UNK A   1       0.000   0.000   0.000\n";
  const std::vector<std::array<std::string, 4>> cases{
      {"huge inpcrd", "<System><Particles>", "<Particle mass=\"1\"/>", "more atoms than the limit"},
      {"huge inpcrd", "<System>", "<a/>", "XML elements and attributes"},
      {"huge inpcrd", "<System><!--", "words ", "bytes, the limit for 0 atoms"},
      {"huge inpcrd", kPrmtop, "  1.00000000E+00\n", "bytes, the limit for 4 atoms"},
      {"prmtop huge", "<State><Positions>", "<Position/>", "more atoms than the limit"},
      {"prmtop huge", kInpcrd, "\n", "bytes, the limit for 4 atoms"},
      {"prmtop huge", kInpcrd, "1 ", "has a line longer than"},
      {"prmtop huge", "REMARK\n", atom, "bytes, the limit for 4 atoms"}};
  // Gzip files may be joined, so a megabyte is packed once, and makes a gigabyte.
  const auto write_huge = [&](const std::string& head, const std::string& item) {
    std::string megabyte;
    while (megabyte.size() < 1'000'000) {
      megabyte += item;
    }
    std::string bytes = read_file(shell.folder.write_gzip("head", head));
    const std::string packed = read_file(shell.folder.write_gzip("piece", megabyte));
    for (int piece = 0; piece < 1000; ++piece) {
      bytes += packed;
    }
    shell.folder.write("huge", bytes);
  };
  const auto capped = [&](const std::string& files) {
    return shell.start(
        0, "bash",
        fmt::format(R"(-c "ulimit -v 1500000; exec '{}' md energy {} --backend cpu --threads 1")",
                    environment("LOCKSTEP_TEST_PROGRAM"), files));
  };
  for (const auto& [files, head, item, cause] : cases) {
    write_huge(head, item);
    check_one_error(capped(files), cause);
  }
  write_huge(kPdb, kPdb);
  const Outcome models = capped("prmtop huge");
  CHECK(models.status == 0);
  check_mentions(models.err, "only the first model");
}

TEST_CASE("bad MD input gives one error, and loses no file", "[.cli][md-cli]") {
  const Shell shell;
  shell.folder.write("mine.dcd", "precious");
  shell.folder.write("mine", read_file(glycol("pdb")));
  shell.folder.write("one.inpcrd", "one atom\n1\n0.0 0.0 0.0\n");
  check_one_error(shell.lockstep(3, on_glycol("energy", "", "one.inpcrd")),
                  "1 atoms, and the system has 38");
  check_one_error(shell.lockstep(2, on_glycol("run", "", "missing.pdb")), "missing.pdb");
  check_one_error(shell.lockstep(2, on_glycol("run", "--trajectory mine.dcd")),
                  "mine.dcd: already exists");
  check_one_error(shell.lockstep(0, on_glycol("run", "--state mine --overwrite", "mine")),
                  "is an input too");
  check_one_error(shell.lockstep(0, on_glycol("energy", "--solvent obc2")), "is for a prmtop");
  check_one_error(shell.lockstep(0, on_glycol("run", "--trajectory t.trr")), "is a DCD file");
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
