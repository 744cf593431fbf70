/// The sparse commands, as a user starts them.
#include <fcntl.h>
#include <unistd.h>

#include "cli/shell.hpp"

namespace lockstep::test {
namespace {

/// A triangle on 10, 20 and 30 with a tail to 40, a loop and a duplicate.
constexpr const char* kKite = "# a kite\n10 20\n20 30\n30 10\n30 40\n40 40\n20 10\n";

TEST_CASE("the sparse commands answer in the user's ids", "[.cli]") {
  const Shell shell;
  shell.folder.write("kite.txt", kKite);
  const auto run = [&](const std::string& words, const std::string& written) {
    nlohmann::json report =
        shell.lockstep(2, "sparse " + words + " --json --output out.tsv --overwrite").json();
    CHECK(read_file(shell.folder / "out.tsv") == written);
    return report;
  };
  const nlohmann::json triangles = run("triangles kite.txt", "10\t1\n20\t1\n30\t1\n40\t0\n");
  CHECK((triangles.at("edges") == 4 && triangles.at("triangles") == 1));
  CHECK((triangles.at("loops_dropped") == 1 && triangles.at("duplicates_dropped") == 1));
  const nlohmann::json truss = run("truss kite.txt", "10\t20\t1\n10\t30\t1\n20\t30\t1\n");
  CHECK((truss.at("k") == 3 && truss.at("edges") == 3));
  CHECK(run("truss kite.txt -k 4", "").at("edges") == 0);
  CHECK(run("clustering kite.txt", "10\t1\n20\t1\n30\t0.3333333333333333\n40\t0\n")
            .at("transitivity") == 0.6);
  CHECK(
      run("jaccard kite.txt", "10\t20\t0.3333333333333333\n10\t30\t0.25\n20\t30\t0.25\n30\t40\t0\n")
          .at("sum") == 0.5 + 1.0 / 3);
  // The mask is an edge list of a smaller order, which grows to fit.
  shell.folder.write("mask.txt", "10 30\n20 30\n");
  CHECK(run("multiply kite.txt kite.txt --mask mask.txt --plain", "10\t30\t1\n").at("sum") == 1);
  shell.folder.write("weights.tsv", "10\t20\t5\n20\t30\t7\n");
  CHECK(run("multiply weights.tsv weights.tsv --mask mask.txt --plain", "10\t30\t35\n")
            .at("entries") == 1);
}

TEST_CASE("a generated graph and its product are the same on any rank count", "[.cli]") {
  const Shell shell;
  const nlohmann::json lone =
      shell.lockstep(0, "sparse generate --scale 9 --output a.mtx --json").json();
  CHECK(shell.lockstep(3, "sparse generate --scale 9 --output b.mtx --json").json().at("digest") ==
        lone.at("digest"));
  CHECK(read_file(shell.folder / "a.mtx") == read_file(shell.folder / "b.mtx"));
  const std::string product = "sparse multiply a.mtx b.mtx --mask a.mtx --json ";
  const nlohmann::json c = shell.lockstep(0, product + "--output c.h5").json();
  const nlohmann::json shared =
      shell.lockstep(4, product + "--form distributed --batch 2000").json();
  CHECK((shared.at("digest") == c.at("digest") && shared.at("form") == "distributed"));
  CHECK(c.at("sum") ==
        6 * shell.lockstep(2, "sparse triangles a.mtx --json").json().at("triangles").get<int>());
}

TEST_CASE("the sparse example gives what its comment says", "[.cli]") {
  const Shell shell;
  std::filesystem::create_directory_symlink(
      environment("LOCKSTEP_TEST_INPUTS", LOCKSTEP_TEST_INPUTS), shell.folder / "inputs");
  const nlohmann::json detours =
      shell
          .lockstep(0,
                    "sparse multiply inputs/sparse/roads.mtx inputs/sparse/roads.mtx --input "
                    "inputs/sparse/detours.toml --json")
          .json();
  CHECK((detours.at("entries") == 14 && detours.at("sum") == 104));
}

TEST_CASE("bad sparse usage gives one message, and leaves files alone", "[.cli]") {
  const Shell shell;
  shell.folder.write("kite.txt", kKite);
  shell.folder.write("wide.mtx",
                     "%%MatrixMarket matrix coordinate real general\n2 3 2\n1 1 1\n2 3 1\n");
  shell.folder.write("bad.txt", std::string(kKite) + "7 x\n");
  check_one_error(shell.lockstep(3, "sparse triangles bad.txt --output t.tsv"),
                  "bad.txt: line 8: a vertex id is 'x'");
  check_one_error(shell.lockstep(2, "sparse multiply wide.mtx wide.mtx --mask wide.mtx"),
                  "but the mask is 2 x 3");
  for (const auto& [words, cause] :
       {std::pair{"multiply kite.txt kite.txt --complement", "has no effect without --mask"},
        {"multiply a b --mask m --semiring plus", "min_plus"},
        {"truss kite.txt -k 1", "cannot be '1'"},
        {"jaccard missing.txt", "missing.txt: cannot be read"},
        {"jaccard kite.txt --output bad.txt", "--overwrite"},
        {"jaccard kite.txt --output ./kite.txt --overwrite", "is an input too"},
        {"jaccard kite.txt --output j.xlsx", "--format"},
        {"jaccard kite.txt --output j.mtx", "--first-id"},
        {"jaccard kite.txt --format csv", "--format has no effect"},
        {"jaccard kite.txt --form replicated --batch 9", "--batch has no effect"},
        {"jaccard kite.txt --form replicated --partition grid", "--partition has no effect"},
        {"jaccard kite.txt --columns a", "two or three"},
        {"generate --overwrite", "--overwrite has no effect"},
        {"generate --scale 40 --output g.mtx", "too big"}}) {
    check_one_error(shell.lockstep(0, std::string("sparse ") + words), cause);
  }
  CHECK(shell.folder.names() ==
        std::vector<std::string>{"bad.txt", "err", "kite.txt", "out", "wide.mtx"});
}

TEST_CASE("each sparse command has its library call's digest", "[.cli]") {
  const Shell shell;
  shell.folder.write("g.csv", "to,from,weight\nb,a,2\nc,b,3\nc,a,5\nd,c,7\nd,b,1\n");
  shell.folder.write("mask.txt", "b c\nc d\n");
  for (const std::string words :
       {"generate", "multiply g.csv g.csv --mask mask.txt", "triangles g.csv", "truss g.csv",
        "clustering g.csv", "jaccard g.csv", "bfs g.csv", "pagerank g.csv"}) {
    const nlohmann::json report = shell.lockstep(0, "sparse " + words + " --json").json();
    CHECK(report.at("digest") == shell.library_digest("sparse " + words));
    CHECK(report.at("warnings").empty());
  }
}

TEST_CASE("every sparse command writes CSV, with the names", "[.cli]") {
  const Shell shell;
  shell.folder.write("g.csv", ",p,q,note\n0,zoe,\"Ng, A\",1.5\n1,\"Ng, A\",bo,2.5\n2,bo,zoe,3.5\n");
  const auto written = [&](int ranks, const std::string& words) {
    CHECK(shell.lockstep(ranks, "sparse " + words + " --output o.csv --overwrite").status == 0);
    return read_file(shell.folder / "o.csv");
  };
  const std::string vertices = "vertex,value\n\"Ng, A\",1\nbo,1\nzoe,1\n";
  CHECK(written(3, "triangles g.csv") == vertices);
  CHECK(written(0, "clustering g.csv") == vertices);
  CHECK(
      written(0,
              "multiply g.csv g.csv --mask g.csv --columns q,p,note --plain --semiring min_plus") ==
      "row,column,value\n");
  CHECK(written(0, "jaccard g.csv").ends_with("\nbo,zoe,0.3333333333333333\n"));
  CHECK(written(2, "truss g.csv") ==
        "source,target,value\n\"Ng, A\",bo,1\n\"Ng, A\",zoe,1\nbo,zoe,1\n");
  CHECK(shell.lockstep(0, "sparse triangles o.csv --json").json().at("triangles") == 1);
  const auto made = shell.lockstep(0, "sparse generate --scale 6 --output r.csv --json").json();
  CHECK(shell.lockstep(0, "sparse triangles r.csv --json").json().at("edges") == made.at("edges"));
}

TEST_CASE("a generated graph is kept, and replaces no other", "[.cli]") {
  const Shell shell;
  shell.folder.write("rmat6.mtx", "mine");
  CHECK(shell.lockstep(2, "sparse generate --scale 6 --json").json().at("output") == "rmat6-2.mtx");
  CHECK(read_file(shell.folder / "rmat6.mtx") == "mine");
  CHECK(read_file(shell.folder / "rmat6-2.mtx").starts_with("%%MatrixMarket"));

  // This process stands in for a job that is writing g.mtx.
  const int lock = open((shell.folder / "g.mtx.lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  struct flock whole{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  REQUIRE(fcntl(lock, F_SETLK, &whole) == 0);
  check_one_error(shell.lockstep(0, "sparse generate --scale 6 --output g.mtx --overwrite"),
                  "another");
  close(lock);
  CHECK(!std::filesystem::exists(shell.folder / "g.mtx"));
}

TEST_CASE("an edge list too long for memory is refused while it is read", "[.cli]") {
#ifdef __SANITIZE_ADDRESS__
  skip("the address sanitizer can't run under a cap on memory");
  return;
#endif
  const Shell shell;
  std::string lines;
  for (int line = 0; line < 1000000; ++line) {
    lines += "1 2\n";
  }
  // Gzip members follow each other, so this holds 400 million edges.
  const std::string member = read_file(shell.folder.write_gzip("member", lines));
  std::string members;
  for (int copy = 0; copy < 400; ++copy) {
    members += member;
  }
  shell.folder.write("long.gz", members);
  check_one_error(
      shell.start(
          0, "bash",
          fmt::format(
              R"(-c "ulimit -v 1000000; exec '{}' sparse triangles long.gz --backend cpu --threads 1")",
              environment("LOCKSTEP_TEST_PROGRAM"))),
      "of its lines already need more");
}

TEST_CASE("the sparse benchmark reports its rows", "[.cli]") {
  const nlohmann::json results =
      Shell().lockstep(2, "bench sparse --scale 8 --json").json().at("results");
  CHECK(results.at(0).at("name") == "sparse.triangles.rmat8");
  CHECK(results.at(1).at("name") == "sparse.multiply.rmat8");
}

}  // namespace
}  // namespace lockstep::test
