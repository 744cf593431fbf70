/// Reading and writing NERSC files, against bytes that the tests assemble themselves.
#include <fmt/format.h>

#include <bit>

#include "gauge/bridge.hpp"
#include "lockstep/error.hpp"
#include "lockstep/gauge/files.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using gauge::Precision;

struct Form {
  int rows = 3;
  std::string floating_point = "IEEE64BIG";  ///< Empty: no such line.
};

struct Parts {
  std::string header;
  std::string data;
};

/// A NERSC file, written from the format's description alone.
Parts nersc_file(const reference::Lattice& whole, const Form& form = {}) {
  const int n = whole.colours();
  const int bytes = form.floating_point.starts_with("IEEE64") ? 8 : 4;
  Parts file;
  std::uint32_t checksum = 0;
  int index = 0;
  for (const double number : whole.numbers()) {
    if (index++ % (2 * n * n) >= 2 * n * form.rows) {
      continue;
    }
    const std::uint64_t bits = bytes == 8
                                   ? std::bit_cast<std::uint64_t>(number)
                                   : std::bit_cast<std::uint32_t>(static_cast<float>(number));
    checksum += static_cast<std::uint32_t>(bits + (bits >> 32));
    for (int i = 0; i < bytes; ++i) {
      file.data += static_cast<char>(
          bits >> 8 * (form.floating_point.ends_with("LITTLE") ? i : bytes - 1 - i));
    }
  }
  const auto [x, y, z, t] = whole.size();
  file.header = fmt::format(
      "BEGIN_HEADER\nDATATYPE = 4D_SU{}_GAUGE{}\nDIMENSION_1 = {}\nDIMENSION_2 = {}\n"
      "DIMENSION_3 = {}\nDIMENSION_4 = {}\nCHECKSUM = {:x}\nPLAQUETTE = {:.10f}\n"
      "LINK_TRACE = {:.10f}\nCREATOR = a = {{b}}\n{}END_HEADER\n",
      n, form.rows == n ? fmt::format("_{0}x{0}", n) : "", x, y, z, t, checksum, whole.plaquette(),
      whole.link_trace(),
      form.floating_point.empty() ? "" : "FLOATING_POINT = " + form.floating_point + '\n');
  return file;
}

reference::Lattice sample(int colours = 3) { return {colours, {4, 3, 2, 5}, 0.6, 1}; }

double error_of(const std::string& path, const reference::Lattice& whole,
                const comm::Split& split = {}) {
  return largest_difference(gauge::read_configuration(world(), path, split).configuration.links,
                            configuration_of(whole, split).links);
}

TEST_CASE("every form of NERSC file reads right", "[gauge]") {
  const Scratch scratch;
  const reference::Lattice whole = sample(GENERATE(2, 3));
  for (const int rows : {whole.colours(), whole.colours() - 1}) {
    for (const std::string type :
         {"", "IEEE32", "IEEE32BIG", "IEEE32LITTLE", "IEEE64BIG", "IEEE64LITTLE"}) {
      const auto [header, data] = nersc_file(whole, {rows, type});
      CAPTURE(whole.colours(), rows, type);
      CHECK(error_of(scratch.write("file", header + data), whole) <
            (type.starts_with("IEEE64") ? 1e-14 : 2e-7));
    }
  }
}

TEST_CASE("an untidy or packed NERSC file reads like a clean one, on every grid", "[gauge]") {
  const Scratch scratch;
  const reference::Lattice whole = sample();
  const auto [header, data] = nersc_file(whole);
  std::string untidy = "\xef\xbb\xbf\r\n";
  for (const char letter : replaced(header, "CHECKSUM = ", "\n# Note\n  CHECKSUM=0x")) {
    untidy += letter == '\n'
                  ? " \r\n"
                  : std::string(1, letter == ' ' ? '\t' : static_cast<char>(std::tolower(letter)));
  }
  const std::string plain = scratch.write("plain", untidy + data);
  const std::string packed = scratch.write_gzip("packed", untidy + data);
  for (const comm::Coords& grid : all_grids(whole.size())) {
    CHECK(error_of(plain, whole, {grid}) == 0);
    CHECK(error_of(packed, whole, {grid}) == 0);
  }
}

