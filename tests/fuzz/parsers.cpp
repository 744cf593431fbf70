#include "fuzz/parsers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "fuzz/seeds.hpp"
#include "inflation/potential.hpp"
#include "io/text.hpp"
#include "io/text_file.hpp"
#include "io/toml.hpp"
#include "lockstep/error.hpp"
#include "lockstep/gauge/files.hpp"
#include "lockstep/md/files.hpp"
#include "lockstep/potts/contacts.hpp"
#include "lockstep/sparse/files.hpp"
#include "md/expression.hpp"
#include "md/samples.hpp"

namespace lockstep::test::fuzz {
namespace {

void insist(bool holds, std::string_view finding) {
  if (!holds) {
    throw Error(std::string(finding));
  }
}

/// The message of the `InputError` that `read` throws, or nothing.
std::string attempt(const std::function<void()>& read) {
  constexpr std::size_t kLongestMessage = 1500;
  try {
    read();
  } catch (const InputError& error) {
    std::string message = error.what();
    insist(!message.empty() && message.size() <= kLongestMessage &&
               std::ranges::none_of(message, [](unsigned char byte) { return byte < ' '; }),
           "the message is not one short line: " + message);
    return message;
  }
  return {};
}

/// Ranks read stretches of a file, and together must see each line once.
void try_text(const Bench& bench, std::string_view bytes) {
  io::read_text(bench.path(), 1 << 16);
  io::each_line(bench.path(), [](std::uint64_t /*number*/, std::string_view line) {
    insist(!line.empty() && std::ranges::none_of(line, io::is_line_end), "a line is malformed");
  });
  io::TextFile file(bench.path());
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

/// With a parameter of each kind.
void try_toml(const Bench& bench, std::string_view /*bytes*/) {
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
  io::read_toml(bench.context().ranks(), bench.path(), parameters);
  insist(attempt([&] { io::validate(parameters); }).empty(), "a value doesn't read back");
}

void try_gauge(const Bench& bench, std::string_view /*bytes*/) {
  gauge::read_configuration(bench.context(), bench.path());
}

void try_lime(const Bench& bench, std::string_view bytes) {
  if (!attempt([&] { try_gauge(bench, bytes); }).empty()) {
    gauge::read_configuration(bench.context(), bench.path(), {}, {.size = kSeedLattice});
  }
}

void try_sparse(const Bench& bench, std::string_view /*bytes*/) {
  attempt([&] { sparse::read_matrix(bench.context(), bench.path()); });
  sparse::read_graph(bench.context(), bench.path());
}

void try_alignment(const Bench& bench, std::string_view bytes) {
  const auto read = [&](const potts::ReadOptions& options) {
    const potts::Alignment found =
        potts::read_alignment(bench.context(), bench.path(), options).alignment;
    insist(found.focus < found.depth() && found.residues.size() == found.columns.size() &&
               found.states.size() == found.depth() * found.columns.size() &&
               std::ranges::max(found.states) < state_count(found.alphabet),
           "the alignment is malformed");
  };
  // The length chooses the options.
  constexpr std::size_t kFormats = static_cast<std::size_t>(potts::Format::table) + 1;
  attempt([&] {
    read({.format = static_cast<potts::Format>(bytes.size() / 2 % kFormats),
          .focus = bytes.size() % 2 == 0 ? "one" : "2",
          .sequence_gaps = 0.3,
          .column_gaps = 0.4});
  });
  read({});
}

void try_contacts(const Bench& bench, std::string_view /*bytes*/) {
  potts::read_contacts(bench.context().ranks(), bench.path());
}

void try_raw(const Bench& bench, std::string_view /*bytes*/) {
  potts::holds_scores(bench.context().ranks(), bench.path());
  potts::holds_raw(bench.context().ranks(), bench.path());
  potts::read_raw(bench.context(), bench.path(), potts::Alphabet::rna, kSeedColumns);
}

void try_system(const Bench& bench, std::string_view /*bytes*/) {
  md::load(bench.context(), {bench.path(), bench.path("inpcrd")});
}

void try_prmtop(const Bench& bench, std::string_view bytes) {
  attempt([&] {
    md::load(bench.context(), {bench.path(),
                               bench.path("inpcrd"),
                               {.salt = 0.1, .constrain_hydrogens = true, .hydrogen_mass = 3}});
  });
  try_system(bench, bytes);
}

void try_coordinates(const Bench& bench, std::string_view /*bytes*/) {
  md::load(bench.context(), {bench.path("system"), bench.path()});
}

void try_expression(const Bench& /*bench*/, std::string_view bytes) {
  md::Blanks blanks;
  md::Expression(bytes, {{"k", "100"}}).matches("$k*(x-$x)^2", blanks);
}

void try_selection(const Bench& bench, std::string_view bytes) {
  md::load(bench.context(), {.system = bench.path("system"),
                             .coordinates = bench.path("inpcrd"),
                             .restrain = std::string(bytes)});
}

void try_potential(const Bench& bench, std::string_view /*bytes*/) {
  for (const auto& knot : inflation::read_potential(bench.context().ranks(), bench.path())) {
    insist(std::ranges::all_of(knot.cubic, [](double term) { return std::isfinite(term); }),
           "the spline is not finite");
  }
}

constexpr std::array kParsers{
    Parser{"text", try_text, text_seeds, "BZh91AY|PK\x03\x04"},
    Parser{"toml", try_toml, toml_seeds, "[table]|[[|{|}|'''|\\u0000|1979-05-27|07:32:00|false"},
    Parser{"nersc", try_gauge, nersc_seeds,
           "IEEE64LITTLE|IEEE32LITTLE|BOUNDARY_4 = OPEN\n|4D_SU3_GAUGE_3x3|4D_SU2_GAUGE"},
    Parser{"lime", try_lime, lime_seeds, "grid-format|su2gauge|su3gauge|<![CDATA[|&#10;"},
    Parser{"milc", try_gauge, milc_seeds, ""},
    Parser{"openqcd", try_gauge, openqcd_seeds, ""},
    Parser{"matrix-market", try_sparse, matrix_seeds, "double|unsigned-integer|#N/A|MATLAB"},
    Parser{"edge-list", try_sparse, edge_seeds, "src|#REF!|1.23457E+11|ustar"},
    Parser{"alignment", try_alignment, alignment_seeds, "CLUSTAL W|#NEXUS|>P1;|>ONE/2-3\n"},
    Parser{"contacts", try_contacts, contact_seeds, ""},
    Parser{"raw", try_raw, raw_seeds, "3.5e38"},
    Parser{"prmtop", try_prmtop, prmtop_seeds,
           "SCNB_SCALE_FACTOR|HBOND_ACOEF|CMAP|%FORMAT|       0|      -3|********"},
    Parser{"system-xml", try_system, system_seeds,
           " usesPeriodic=\"1\"| useSwitchingFunction=\"1\"|<Functions><Function/></Functions>|"
           "<Exclusions><Exclusion/></Exclusions>|<![CDATA[|]]>|<!--|-->|&#10;|<a/>"},
    Parser{"coordinates", try_coordinates, coordinate_seeds,
           "MODEL|_atom_site.|CDF\x01|<Velocity x=\"1\" y=\"1\" z=\"1\"/>|&#10;|************"},
    Parser{"expression", try_expression, expression_seeds, "$|a=a*a;"},
    Parser{"selection", try_selection, selection_seeds, "all|none"},
    Parser{"potential", try_potential, potential_seeds, "#N/A|V(phi)|!"}};

}  // namespace

Bench::Bench(const comm::Context& context, std::string folder)
    : context_(&context), folder_(std::move(folder)) {
  write("system", kCustomXml);
  write("inpcrd", kInpcrd);
}

std::string Bench::path(std::string_view name) const { return fmt::format("{}/{}", folder_, name); }

void Bench::write(std::string_view name, std::string_view bytes) const {
  context_->ranks().barrier();  // Others may still be reading.
  context_->ranks().on_root([&] {
    // Some file systems flush a file that is overwritten, but not one that is new.
    std::remove(path(name).c_str());
    insist((std::ofstream(path(name), std::ios::binary) << bytes).flush().good(),
           "could not write " + path(name));
  });
}

std::span<const Parser> parsers() { return kParsers; }

const Parser& parser_named(std::string_view name) {
  const auto* found = std::ranges::find(kParsers, name, &Parser::name);
  if (found == kParsers.end()) {
    throw InputError("there is no parser named " + io::in_quotes(name));
  }
  return *found;
}

std::vector<std::string> dictionary_of(const Parser& parser) {
  constexpr std::string_view kTroubles =
      "0|-1|0.5|65536|2147483647|2147483648|4294967296|9223372036854775807|-9223372036854775808|"
      "18446744073709551615|1e18|1e308|-1e308|1e-308|5e-324|1e999|nan|inf|\n|\r\n|\xef\xbb\xbf";
  std::vector<std::string> words;
  for (std::string_view rest : {kTroubles, parser.words}) {
    while (!rest.empty()) {
      words.emplace_back(io::next_word(rest, "|"));
    }
  }
  return words;
}

std::string refusal_of(const Parser& parser, const Bench& bench, std::string_view bytes) {
  bench.write("input", bytes);
  return attempt([&] { parser.read(bench, bytes); });
}

}  // namespace lockstep::test::fuzz
