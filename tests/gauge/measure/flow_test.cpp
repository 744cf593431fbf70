/// The gradient flow against the serial reference and known solutions.
#include <numbers>

#include "gauge/bridge.hpp"
#include "gauge/ensemble/scales.hpp"
#include "lockstep/gauge/ensemble.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using gauge::FlowKernel;

std::unique_ptr<gauge::Flow> flow_of(const reference::Lattice& whole,
                                     const gauge::FlowSettings& settings) {
  auto flow = gauge::Flow::create(world(), theory_of(whole), settings);
  flow->set_links(configuration_of(whole), gauge::Unitarity::as_given);
  return flow;
}

TEST_CASE("each flow and its time slices match the reference's", "[gauge][kernels]") {
  const int sample = GENERATE(from_range(sample_numbers()));
  const FlowKernel kernel = GENERATE(FlowKernel::wilson, FlowKernel::symanzik, FlowKernel::zeuthen);
  CAPTURE(sample, kernel);
  reference::Lattice whole = sample_lattice(sample);
  const auto flow = flow_of(whole, {kernel});
  flow->advance(0.05, 1);
  whole.flow(0.05, kernel == FlowKernel::wilson ? gauge::kWilson : gauge::kSymanzik,
             kernel == FlowKernel::zeuthen);
  CHECK(largest_difference(flow->links().links, configuration_of(whole).links) < 1e-13);

  const std::vector<gauge::FlowSlice> found = flow->slices();
  const std::vector<reference::Slice> expected = whole.slices();
  REQUIRE(found.size() == expected.size());
  const double sites = static_cast<double>(whole.sites()) / whole.size()[3];
  for (std::size_t t = 0; t < found.size(); ++t) {
    check_near(found[t].plaquette_energy, expected[t].plaquette_energy / sites, 1e-12);
    check_near(found[t].energy, expected[t].energy / sites, 1e-12);
    if (whole.shape().dimensions == 4) {
      check_near(found[t].charge, expected[t].charge, 1e-13);
    } else {
      CHECK(std::isnan(found[t].charge) == (whole.colours() > 1));
    }
  }
}

TEST_CASE("a weak wave fades as in the continuum, and the Zeuthen flow has no a^2 error",
          "[gauge]") {
  const auto rate_error = [](FlowKernel kernel, int extent) {
    const double p = 2 * std::numbers::pi / extent;
    reference::Lattice whole(1, {extent, 1, 1, extent}, 0, 1, {2});
    for (int site = 0; site < whole.sites(); ++site) {
      const int steps = site % extent + site / extent;
      whole.links()[4 * site + 0].entries[0][0] = std::polar(1.0, 1e-4 * std::cos(p * steps));
    }
    const auto flow = flow_of(whole, {kernel});
    const double before = flow->slices()[0].energy;
    flow->advance(0.01, 10);
    return std::log(before / flow->slices()[0].energy) / (2 * 0.1 * 2 * p * p) - 1;
  };
  for (const auto& [kernel, order] :
       {std::pair{FlowKernel::wilson, 2}, {FlowKernel::symanzik, 2}, {FlowKernel::zeuthen, 4}}) {
    CAPTURE(kernel);
    check_near(std::log2(rate_error(kernel, 16) / rate_error(kernel, 32)), order, 0.15);
  }
}

TEST_CASE("a step's error is of fourth order, and its estimate of third", "[gauge][kernels]") {
  const reference::Lattice whole = sample_lattice(GENERATE(1, 4));
  const gauge::FlowSettings settings{.kernel = GENERATE(FlowKernel::wilson, FlowKernel::zeuthen),
                                     .tolerance = 1e-4};
  const auto errors = [&](double size) {
    const auto coarse = flow_of(whole, settings);
    const auto fine = flow_of(whole, {settings.kernel});
    const double estimate = coarse->try_step(size);
    fine->advance(size / 8, 8);
    return std::array{largest_difference(coarse->links().links, fine->links().links), estimate};
  };
  const auto [large, small] = std::pair{errors(0.004), errors(0.002)};
  check_near(std::log2(large[0] / small[0]), 4, 0.1);
  check_near(std::log2(large[1] / small[1]), 3, 0.1);

  const auto flow = flow_of(whole, settings);
  const std::vector<double> before = flow->links().links;
  CHECK(flow->try_step(0.1) > settings.tolerance);
  CHECK(flow->links().links == before);
}

TEST_CASE("an adaptive flow keeps to its tolerance, and ends where it is told", "[gauge]") {
  const Scratch scratch;
  gauge::write_configuration(world(), scratch / "file", configuration_of(sample_lattice(2)));
  const auto flowed = [&](const gauge::FlowSettings& settings) {
    return gauge::measure_files(world(), {.paths = {scratch / "file"}, .flow = settings})
        .flow.value_or(gauge::FlowResult{});
  };
  const gauge::FlowResult fine = flowed({.step = 0.002, .interval = 0.2, .until = 0.5});
  CHECK(fine.t == std::vector{0.0, 0.2, 0.4, 0.5});
  const auto error = [&](double tolerance) {
    const gauge::FlowResult flow =
        flowed({.step = 1, .tolerance = tolerance, .interval = 0.2, .until = 0.5});
    return std::abs(flow.energy.at(3).mean / fine.energy.at(3).mean - 1);
  };
  CHECK(error(1e-3) < 1e-2);
  CHECK(error(1e-6) < 1e-5);
  CHECK(error(1e-6) < error(1e-3) / 30);
}

TEST_CASE("t0 and w0 are where a known curve has them", "[gauge]") {
  // With t^2 E = (e^t - 1) / 10, t0 = ln 4, and t e^t = 3 at w0^2.
  std::vector<double> t;
  std::vector<double> energy;
  for (int i = 0; i <= 15; ++i) {
    t.push_back(0.1 * i);
    energy.push_back(i == 0 ? 1 : std::expm1(t.back()) / (10 * t.back() * t.back()));
  }
  check_near(gauge::find_t0(t, energy, 0.3), std::log(4.0), 1e-5);
  const double w2 = std::pow(gauge::find_w0(t, energy, 0.3), 2);
  check_near(w2 * std::exp(w2), 3, 1e-4);
  CHECK(std::isnan(gauge::find_t0(t, energy, 0.4)));
  CHECK(std::isnan(gauge::find_w0(std::span(t).first(1), energy, 0.3)));
}

}  // namespace
}  // namespace lockstep::test
