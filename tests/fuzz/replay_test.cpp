/// The fuzzer's seeds and findings, and a few mutations, on any rank count and with any compiler.
#include <random>

#include "fuzz/parsers.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test::fuzz {
namespace {

TEST_CASE("each parser takes its seeds, and takes or refuses their mutations", "[fuzz]") {
  constexpr int kMutations = 6;
  const Scratch folder;
  const Workspace workspace(world(), folder / "");
  std::mt19937 random(3);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (const Parser& parser : parsers()) {
    const std::vector<std::string> words = dictionary_of(parser);
    for (const std::string& seed : parser.seeds(workspace)) {
      CAPTURE(parser.name, seed);
      CHECK(refusal_of(parser, workspace, seed).empty());
      for (int i = 0; i < kMutations; ++i) {
        const std::size_t offset = random() % std::min<std::size_t>(seed.size(), 4000);
        const std::size_t length = random() % 4;
        const std::string mutant =
            std::string(seed).replace(offset, length, words[random() % words.size()]);
        CAPTURE(mutant);
        CHECK_NOTHROW(refusal_of(parser, workspace, mutant));
      }
    }
  }
}

TEST_CASE("a refusal that quotes a file's bytes stays one short line", "[fuzz]") {
  const Scratch folder;
  const Workspace workspace(world(), folder / "");
  const std::string header = "BEGIN_HEADER\nDIMENSION_1 = 2\nDIMENSION_2 = 2\nDIMENSION_3 = 2\n";
  const std::vector<std::pair<std::string, std::string>> findings{
      {"toml", R"("a\nb\u001b" = 1)"},
      {"toml", std::string(3000, 'k') + " = 1"},
      {"toml", R"(count = "1\r\n2")"},
      {"nersc", header + "DIMENSION_4 = 2\nDATATYPE = \x1b[2J\nEND_HEADER\n"},
      {"nersc", header + "DIMENSION_4 = " + std::string(3000, '9') + "\nEND_HEADER\n"}};
  for (const auto& [parser, bytes] : findings) {
    CAPTURE(bytes);
    CHECK_FALSE(refusal_of(parser_named(parser), workspace, bytes).empty());
  }
}

}  // namespace
}  // namespace lockstep::test::fuzz
