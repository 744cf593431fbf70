/// ILDG, SciDAC, bare LIME, MILC and openQCD files, written here from the formats' descriptions
/// alone.
#include <fmt/format.h>
#include <zlib.h>

#include <bit>

#include "gauge/bridge.hpp"
#include "lockstep/error.hpp"
#include "lockstep/gauge/files.hpp"
#include "lockstep/gauge/measure.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

std::string packed_number(std::uint64_t bits, int bytes, bool big = true) {
  std::string text;
  for (int i = 0; i < bytes; ++i) {
    text += static_cast<char>(bits >> 8 * (big ? bytes - 1 - i : i));
  }
  return text;
}

std::uint64_t real_bits(double number, int bytes) {
  return bytes == 8 ? std::bit_cast<std::uint64_t>(number)
                    : std::bit_cast<std::uint32_t>(static_cast<float>(number));
}

std::string packed_reals(std::span<const double> numbers, int bytes, bool big = true) {
  std::string text;
  for (const double number : numbers) {
    text += packed_number(real_bits(number, bytes), bytes, big);
  }
  return text;
}

std::array<std::uint32_t, 2> rotated_sums(const std::vector<std::uint32_t>& values) {
  std::array<std::uint32_t, 2> sums{};
  for (int i = 0; i < std::ssize(values); ++i) {
    sums = {sums[0] ^ std::rotl(values[i], i % 29), sums[1] ^ std::rotl(values[i], i % 31)};
  }
  return sums;
}

std::string record_of(std::string type, const std::string& content) {
  type.resize(128);
  return packed_number(0x456789ab0001c000, 8) + packed_number(content.size(), 8) + type + content +
         std::string(-content.size() % 8, '\0');
}

/// The records of LIME files.
struct Lime {
  Lime(const reference::Lattice& whole, int bytes) : data(packed_reals(whole.numbers(), bytes)) {
    const auto site_bytes = static_cast<unsigned>(data.size() / whole.sites());
    std::vector<std::uint32_t> crcs;
    for (std::size_t at = 0; at < data.size(); at += site_bytes) {
      crcs.push_back(static_cast<std::uint32_t>(
          crc32(0, reinterpret_cast<const Bytef*>(&data[at]), site_bytes)));
    }
    sums = rotated_sums(crcs);
    const auto [x, y, z, t] = whole.size();
    format = fmt::format(
        "<ildgFormat><field>{}gauge</field><precision>{}</precision><lx>{}</lx><ly>{}</ly><lz>{}</"
        "lz><lt>{}</lt></ildgFormat>",
        to_string(group_of(whole)), 8 * bytes, x, y, z, t);
    lattice = fmt::format(
        "<scidacFile><spacetime>4</spacetime><dims>{} {} {} {} "
        "</dims><volfmt>0</volfmt></scidacFile>",
        x, y, z, t);
    field = fmt::format(
        "<scidacRecord><precision>{}</precision><colors>{}</colors><datacount>4</datacount></"
        "scidacRecord>",
        bytes == 8 ? 'D' : 'F', whole.colours());
  }

  [[nodiscard]] std::string checksum() const {
    return record_of(
        "scidac-checksum",
        fmt::format("<scidacChecksum><suma>{:x}</suma><sumb>{:x}</sumb></scidacChecksum>", sums[0],
                    sums[1]));
  }
  [[nodiscard]] std::string bare() const { return record_of("ildg-binary-data", data); }
  [[nodiscard]] std::string ildg() const {
    return record_of("ildg-format", format) + bare() + checksum();
  }
  [[nodiscard]] std::string scidac() const {
    return record_of("scidac-private-file-xml", lattice) +
           record_of("scidac-private-record-xml", field) + record_of("scidac-binary-data", data) +
           checksum();
  }

  std::string data;
  std::array<std::uint32_t, 2> sums{};
  std::string format, lattice, field;
};

std::string milc_file(const reference::Lattice& whole, bool big) {
  std::string file = packed_number(20103, 4, big);
  for (const int extent : whole.size()) {
    file += packed_number(extent, 4, big);
  }
  file.resize(88);
  std::vector<std::uint32_t> words;
  for (const double number : whole.numbers()) {
    words.push_back(static_cast<std::uint32_t>(real_bits(number, 4)));
  }
  for (const std::uint32_t sum : rotated_sums(words)) {
    file += packed_number(sum, 4, big);
  }
  return file + packed_reals(whole.numbers(), 4, big);
}

std::string openqcd_file(const reference::Lattice& whole, double plaquette) {
  const reference::Point n = whole.size();
  const std::vector<double> numbers = whole.numbers();
  const auto link = [&](reference::Point x, int mu, int back) {
    x[mu] = (x[mu] + n[mu] - back) % n[mu];
    const std::size_t index = 4 * (x[0] + n[0] * (x[1] + n[1] * (x[2] + n[2] * x[3]))) + mu;
    return packed_reals(std::span(numbers).subspan(18 * index, 18), 8, false);
  };
  std::string file;
  for (const int axis : {3, 0, 1, 2}) {
    file += packed_number(n[axis], 4, false);
  }
  file += packed_reals(std::array{3 * plaquette}, 8, false);
  for (int i = 0; i < whole.sites(); ++i) {
    const reference::Point x{i / n[2] / n[1] % n[0], i / n[2] % n[1], i % n[2],
                             i / n[2] / n[1] / n[0]};
    for (const int mu : {3, 0, 1, 2}) {
      file += (x[0] + x[1] + x[2] + x[3]) % 2 == 1 ? link(x, mu, 0) + link(x, mu, 1) : "";
    }
  }
  return file;
}

