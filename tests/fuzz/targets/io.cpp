/// The framework's parsers, with small valid files for mutations to start from.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "fuzz/targets/targets.hpp"
#include "io/parameters/toml.hpp"
#include "io/text/text_file.hpp"

namespace lockstep::test::fuzz {
namespace {

/// Ranks read byte ranges of a text file, so adjacent ranges must together give each line exactly
/// once.
void try_text(const Workspace& workspace, std::string_view bytes) {
  io::read_text(workspace.path(), 1 << 16);
  io::each_line(workspace.path(), [](std::uint64_t /*number*/, std::string_view line) {
    insist(!line.empty() && std::ranges::none_of(line, io::is_line_end), "a line is malformed");
  });
  io::TextFile file(workspace.path());
  const auto stretch = [&](std::uint64_t begin, std::uint64_t end, std::size_t letters) {
    std::string text;
    file.select(begin, end);
    for (auto piece = file.next(letters); !piece.text.empty(); piece = file.next(letters)) {
      text += piece.text;
    }
    return text;
  };
  const std::uint64_t cut = file.size() / 3;
  const std::size_t letters = 1 + bytes.size() % 7;
  std::string joined = stretch(0, cut, letters);
  joined += stretch(cut, io::TextFile::kEnd, letters);
  insist(joined == stretch(0, io::TextFile::kEnd, 1 << 16), "stretches don't add up to the file");
}

/// Parses a TOML file into parameters of every kind.
void try_toml(const Workspace& workspace, std::string_view /*bytes*/) {
  struct {
    int count = 1;
    std::optional<std::uint64_t> big_count;
    double real = 0;
    std::optional<double> maybe;
    std::vector<double> reals;
    exec::Coords size{1, 1, 1, 1};
    int axes = exec::kAxes;
    exec::Coords grid{};
    std::string text;
    bool on = false;
    std::optional<bool> choice;
  } values;
  const io::Parameters parameters{
      {"count", "", io::whole(values.count, {1, 1 << 30})},
      {"big-count", "", io::whole(values.big_count, {0, UINT64_MAX})},
      {"real", "", io::real(values.real, {-1e300, 1e300}, {{"tree", -1.0 / 12}})},
      {"maybe", "", io::real(values.maybe, {-2, 2})},
      {"reals", "", io::reals(values.reals, {0, 10})},
      {"size", "", io::extents(values.size, values.axes)},
      {"grid", "", io::extents_or_auto(values.grid)},
      {"text", "", io::text(values.text, "a text")},
      {"switch", "", io::on_off(values.on)},
      {"choice", "", io::choice_or_auto(values.choice, {{"on", true}, {"off", false}})}};
  io::read_toml(workspace.context().ranks(), workspace.path(), parameters);
  insist(attempt([&] { io::validate(parameters); }).empty(), "a value doesn't read back");
}

Seeds text_seeds(const Workspace& /*workspace*/) {
  using namespace std::string_literals;
  const std::string text = "\xef\xbb\xbfone 1\r\n\n\ttwo \rthree\nlast";
  return {text, gzipped(text, 0), gzipped(text, 9) + gzipped("\nmore\n", 9),
          "\xff\xfeo\0\r\0\n\0\xe9\0\x3d\xd8\0\xde\n\0"s, "\xfe\xff\0o\0\n\x20\xac"s};
}

Seeds toml_seeds(const Workspace& /*workspace*/) {
  return {"# A comment\nCount = 1e4\nbig_count = \"auto\"\nreal = \"5/3\"\nswitch = true\n",
          "reals = [0.5, 2]\nsize = [4, 4, 4, 8]\ngrid = \"2x2\"\ntext = 'a b'\nchoice = \"On\"\n",
          "big-count = 0xff\nreal = \"tree\"\nmaybe = -1.5\nsize = \"4 8\"\nreals = \"1,2 3\"\n"};
}

}  // namespace

std::vector<Parser> io_parsers() {
  return {{"text", try_text, text_seeds, "BZh91AY|PK\x03\x04"},
          {"toml", try_toml, toml_seeds, "[table]|[[|{|}|'''|\\u0000|1979-05-27|07:32:00|false"}};
}

}  // namespace lockstep::test::fuzz
