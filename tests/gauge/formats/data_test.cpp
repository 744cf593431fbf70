/// Other codes' files and answers.
#include "gauge/bridge.hpp"
#include "lockstep/error.hpp"
#include "lockstep/gauge/ensemble.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

std::string gauge_data(const std::string& name) {
  return environment("LOCKSTEP_TEST_DATA") + "/gauge/" + name;
}

auto gauge_table(const std::string& name) {
  auto rows = read_table(gauge_data(name));
  if (rows.empty()) {
    skip("no " + gauge_data(name));
  }
  return rows;
}

gauge::FlowResult flow_of_data(const std::string& name, const gauge::FlowSettings& settings) {
  return gauge::measure_files(world(), {.paths = {gauge_data(name)}, .flow = settings})
      .flow.value_or(gauge::FlowResult{});
}

TEST_CASE("MILC's own file is written again byte for byte", "[.data][gauge-data]") {
  const std::string path = gauge_data("milc_4x4x4x4.milc");
  if (gauge_table("expected.tsv").empty()) {
    return;
  }
  const Scratch scratch;
  gauge::write_configuration(world(), scratch / "copy",
                             gauge::read_configuration(world(), path).configuration,
                             {gauge::Format::milc});
  const std::string original = read_file(path);
  const std::string copy = read_file(scratch / "copy");
  CHECK(copy == original);
}

TEST_CASE("other codes' files give their expected values, and convert exactly",
          "[.data][gauge-data]") {
  const Scratch scratch;
  for (const auto& row : gauge_table("expected.tsv")) {
    const std::string path = gauge_data(row.at("file"));
    CAPTURE(path);
    if (path.ends_with(".ddamg")) {
      check_mentions(message_of<InputError>([&] { gauge::read_configuration(world(), path); }),
                     "DDalphaAMG");
      continue;
    }
    const comm::Coords size{std::stoi(row.at("nx")), std::stoi(row.at("ny")),
                            std::stoi(row.at("nz")), std::stoi(row.at("nt"))};
    const gauge::LoadedFile file = gauge::read_configuration(
        world(), path, {}, {.size = path.ends_with(".lime") ? std::optional(size) : std::nullopt});
    const gauge::Configuration& links = file.configuration;
    const gauge::Observables& found = file.observables;
    for (const auto& [column, value] : {std::pair{"plaquette", found.plaquette},
                                        {"plaq_spatial", found.plaquette_spatial},
                                        {"plaq_temporal", found.plaquette_temporal},
                                        {"rectangle", found.rectangle},
                                        {"link_trace", found.link_trace},
                                        {"polyakov_re", found.polyakov.real()},
                                        {"polyakov_im", found.polyakov.imag()}}) {
      check_near(value, std::stod(row.at(column)), 1e-12);
    }
    CHECK(links.lattice.global() == size);
    CHECK(colours(links.group) == std::stoi(row.at("nc")));
    CHECK((file.checksum.empty() ? "-" : file.checksum) == row.at("checksum_stored"));
    CHECK((links.geometry.boundary == gauge::Boundary::open) == path.ends_with("_open.openqcd"));

    for (const auto format : {gauge::Format::nersc, gauge::Format::ildg, gauge::Format::openqcd}) {
      if (format != gauge::Format::openqcd || links.group == gauge::Group::su3) {
        gauge::write_configuration(world(), scratch / "out", links, {format});
        const gauge::LoadedFile back = gauge::read_configuration(world(), scratch / "out");
        CHECK(back.configuration.digest(world()) == links.digest(world()));
        if (format == gauge::Format::ildg && path.ends_with("f64.ildg")) {
          CHECK(back.checksum == row.at("checksum_stored"));
        }
      }
    }
    if (path.ends_with(".openqcd")) {
      CHECK((read_file(scratch / "out").substr(24) == read_file(path).substr(24)));
    }
  }
}

TEST_CASE("the Wilson and Symanzik flows meet MILC's table", "[.data][gauge-data]") {
  gauge::FlowResult flow;
  for (const auto& row : gauge_table("expected_flow_milc_4x4x4x8.tsv")) {
    const auto i = static_cast<std::size_t>(std::lround(10 * std::stod(row.at("t"))));
    if (i == 0) {
      const auto kernel =
          row.at("flow") == "wilson" ? gauge::FlowKernel::wilson : gauge::FlowKernel::symanzik;
      flow = flow_of_data("milc_4x4x4x8.milc", {.kernel = kernel, .step = 0.1, .until = 1});
    }
    CHECK(flow.t.at(i) == std::stod(row.at("t")));
    check_near(flow.energy[i].mean, std::stod(row.at("E_t")) + std::stod(row.at("E_s")), 2e-6);
    check_near(flow.charge[i].mean, std::stod(row.at("Q")), 2e-6);
    check_near(flow.plaquette[i].mean, std::stod(row.at("plaquette")), 2e-6);
  }
}

TEST_CASE("the Wilson flow meets openQCD's tables, periodic and open", "[.data][gauge-data]") {
  constexpr double kSites = 4 * 6 * 8 * 10;
  gauge::FlowResult flow;
  for (const auto& row : gauge_table("expected_flow_openqcd.tsv")) {
    const auto i = static_cast<std::size_t>(std::lround(10 * std::stod(row.at("t"))));
    if (i == 0) {
      flow = flow_of_data(row.at("file"), {.step = 0.02, .interval = 0.1, .until = 1});
    }
    check_near(kSites * flow.plaquette_energy.at(i).mean / std::stod(row.at("Wact")), 1, 1e-10);
    check_near(kSites * flow.energy[i].mean / std::stod(row.at("Yact")), 1, 1e-10);
    check_near(-flow.charge[i].mean / std::stod(row.at("Q")), 1, 1e-10);
  }
}

}  // namespace
}  // namespace lockstep::test
