/// The Potts commands, as a user starts them.
#include <sstream>

#include "cli/shell.hpp"

namespace lockstep::test {
namespace {

constexpr const char* kSmallAlignment = "MKVLEWA\nMKVLEWA\nMRVIDW-\nLRVIDFA\nMKILEF-\n";

std::vector<double> numbers_in(const std::string& path) {
  std::istringstream text(read_file(path));
  return {std::istream_iterator<double>(text), {}};
}

TEST_CASE("the Potts example finds its planted contacts, alike on any ranks", "[.cli][potts-cli]") {
  const Shell shell;
  const std::string folder = environment("LOCKSTEP_TEST_INPUTS", LOCKSTEP_TEST_INPUTS) + "/potts/";
  const std::string command =
      fmt::format("potts fit {0}planted.aln s.mat --contacts {0}planted.contacts --json", folder);
  const nlohmann::json first =
      shell.lockstep(0, command + " --ranked r.tsv --mutations m.tsv --model m.h5").json();
  CHECK(first["precision"][0]["top"] == "L/5");
  CHECK(first["precision"][0]["precision"] == 1);
  CHECK(first["precision"][1]["contacts"] == 10);
  CHECK(first["objective"] < first["objective_start"]);
  CHECK(read_table(shell.folder / "r.tsv").size() == 34 * 35 / 2);
  CHECK(read_table(shell.folder / "m.tsv").at(0).at("position") == "1");
  const std::string scores = read_file(shell.folder / "s.mat");

  check_one_error(shell.lockstep(0, command + " --ranked m.tsv --output run.h5 --resume-or-start"),
                  "m.tsv: already exists");
  CHECK(shell.lockstep(2, command + " -n 2 --output run.h5").json()["stop"] == "iterations");
  CHECK(shell.lockstep(3, command + " -n 250 --output run.h5 --resume").json()["digest"] ==
        first["digest"]);
  CHECK(read_file(shell.folder / "s.mat") == scores);

  CHECK(shell.lockstep(2, "potts generate again.aln --contacts again.contacts").status == 0);
  CHECK(read_file(shell.folder / "again.aln") == read_file(folder + "planted.aln"));
  CHECK(read_file(shell.folder / "again.contacts") == read_file(folder + "planted.contacts"));
}

TEST_CASE("CCMpred's flags mean what they mean there", "[.cli][potts-cli]") {
  const Shell shell;
  shell.folder.write("a.aln", kSmallAlignment);
  const auto run = [&](const std::string& flags) {
    return shell.lockstep(0, fmt::format("potts fit {} a.aln s.mat --json", flags)).json();
  };
  const nlohmann::json start = run("-n 0 -d 0");
  CHECK(start["objective"] == start["objective_start"]);
  CHECK(start["neff"] == 4);
  CHECK(numbers_in(shell.folder / "s.mat") == std::vector<double>(49));
  CHECK(run("-n0 -w 1")["neff"] == 5);
  CHECK(run("-e 10 -k 3")["iterations"] == 3);
  CHECK(run("-l 100")["objective"] > run("-l 0.01")["objective"]);
  CHECK(run("-d 0 -t 2")["backend"] == "cpu");
  check_mentions(shell.lockstep(0, "potts fit -d 0 -t 7 a.aln /dev/null").err, "threads a rank: 7");
  CHECK(shell.lockstep(0, "potts fit -t 7 -d 0 a.aln /dev/null --threads 3").err.find("rank: 3") !=
        std::string::npos);

  const nlohmann::json fitted = run("-d -1 -r m.raw -A");
  CHECK(fitted["backend"] == "cpu");
  std::vector<double> scores = numbers_in(shell.folder / "s.mat");
  CHECK(std::ranges::count(scores, 0) == 7);
  check_near(run("-i m.raw -r m.raw -n 0 -AR")["objective"], fitted["objective"], 1e-5);
  scores = numbers_in(shell.folder / "s.mat");
  CHECK(std::ranges::count(scores, 0) == 9);
  CHECK(std::ranges::max(scores) == 1);
}

TEST_CASE("bad Potts input gives one error, and loses no file", "[.cli][potts-cli]") {
  const Shell shell;
  shell.folder.write("a.aln", kSmallAlignment);
  shell.folder.write("b.aln", kSmallAlignment);
  shell.folder.write("ragged.aln", "MKV\nMK\n");
  shell.folder.write("mine.tsv", "1\t9\n");
  shell.folder.write("far.contacts", "1 9\n");
  const auto refuses = [&](int ranks, const std::string& words, const std::string& cause) {
    check_one_error(shell.lockstep(ranks, "potts fit " + words), cause);
  };
  refuses(3, "ragged.aln s.mat", "ragged.aln: line 2");
  refuses(2, "missing.aln s.mat", "missing.aln");
  refuses(2, "a.aln s.mat -i b.aln", "b.aln: line 1");
  refuses(0, "a.aln b.aln", "b.aln: already exists");
  refuses(0, "a.aln mine.tsv", "mine.tsv: already exists");
  refuses(0, "a.aln s.mat --focus 1 --contacts mine.tsv --contacts-by residue",
          "outside the fitted residues");
  refuses(0, "a.aln ./a.aln --overwrite", "is an input too");
  refuses(0, "a.aln s.mat -i r.h5.previous --output r.h5 --overwrite", "is an input too");
  refuses(0, "a.aln s.mat -r ./s.mat", "two outputs");
  refuses(0, "a.aln s.mat --ranked none/r.tsv", "none/r.tsv");
  refuses(0, "a.aln s.mat -b m.braw", "MessagePack");
  refuses(0, "a.aln s.mat -w 80", "-w (--identity) cannot be '80'");
  refuses(0, "a.aln s.mat -t 2 --backend cuda", "turn the GPU off");
  refuses(0, "a.aln s.mat --contacts far.contacts", "names column 9");
  refuses(0, "a.aln s.mat --output typo.h5 --resume", "nothing to resume");
  refuses(0, "a.aln s.mat --separation 3", "--separation has no effect");
  refuses(0, "a.aln s.mat --method cg --history 4", "--history has no effect");
  CHECK(shell.lockstep(0, "potts fit a.aln own.mat --output r.h5").status == 0);
  refuses(2, "a.aln b.aln --output r.h5 --resume", "b.aln: already exists");
  CHECK(read_file(shell.folder / "a.aln") == kSmallAlignment);
  CHECK(read_file(shell.folder / "b.aln") == kSmallAlignment);
  CHECK(std::ranges::count(shell.folder.names(), "s.mat") == 0);
}

TEST_CASE("the Potts commands and the library give one digest", "[.cli][potts-cli]") {
  const Shell shell;
  const auto digest = [&](const std::string& words) {
    const nlohmann::json report = shell.lockstep(0, "potts " + words + " --json").json();
    return report.at("digest").get<std::string>();
  };
  CHECK(digest("generate a.aln") == shell.library_digest("potts generate"));
  const std::string plain = digest("fit a.aln /dev/null");
  CHECK(plain == shell.library_digest("potts fit a.aln"));
  CHECK(plain == shell.library_digest("potts fit-in-memory a.aln"));

  const std::string fit = "fit a.aln /dev/null ";
  const std::string options = "--focus 3 --max-column-gaps 0.03 -w 0.3 --method cg ";
  const std::string whole = digest(fit + options + "--model model.h5");
  CHECK(whole != plain);
  digest(fit + options + "-n 2 --output a.h5");
  digest(fit + options + "-n 2 --output b.h5");
  CHECK(digest(fit + "-n 250 --output a.h5 --resume") == whole);
  CHECK(shell.library_digest("potts resume a.aln b.h5") == whole);
  CHECK(digest(fit + "-i model.h5") == shell.library_digest("potts start a.aln model.h5"));
}

TEST_CASE("Potts results have the file's alphabet and residue numbers", "[.cli][potts-cli]") {
  const Shell shell;
  shell.folder.write("a.csv", ",name,sequence\n0,q/11-13,ACT\n1,b,AGT\n2,c,TGA\n");
  const nlohmann::json report =
      shell.lockstep(2, "potts fit a.csv s.csv --mutations m.csv --json").json();
  CHECK(report["states"] == "ACGT-");
  CHECK(report["numbering"] == "residue");
  CHECK(report["warnings"] == nlohmann::json::array());
  const std::string mutations = read_file(shell.folder / "m.csv");
  CHECK(std::ranges::count(mutations, '\n') == 1 + 3 * 3);
  check_mentions(mutations, "\nT13G,13,T,G,");
  CHECK(std::ranges::count(read_file(shell.folder / "s.csv"), ',') == 6);
  check_mentions(
      shell.lockstep(0, "potts fit a.csv /dev/null -n 1 --json").json()["warnings"].at(0),
      "not converged");
}

TEST_CASE("a saved Potts model scores and samples, alike on any ranks", "[.cli][potts-cli]") {
  const Shell shell;
  const std::string folder = environment("LOCKSTEP_TEST_INPUTS", LOCKSTEP_TEST_INPUTS) + "/potts/";
  const nlohmann::json fitted =
      shell
          .lockstep(2, fmt::format("potts fit {0}planted.aln s.mat --contacts {0}planted.pdb "
                                   "--plmc-model m.model --json",
                                   folder))
          .json();
  CHECK(fitted["chains"][0]["identical"] == 38);
  CHECK(fitted["precision"][0]["precision"] == 1);
  for (const std::string& words : {"score m.model --mutants " + folder + "planted-scan.csv",
                                   std::string("sample m.model --sequences 2 --sweeps 5")}) {
    CHECK(shell.lockstep(0, "potts " + words + " --json").json()["energies"] ==
          shell.lockstep(3, "potts " + words + " --json").json()["energies"]);
  }
  shell.folder.write("bad.csv", "mutant\nG1A\nA2G\n");
  check_one_error(shell.lockstep(2, "potts score m.model --mutants bad.csv --output out.csv"),
                  "bad.csv: line 3: 'A2G'");
  CHECK(std::ranges::count(shell.folder.names(), "out.csv") == 0);
}

TEST_CASE("protein joined to RNA is fitted with its own alphabet", "[.cli][potts-cli]") {
  const Shell shell;
  shell.folder.write("a.a2m", ">a\nMKVLEUUGU\n>b\nMRVIDUUCU\n>c\nLRVIDUAGU\n");
  check_one_error(shell.lockstep(0, "potts fit a.a2m s.mat"), "give protein+rna");
  const nlohmann::json report =
      shell
          .lockstep(
              0,
              "potts fit a.a2m s.mat --alphabet -ACDEFGHIKLMNPQRSTVWYU -g --mutations m.tsv --json")
          .json();
  CHECK(report["states"] == "ACDEFGHIKLMNPQRSTVWYU-");
  CHECK(report["warnings"].empty());
  check_mentions(read_file(shell.folder / "m.tsv"), "\nU7A\t");
}

TEST_CASE("the Potts benchmark names its rows apart when it lacks the real alignment",
          "[.cli][potts-cli]") {
  const Shell shell;
  const nlohmann::json results = shell.lockstep(2, "bench potts --json").json().at("results");
  CHECK(results[0]["name"] == "potts.evaluation.generated");
  CHECK(results[1]["name"] == "potts.fit.generated");
  CHECK(results[1]["value"] > 0);
  check_one_error(shell.lockstep(0, "bench potts --data ."), "holds no potts/5ptpA.aln.gz");
}

}  // namespace
}  // namespace lockstep::test