TEST_CASE("each fault of a NERSC file has its own message", "[gauge]") {
  const Scratch scratch;
  const Parts file = nersc_file(sample());
  const std::string& data = file.data;
  const auto refusal = [&](const std::string& bytes) {
    const std::string path = scratch.write("file", bytes);
    return message_of<InputError>([&] { gauge::read_configuration(world(), path); });
  };
  const auto edited = [&](const std::string& from, const std::string& to) {
    return refusal(replaced(file.header, from, to) + data);
  };
  std::string flipped = data;
  flipped[data.size() - 1] ^= 1;
  check_mentions(refusal(file.header + flipped), "wrong checksum");
  check_mentions(refusal(file.header + data.substr(1)), "truncated");
  check_mentions(refusal(file.header.substr(0, 50)), "truncated");
  check_mentions(refusal(file.header + data + '\n'), "too long");
  // The checksum can't see this.
  check_mentions(refusal(file.header + data.substr(144) + data.substr(0, 144)), "wrong plaquette");
  check_mentions(edited("LINK_TRACE = 0.", "LINK_TRACE = 1."), "wrong link trace");
  check_mentions(edited("DIMENSION_1 = 4", "DIMENSION_1 = 65535"), "truncated");
  check_mentions(edited("DIMENSION_1 = 4", "DIMENSION_1 = -4"), "file:3: DIMENSION_1 = '-4'");
  check_mentions(edited("DIMENSION_4", "DIMENSION_5"), "no DIMENSION_4");
  check_mentions(edited("SU3", "SU4"), "'4D_SU4_GAUGE_3x3' is not supported");
  check_mentions(edited("IEEE64BIG", "VAX"), "'VAX' is not supported");
  check_mentions(edited("CREATOR", "BOUNDARY_4 = OPEN\nCREATOR"), "'OPEN' is not supported");
  check_mentions(edited("CREATOR", "DIMENSION_2 = 6\nCREATOR"), "'6' here, and '3' on line 4");
  check_mentions(refusal(""), "is empty");
  check_mentions(refusal("\x45\x67\x89\xab and more"), "LIME");
  check_mentions(
      refusal(replaced(file.header, "CHECKSUM", "OTHER") + std::string(8, '\xff') + data.substr(8)),
      "NaN");
  const std::string packed = read_file(scratch.write_gzip("packed", file.header + data));
  check_mentions(refusal(packed.substr(0, packed.size() - 100)), "truncated");
}

TEST_CASE("a file without a checksum is read, with a notice", "[gauge]") {
  const Scratch scratch;
  const auto [header, data] = nersc_file(sample());
  const gauge::LoadedFile file = gauge::read_configuration(
      world(), scratch.write("file", replaced(header, "CHECKSUM", "OTHER") + data));
  CHECK(file.checksum.empty());
  REQUIRE(file.warnings.size() == 1);
  check_mentions(file.warnings[0], "no CHECKSUM");
}

TEST_CASE("what is written is the format's bytes, with the labels passed on", "[gauge]") {
  const Scratch scratch;
  const reference::Lattice whole = sample(GENERATE(2, 3));
  const auto [header, data] = nersc_file(whole, {whole.colours(), "IEEE64LITTLE"});
  const std::string in = scratch.write("in", header + data);
  const std::string out = scratch / "out: 1";
  const bool compact = GENERATE(false, true);
  const Precision precision = GENERATE(Precision::fp64, Precision::fp32);
  const Parts expected =
      nersc_file(whole, {whole.colours() - (compact ? 1 : 0),
                         precision == Precision::fp64 ? "IEEE64BIG" : "IEEE32BIG"});
  for (const comm::Coords& grid : all_grids(whole.size())) {
    const reduce::Digest digest = gauge::write_configuration(
        world(), out, gauge::read_configuration(world(), in, {grid}).configuration,
        {.precision = precision, .compact = compact});
    CHECK(read_file(out).ends_with("END_HEADER\n" + expected.data));
    const gauge::LoadedFile back = gauge::read_configuration(world(), out);
    CHECK(back.warnings.empty());
    CHECK(back.configuration.digest(world()) == digest);
    CHECK(back.configuration.labels.at("CREATOR") == "a = {b}");
  }
  CHECK(scratch.names() == std::vector<std::string>{"in", "out: 1"});
}

TEST_CASE("a row that the others don't determine is never dropped", "[gauge]") {
  const Scratch scratch;
  reference::Lattice whole = sample();
  whole.links().back().entries[2][0] += 0.01;
  check_mentions(message_of<InputError>([&] {
                   gauge::write_configuration(world(), scratch / "out", configuration_of(whole),
                                              {.compact = true});
                 }),
                 "cannot leave out the last row");
  CHECK(scratch.names().empty());
}

}  // namespace
}  // namespace lockstep::test
