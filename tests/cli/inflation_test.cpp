/// The inflation commands, as a user starts them.
#include "cli/shell.hpp"

namespace lockstep::test {
namespace {

std::string inflation_input(const std::string& name) {
  return environment("LOCKSTEP_TEST_INPUTS", LOCKSTEP_TEST_INPUTS) + "/inflation/" + name;
}

TEST_CASE("the classic run says which times to trust, and the remedy", "[.cli][inflation-cli]") {
  const Shell shell;
  const Outcome classic = shell.lockstep(0, "inflation run --json");
  const nlohmann::json json = classic.json();
  for (const char* key : {"t", "mean", "variance", "weighted_mean", "weighted_mean_error",
                          "weighted_variance", "log_volume", "effective_samples", "efolds_mean"}) {
    CHECK(json.at(key).size() == 128);
  }
  CHECK((json["histories"] == 81'920'000) == (json["backend"] == "cuda"));
  CHECK((classic.err.find("fewer than the GPU's") == std::string::npos) ==
        (json["backend"] == "cuda"));
  CHECK(json["reliable"].front() == true);
  CHECK(json["reliable"].back() == false);
  check_mentions(json["warnings"][0], "--guided --times");
  const Outcome table = shell.lockstep(0, "inflation run --histories 1e4");
  check_mentions(table.out, " unreliable\n");
  check_mentions(table.out, "--guided --times");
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
  CHECK(json["max_steps"] == 1'000'000);
  check_mentions(shell.lockstep(0, words).out, "mean e-folds");
  check_one_error(shell.lockstep(2, "inflation passage --model slow-roll --potential none.txt"),
                  "none.txt");
  check_one_error(shell.lockstep(2, "inflation run --times 0.1,soon"), "--times cannot be");
}

TEST_CASE("the inflation benchmark reports its row", "[.cli][inflation-cli]") {
  const nlohmann::json row = Shell().lockstep(0, "bench inflation --json").json().at("results")[0];
  CHECK(row["name"] == "inflation.steps");
  CHECK(row["unit"] == "G/s");
  CHECK(row["value"] > 0);
}

}  // namespace
}  // namespace lockstep::test
