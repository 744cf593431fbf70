/// The gauge application's parsers, with small valid files for mutations to start from.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "fuzz/targets/targets.hpp"
#include "gauge/formats/header.hpp"
#include "gauge/formats/lime.hpp"
#include "lockstep/gauge/files.hpp"

namespace lockstep::test::fuzz {
namespace {

using gauge::Group;
using gauge::Precision;

/// The size of the seeds' lattices, which a bare LIME file doesn't state. Four ranks can share it.
constexpr exec::Coords kSeedLattice{2, 1, 1, 4};

/// Unit matrices, as the library writes them.
std::string cold_file(const Workspace& workspace, Group group, const gauge::WriteOptions& options,
                      const comm::Coords& size = kSeedLattice) {
  const comm::Communicator& ranks = workspace.context().ranks();
  gauge::Configuration cold{group, {size, {}, ranks}, {}, {{"ENSEMBLE_ID", "cold"}}};
  const std::size_t n = colours(group);
  cold.links.resize(cold.block().size());
  for (std::size_t entry = 0; 2 * entry < cold.links.size(); ++entry) {
    cold.links[2 * entry] = entry % (n * n) % (n + 1) == 0 ? 1 : 0;
  }
  write_configuration(workspace.context(), workspace.path("seed"), cold, options);
  return ranks.ask_root([&] { return contents_of(workspace.path("seed")); });
}

std::string nersc_data(const std::string& file) {
  return file.substr(gauge::parse_nersc(file, "seed").offset);
}

void try_gauge(const Workspace& workspace, std::string_view /*bytes*/) {
  gauge::read_configuration(workspace.context(), workspace.path());
}

void try_lime(const Workspace& workspace, std::string_view bytes) {
  if (!attempt([&] { try_gauge(workspace, bytes); }).empty()) {
    gauge::read_configuration(workspace.context(), workspace.path(), {}, {.size = kSeedLattice});
  }
}

Seeds nersc_seeds(const Workspace& workspace) {
  const std::string u1 = cold_file(workspace, Group::u1, {.precision = Precision::fp32});
  // With nothing to verify, changed links get through to the measurement.
  const std::string unchecked =
      "BEGIN_HEADER\nDATATYPE = 4D_U1_GAUGE\nDIMENSION_1 = 2\nDIMENSION_2 = 1\nDIMENSION_3 = 1\n"
      "DIMENSION_4 = 4\nEND_HEADER\n" +
      nersc_data(u1);
  return {u1, unchecked, gzipped(unchecked, 0), cold_file(workspace, Group::su2, {}),
          cold_file(workspace, Group::su3, {.precision = Precision::fp32, .compact = true})};
}

Seeds lime_seeds(const Workspace& workspace) {
  const auto record = [](std::string_view type, std::string_view text) {
    return lime_record(type, text, gauge::LimePosition::middle);
  };
  const std::string data =
      nersc_data(cold_file(workspace, Group::u1, {.precision = Precision::fp32}));
  const std::string bare =
      lime_record_header("scidac-binary-data", data.size(), gauge::LimePosition::last) + data;
  return {
      cold_file(workspace, Group::u1, {.format = gauge::Format::ildg}), bare,
      record("scidac-private-file-xml", "<f><dims>2 1 1 4</dims></f>") +
          record("scidac-private-record-xml", "<r><precision>F</precision><colors>1</colors></r>") +
          bare,
      record("xlf-info", "plaquette = 1.0D0") +
          record("ildg-format",
                 "<i:f><field>u1gauge</field><rows>1</rows><precision>32</precision>"
                 "<lx>2</lx><ly>1</ly><lz>1</lz><lt>4</lt></i:f>") +
          bare};
}

Seeds milc_seeds(const Workspace& workspace) {
  constexpr std::endian kOrder = std::endian::big;
  const std::string data =
      nersc_data(cold_file(workspace, Group::su3, {.precision = Precision::fp32}));
  std::array<std::uint32_t, 2> sums{};
  for (std::size_t i = 0; i < data.size() / 4; ++i) {
    const auto word = gauge::number_at<std::uint32_t>(&data[4 * i], kOrder);
    sums = {sums[0] ^ std::rotl(word, static_cast<int>(i % 29)),
            sums[1] ^ std::rotl(word, static_cast<int>(i % 31))};
  }
  std::string header = gauge::bytes_of(20103, kOrder);
  for (const int extent : kSeedLattice) {
    header += gauge::bytes_of(extent, kOrder);
  }
  header += "Mon Jan 1 2024";
  header.resize(88);
  return {header + gauge::bytes_of(sums[0], kOrder) + gauge::bytes_of(sums[1], kOrder) + data};
}

Seeds openqcd_seeds(const Workspace& workspace) {
  return {cold_file(workspace, Group::su3, {.format = gauge::Format::openqcd}, {2, 2, 2, 4})};
}

}  // namespace

std::vector<Parser> gauge_parsers() {
  return {{"nersc", try_gauge, nersc_seeds,
           "IEEE64LITTLE|IEEE32LITTLE|BOUNDARY_4 = OPEN\n|4D_SU3_GAUGE_3x3|4D_SU2_GAUGE"},
          {"lime", try_lime, lime_seeds, "grid-format|su2gauge|su3gauge|<![CDATA[|&#10;"},
          {"milc", try_gauge, milc_seeds, ""},
          {"openqcd", try_gauge, openqcd_seeds, ""}};
}

}  // namespace lockstep::test::fuzz
