/// The inflation commands, as a user starts them.
#include "cli/shell.hpp"

namespace lockstep::test {
namespace {

std::string inflation_input(const std::string& name) {
  return environment("LOCKSTEP_TEST_INPUTS", LOCKSTEP_TEST_INPUTS) + "/inflation/" + name;
}

TEST_CASE("the default run has the right weighted figures, and names the cut-off",
          "[.cli][inflation-cli]") {
  const nlohmann::json json = Shell().lockstep(0, "inflation run --json").json();
  CHECK(json["histories"] == 100'000);
  REQUIRE(json["t"].size() == 8);
  // The chain's transfer operator gives these means, to six decimals.
  for (std::size_t i = 0; i < 8; ++i) {
    CAPTURE(i);
    check_near(json["weighted_mean"][i], i == 0 ? 1.135695 : 0.072068,
               4 * json["weighted_mean_error"][i].get<double>() + 5e-7);
    CHECK(json["weighted_mean_error"][i] < 2e-5);
    CHECK(json["at_cutoff"][i] == (i > 0));
  }
  REQUIRE(json["warnings"].size() == 1);
  check_mentions(json["warnings"][0], "the weight sits on the cut-off at 0.0714");
}

TEST_CASE("a figure that can't be estimated is null, or a dash with the reason",
          "[.cli][inflation-cli]") {
  const Shell shell;
  const std::string plain = "inflation run --guided=false --histories 1e4 --times 0.01,0.32";
  const nlohmann::json json = shell.lockstep(0, plain + " --json").json();
  CHECK(json["weighted_mean"][0].is_number());
  CHECK(json["weighted_mean"][1].is_null());
  CHECK(json["log_volume"][1].is_null());
  check_mentions(json["warnings"][0], "no weighted figures");
  const std::string table = shell.lockstep(0, plain).out;
  check_mentions(table, "  -  ");
  check_mentions(table, "too few histories hold the weight\n");

  const std::string capped = "inflation passage --plain --runs 500 --max-steps 50";
  CHECK(shell.lockstep(0, capped + " --json").json()["mean"].is_null());
  check_mentions(shell.lockstep(0, capped).out, "- (runs were stopped at the cap)");
}

TEST_CASE("the inflation commands and their C++ calls give one digest", "[.cli][inflation-cli]") {
  const auto [command, flags, count] = GENERATE(
      std::tuple{"run", "--lambda 1e-7 --dt 0.04 --steps 8 --r-min 0.6 --seed 5", "--histories"},
      std::tuple{"passage", "--model slow-roll --v0 0.05 --plain --seed 5", "--runs"});
  const Shell shell;
  const auto digest = [&, command = command](const std::string& words) {
    return shell.lockstep(0, fmt::format("inflation {} --json {}", command, words))
        .json()["digest"]
        .get<std::string>();
  };
  CHECK(shell.library_digest(fmt::format("inflation {}", command)) == digest(""));
  const std::string whole = digest(fmt::format("{} {} 5000", flags, count));
  CHECK(digest(fmt::format("{} {} 4500 --output a.h5", flags, count)) != whole);
  CHECK(shell.library_digest(fmt::format("inflation {} a.h5 5000", command)) == whole);
  CHECK(digest("--output a.h5 --resume") == whole);
}

TEST_CASE("inflation refuses work that can't end, or would be for nothing",
          "[.cli][inflation-cli]") {
  const Shell shell;
  shell.folder.write("empty.txt", "");
  const std::string table = "passage --model slow-roll --phi0 2 --phi-end 1 --potential empty.txt";
  for (const auto& [words, cause] :
       {std::pair<std::string, std::string>{"passage --dt 1e-30", "raise --dt"},
        {"run --lambda 1", "no history has any weight"},
        {"run --r-end 1.2 --guided", "--guided has no effect"},
        {"passage --velocity 2", "--velocity has no effect"},
        {"run --output typo.h5 --resume", "nothing to resume"},
        {table, "empty.txt"},
        {"spectrum --potential 'phi^2*(1+' --phi0 5", "\n  phi^2*(1+\n           ^\n"},
        {"run --potential phi^2 --phi0 5 --constants m", "NAME=NUMBER"},
        {table + " --output empty.txt --overwrite", "input"}}) {
    CAPTURE(words);
    check_one_error(shell.lockstep(2, "inflation " + words), cause);
  }
}

TEST_CASE("the inflation examples run, and are extended on other ranks", "[.cli][inflation-cli]") {
  const auto [command, flags, count] = GENERATE(
      std::tuple{"run", std::string("--input ") + inflation_input("guided.toml"), "--histories"},
      std::tuple{"run", "--input " + inflation_input("constrained.toml"), "--histories"},
      std::tuple{"passage", "--tail 1e-3 --input " + inflation_input("ultra-slow-roll.toml"),
                 "--runs"},
      std::tuple{"passage",
                 fmt::format("--plain --input {} --potential {}", inflation_input("plateau.toml"),
                             inflation_input("plateau.txt")),
                 "--runs"});
  CAPTURE(flags);
  const Shell shell;
  const std::string start = fmt::format("inflation {} --json {}", command, count);
  const nlohmann::json whole = shell.lockstep(0, fmt::format("{} 9000 {}", start, flags)).json();
  CHECK(shell.lockstep(3, fmt::format("{} 5000 {} --output a.h5", start, flags)).json()["digest"] !=
        whole["digest"]);
  const nlohmann::json extended = shell.lockstep(2, start + " 9000 --output a.h5 --resume").json();
  CHECK(extended["digest"] == whole["digest"]);
  CHECK(extended["resumed_at"] == 5000);
  check_one_error(shell.lockstep(2, start + " 9000 --output a.h5 --resume --seed 2"), "seed was 1");
}

TEST_CASE("a passage's table and JSON have its bins and its cap", "[.cli][inflation-cli]") {
  const Shell shell;
  const std::string words = "inflation passage --model drift-diffusion --runs 2000 --bins 20";
  const nlohmann::json json = shell.lockstep(0, words + " --json").json();
  for (const char* key : {"efolds", "density", "density_error"}) {
    CHECK(json.at(key).size() == 20);
  }
  check_near(json["mean"], 1, 4 * json["mean_error"].get<double>());
  CHECK(json["capped"] == 0);
  CHECK(json["max_steps"].get<double>() * json["dt"].get<double>() > json["edges"].back());
  check_mentions(shell.lockstep(0, words).out, "mean e-folds");
  check_one_error(shell.lockstep(2, "inflation passage --model slow-roll --potential none.txt"),
                  "none.txt");
  check_one_error(shell.lockstep(2, "inflation run --times 0.1,soon"), "--times cannot be");
}

TEST_CASE("the inflation benchmark reports its rows", "[.cli][inflation-cli]") {
  const nlohmann::json rows = Shell().lockstep(0, "bench inflation --json").json().at("results");
  CHECK(rows.at(1)["name"] == "inflation.typed_ratio");
  CHECK(rows.at(1)["value"] > 0);
  const nlohmann::json& row = rows[0];
  CHECK(row["name"] == "inflation.steps");
  CHECK(row["unit"] == "G/s");
  CHECK(row["value"] > 0);
}

}  // namespace
}  // namespace lockstep::test
