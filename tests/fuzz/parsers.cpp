/// Lists all parsers, and runs one on a given input.

#include "fuzz/parsers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "fuzz/targets/targets.hpp"
#include "io/text/strings.hpp"
#include "lockstep/error.hpp"

namespace lockstep::test::fuzz {

Workspace::Workspace(const comm::Context& context, std::string folder)
    : context_(&context), folder_(std::move(folder)) {}

std::string Workspace::path(std::string_view name) const {
  return fmt::format("{}/{}", folder_, name);
}

void Workspace::write(std::string_view name, std::string_view bytes) const {
  context_->ranks().barrier();  // Other ranks may still be reading the file.
  context_->ranks().on_root([&] {
    // Some file systems flush a file that is overwritten, but not one that is new.
    std::remove(path(name).c_str());
    insist((std::ofstream(path(name), std::ios::binary) << bytes).flush().good(),
           "could not write " + path(name));
  });
}

std::span<const Parser> parsers() {
  static const std::vector<Parser> all = [] {
    std::vector<Parser> joined;
    for (const auto list : {io_parsers, gauge_parsers, sparse_parsers, potts_parsers, md_parsers,
                            inflation_parsers}) {
      std::ranges::copy(list(), std::back_inserter(joined));
    }
    return joined;
  }();
  return all;
}

const Parser& parser_named(std::string_view name) {
  const auto found = std::ranges::find(parsers(), name, &Parser::name);
  if (found == parsers().end()) {
    throw InputError("there is no parser named " + io::in_quotes(name));
  }
  return *found;
}

std::vector<std::string> dictionary_of(const Parser& parser) {
  constexpr std::string_view kEdgeCases =
      "0|-1|0.5|65536|2147483647|2147483648|4294967296|9223372036854775807|-9223372036854775808|"
      "18446744073709551615|1e18|1e308|-1e308|1e-308|5e-324|1e999|nan|inf|\n|\r\n|\xef\xbb\xbf";
  std::vector<std::string> words;
  for (std::string_view rest : {kEdgeCases, parser.words}) {
    while (!rest.empty()) {
      words.emplace_back(io::next_word(rest, "|"));
    }
  }
  return words;
}

std::string refusal_of(const Parser& parser, const Workspace& workspace, std::string_view bytes) {
  workspace.write("input", bytes);
  return attempt([&] { parser.read(workspace, bytes); });
}

}  // namespace lockstep::test::fuzz