reference::Lattice even_sample(int colours = 3, bool open = false) {
  return {colours, {4, 2, 6, 8}, 0.6, 1, {4, open}};
}

TEST_CASE("each format reads right by its content, on every grid", "[gauge]") {
  const Scratch scratch;
  const int colours = GENERATE(1, 2, 3);
  const reference::Lattice whole = even_sample(colours);
  const Lime wide(whole, 8);
  const Lime narrow(whole, 4);
  std::vector<std::tuple<std::string, std::string, double>> files{
      {"ildg", wide.ildg(), 0},     {"ildg", narrow.ildg(), 1e-7},
      {"scidac", wide.scidac(), 0}, {"scidac", narrow.scidac(), 1e-7},
      {"lime", wide.bare(), 0},     {"lime", narrow.bare(), 1e-7}};
  if (colours == 3) {
    files.insert(files.end(), {{"milc", milc_file(whole, true), 1e-7},
                               {"milc", milc_file(whole, false), 1e-7},
                               {"openqcd", openqcd_file(whole, whole.plaquette()), 0}});
  }
  for (const auto& [format, bytes, tolerance] : files) {
    const gauge::FileHints hints{.size =
                                     format == "lime" ? std::optional(whole.size()) : std::nullopt};
    const auto check = [&, name = format, most = tolerance](const std::string& path,
                                                            const comm::Split& split) {
      CAPTURE(colours, name, split.grid);
      const gauge::LoadedFile file = gauge::read_configuration(world(), path, split, hints);
      CHECK(file.format == name);
      CHECK(file.checksum.empty() == !file.warnings.empty());
      CHECK(file.checksum.empty() == (name == "lime" || name == "openqcd"));
      CHECK(largest_difference(file.configuration.links, configuration_of(whole, split).links) <=
            most);
      CHECK(gauge::measure_file(world(), {path, hints, split}).digest == file.digest(world()));
    };
    check(scratch.write_gzip("packed", bytes), {});
    const std::string path = scratch.write("file", bytes);
    for (const comm::Coords& grid : all_grids(whole.size())) {
      check(path, {grid});
    }
  }
}

TEST_CASE("ILDG records may be untidy, in any order, or lack a checksum", "[gauge]") {
  const Scratch scratch;
  const reference::Lattice whole = even_sample(2);
  const Lime lime(whole, 8);
  const std::string untidy = "\xef\xbb\xbf\r\n<?xml version=\"1.0\"?>\r\n" +
                             replaced(replaced(lime.format, "su2gauge", "\r\n\tSU2Gauge "),
                                      "<lx>4</lx>", "<i:LX> 4</i:LX>") +
                             std::string(3, '\0');
  const std::string rest =
      record_of("notes", "<") +
      record_of("xlf-info", fmt::format("plaquette = {:.6f}\n", whole.plaquette())) + lime.bare() +
      record_of("ildg-format", untidy);
  CHECK(gauge::read_configuration(world(), scratch.write("file", lime.checksum() + rest))
            .warnings.empty());
  const gauge::LoadedFile file = gauge::read_configuration(world(), scratch.write("file", rest));
  CHECK(largest_difference(file.configuration.links, configuration_of(whole).links) == 0);
  REQUIRE(file.warnings.size() == 1);
  check_mentions(file.warnings[0], "no checksum");
}

