/// How a sparse command's memory falls with the number of ranks.
#include "cli/shell.hpp"

namespace lockstep::test {
namespace {

TEST_CASE("a graph larger than a rank's memory runs on more ranks", "[.cli]") {
  const Shell shell;
  const auto edges = shell.lockstep(0, "sparse generate --scale 14 --output g.mtx --json")
                         .json()
                         .at("edges")
                         .get<std::uint64_t>();
  // Each cap is less than the command's input takes as pairs of 4-byte ids.
  for (const auto& [words, cap] : {std::pair{"triangles g.mtx", 8 * edges - 1},
                                   {"multiply g.mtx g.mtx --mask g.mtx", 16 * edges - 1}}) {
    CAPTURE(words);
    const std::string command = fmt::format("sparse {} --backend cpu --json", words);
    const std::string capped = fmt::format("{} --device-memory {}B", command, cap);
    check_one_error(shell.lockstep(0, capped), "too big for memory");
    const nlohmann::json four = shell.lockstep(4, command).json();
    const nlohmann::json sixteen = shell.lockstep(16, capped).json();
    CHECK(four.at("digest") == shell.lockstep(0, command).json().at("digest"));
    CHECK(sixteen.at("digest") == four.at("digest"));
    CHECK(sixteen.at("grid") == nlohmann::json{4, 4});
    CHECK(sixteen.at("peak_bytes").get<double>() < 0.5 * four.at("peak_bytes").get<double>());
  }
}

}  // namespace
}  // namespace lockstep::test
