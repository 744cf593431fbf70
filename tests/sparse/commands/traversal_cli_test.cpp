/// The traversals' and the general product's commands, as a user starts them.
#include "cli/shell.hpp"

namespace lockstep::test {
namespace {

TEST_CASE("the traversals answer in the user's names, and name what is wrong", "[.cli]") {
  using nlohmann::json;
  const Shell shell;
  shell.folder.write(
      "roads.csv", "from,to,cost\nOx,Ely,5\nOx,Rye,1\nRye,Ely,2\nRye,Ely,9\nEly,Ox,1\nAyr,Ox,4\n");
  const auto run = [&](int ranks, const std::string& words, const std::string& written) {
    json report =
        shell.lockstep(ranks, "sparse " + words + " --json --output out.tsv --overwrite").json();
    CHECK(read_file(shell.folder / "out.tsv") == written);
    return report;
  };
  const json search = run(0, "bfs roads.csv", "Ayr\t0\nEly\t2\nOx\t1\nRye\t2\n");
  CHECK((search.at("source") == "Ayr" && search.at("levels") == json{1, 1, 2} &&
         search.at("reached") == 4));
  check_mentions(search.at("warnings").dump(), "--directed follows them as listed");
  const json paths = run(4, "shortest-paths roads.csv --directed --source Ox --target Ely",
                         "Ely\t3\nOx\t0\nRye\t1\n");
  CHECK((paths.at("path") == json{"Ox", "Rye", "Ely"} && paths.at("grid") == json{2, 2}));
  const json parts = run(0, "components roads.csv --directed", "Ayr\t0\nEly\t1\nOx\t1\nRye\t1\n");
  CHECK((parts.at("components") == 2 && parts.at("largest") == 3));
  const json ranks = run(0, "pagerank roads.csv --damping 0 --top 1",
                         "Ayr\t0.25\nEly\t0.25\nOx\t0.25\nRye\t0.25\n");
  CHECK(ranks.at("top") == json::parse(R"([{"vertex": "Ayr", "value": 0.25}])"));

  check_one_error(shell.lockstep(2, "sparse bfs roads.csv --source York"),
                  "'York' is no vertex of roads.csv");
  shell.folder.write("gains.txt", "10 20 1\n20 30 -3\n30 20 2\n");
  check_one_error(shell.lockstep(2, "sparse shortest-paths gains.txt --directed"),
                  ": 20 -> 30 -> 20");
  check_one_error(shell.lockstep(0, "sparse bfs gains.txt --source 15"), "'15' is no vertex");
  for (const char* text : {"1 2 3\n1 2 nan\n", "a b 3\na b -inf\n"}) {
    shell.folder.write("gaps.txt", text);
    check_one_error(shell.lockstep(0, "sparse shortest-paths gaps.txt"),
                    "line 2: the value is NaN or minus infinity");
  }
}

TEST_CASE("options of a product that need another are refused", "[.cli]") {
  const Shell shell;
  shell.folder.write("a.txt", "0 1\n");
  for (const auto& [words, cause] : {std::pair{"--complement", "without --mask"},
                                     {"--accumulate min", "needs --into"},
                                     {"--mask a.txt --replace", "unless both --mask and --into"},
                                     {"--into a.txt", "without --accumulate or --mask"},
                                     {"--method gustavson --batch 5", "no effect with --method"}}) {
    check_one_error(shell.lockstep(0, std::string("sparse multiply a.txt a.txt ") + words), cause);
  }
}

}  // namespace
}  // namespace lockstep::test