TEST_CASE("each fault of these files has its own message", "[gauge]") {
  const Scratch scratch;
  const reference::Lattice whole = even_sample();
  const auto refusal = [&](const std::string& bytes, const gauge::FileHints& hints = {}) {
    const std::string path = scratch.write("file", bytes);
    return message_of<InputError>([&] { gauge::read_configuration(world(), path, {}, hints); });
  };
  const auto changed = [](std::string bytes, std::size_t at, char mask = 1) {
    bytes.at(at) = static_cast<char>(bytes.at(at) ^ mask);
    return bytes;
  };
  const Lime lime(whole, 8);
  const std::string milc = milc_file(whole, false);
  const std::string openqcd = openqcd_file(whole, whole.plaquette());
  for (const std::string& file : {lime.ildg(), lime.scidac(), milc, openqcd}) {
    for (const std::size_t length :
         {std::size_t{30}, std::size_t{200}, file.size() / 2, file.size() - 100}) {
      check_mentions(refusal(file.substr(0, length)), "truncated");
    }
    check_mentions(refusal(changed(file, 5006)),
                   file == openqcd ? "wrong plaquette" : "wrong checksum");
  }
  check_mentions(refusal(milc + '\n'), "too long");
  check_mentions(refusal(changed(milc, 84)), "site list");
  check_mentions(refusal(changed(milc, 7, 64)), "an extent of 1073741828");
  check_mentions(refusal(changed(openqcd, 4)), "even extents");
  check_mentions(refusal(lime.ildg() + "more"), "no LIME record starts");
  check_mentions(refusal(changed(lime.ildg(), 8, 127)), "truncated");
  check_mentions(refusal(lime.ildg() + lime.bare()), "holds 2 fields");
  check_mentions(refusal(lime.ildg() + Lime(whole, 4).checksum()), "wrong checksum");
  check_mentions(refusal(record_of("xlf-info", "plaquette = 0.1") + lime.ildg()),
                 "wrong plaquette");
  check_mentions(
      refusal(record_of("grid-format", "<a><plaquette>0.1</plaquette></a>") + lime.ildg()),
      "wrong plaquette");
  check_mentions(refusal(record_of("ildg-format", lime.format) + changed(lime.bare(), 5000, 16)),
                 "no checksum vouches");
  check_mentions(refusal(replaced(lime.ildg(), "su3gauge", "su9gauge")),
                 "'su9gauge', which is not supported");
  check_mentions(refusal(replaced(lime.ildg(), "su3gauge", "su2gauge")),
                 "its header describes 98304 bytes");
  check_mentions(refusal(replaced(lime.ildg(), "</lz>", "</ly>")), "damaged XML");
  check_mentions(refusal(replaced(lime.scidac(), "<volfmt>0", "<volfmt>2")),
                 "a whole lattice in one file");
  check_mentions(refusal(replaced(lime.scidac(), "<datacount>4", "<datacount>1")), "a gauge field");
  check_mentions(refusal(lime.ildg(), {.size = comm::Coords{2, 4, 6, 8}}),
                 "has group su3 and size 4x2x6x8");
  check_mentions(refusal(lime.bare()), "give --size");
  check_mentions(refusal(lime.bare(), {gauge::Group::su2, whole.size()}), "not the links of su2");
  // Twice the sites in single precision have as many bytes.
  check_mentions(refusal(Lime(even_sample(1), 4).bare(), {.size = comm::Coords{4, 2, 6, 4}}),
                 "not of this --size");
}

TEST_CASE("ILDG and openQCD are written as their descriptions say, from every grid", "[gauge]") {
  const Scratch scratch;
  const std::string out = scratch / "out";
  const reference::Lattice whole = even_sample(GENERATE(1, 2, 3), GENERATE(false, true));
  const gauge::Precision precision =
      whole.shape().open ? gauge::Precision::fp32 : gauge::Precision::fp64;
  const Lime expected(whole, precision == gauge::Precision::fp64 ? 8 : 4);
  for (const comm::Coords& grid : all_grids(whole.size())) {
    gauge::Configuration links = configuration_of(whole, {grid});
    links.labels = {{"A <\"B\">", "x & </label> \xc3\xa9"}, {"LATIN", "\xe9"}};
    const reduce::Digest digest =
        gauge::write_configuration(world(), out, links, {gauge::Format::ildg, precision});
    const std::string file = read_file(out);
    CHECK(file.find(expected.bare().substr(8)) != std::string::npos);
    CHECK(file.find(fmt::format("<suma>{:08x}</suma><sumb>{:08x}</sumb>", expected.sums[0],
                                expected.sums[1])) != std::string::npos);
    CHECK(file.find(expected.format.substr(expected.format.find("<field>"))) != std::string::npos);
    gauge::LoadedFile back = gauge::read_configuration(world(), out);
    CHECK(back.configuration.digest(world()) == digest);
    CHECK(back.configuration.geometry == links.geometry);
    CHECK(back.configuration.labels["A <\"B\">"] == links.labels["A <\"B\">"]);
    CHECK(back.configuration.labels["LATIN"] == "\xc3\xa9");
    if (whole.colours() == 3) {
      gauge::write_configuration(world(), out, links, {gauge::Format::openqcd});
      CHECK((read_file(out) == openqcd_file(whole, gauge::measure(world(), links).plaquette)));
    }
  }
}

TEST_CASE("what a format can't hold is refused by name", "[gauge]") {
  const auto refusal = [](const gauge::Theory& theory, const gauge::WriteOptions& options) {
    return message_of<InputError>([&] { gauge::require_writable(theory, options); });
  };
  using enum gauge::Format;
  check_mentions(refusal({.group = gauge::Group::su2}, {openqcd}), "any group but SU(3)");
  check_mentions(refusal({.size = {4, 3, 4, 4}}, {openqcd}), "odd extents");
  check_mentions(refusal({}, {openqcd, gauge::Precision::fp32}), "single precision");
  check_mentions(refusal({}, {.format = ildg, .compact = true}), "last row");
  check_mentions(refusal({.size = {4, 1, 1, 4}, .geometry = {2}}, {ildg}),
                 "fewer than four dimensions");
}

}  // namespace
}  // namespace lockstep::test
