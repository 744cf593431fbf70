/// The gauge action, its force and the drift, against the serial reference.
#include "gauge/bridge.hpp"
#include "lockstep/error.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using gauge::Move;
using gauge::Precision;

constexpr double kBeta = 2.7;

std::unique_ptr<gauge::MolecularDynamics> dynamics_of(const reference::Lattice& whole, double c0,
                                                      Precision precision = Precision::fp64) {
  auto dynamics = molecular_dynamics(theory_of(whole, kBeta, c0), precision);
  dynamics->set_links(configuration_of(whole), gauge::Unitarity::as_given);
  return dynamics;
}

std::vector<double> own(const std::vector<double>& all, const reference::Lattice& whole) {
  return own_part(all, {whole.size(), {}, world().ranks()});
}

std::vector<double> normal_momenta(const reference::Lattice& whole) {
  std::vector<double> momenta(std::size_t{4} * whole.sites() *
                              reference::generators(whole.colours()).size());
  std::mt19937 random(11);
  std::normal_distribution<double> normal;
  std::ranges::generate(momenta, [&] { return normal(random); });
  return momenta;
}

double rounding(Precision precision) { return precision == Precision::fp64 ? 0x1p-53 : 0x1p-24; }

TEST_CASE("the action and force match the reference's, on any extents", "[gauge]") {
  const int colours = GENERATE(2, 3);
  const double c0 = GENERATE(0.0, gauge::kWilson, gauge::kIwasaki);
  const auto size = GENERATE(comm::Coords{3, 4, 2, 5}, comm::Coords{18, 1, 3, 2});
  const reference::Lattice whole(colours, size, 0.8, 1);
  const std::vector<double> force = own(whole.force(kBeta, c0), whole);
  for (const Precision precision : {Precision::fp64, Precision::fp32}) {
    CAPTURE(colours, c0, size, precision);
    const auto dynamics = dynamics_of(whole, c0, precision);
    const gauge::Energy energy = dynamics->energy();
    check_near(energy.action / whole.action(kBeta, c0), 1, 50 * rounding(precision));
    check_near(energy.plaquette, whole.plaquette(), 10 * rounding(precision));
    dynamics->evolve(std::array{Move{.kick = 1}});
    CHECK(largest_difference(dynamics->momenta(), force) < 1000 * rounding(precision));
  }
}

TEST_CASE("so do those of every group, dimension and boundary", "[gauge][kernels]") {
  const int sample = GENERATE(from_range(sample_numbers()));
  const double c0 = GENERATE(gauge::kWilson, gauge::kIwasaki);
  CAPTURE(sample, c0);
  const reference::Lattice whole = sample_lattice(sample);
  const auto dynamics = dynamics_of(whole, c0);
  check_near(dynamics->energy().action / whole.action(kBeta, c0), 1, 1e-13);
  check_near(dynamics->plaquette(), whole.plaquette(), 1e-14);
  if (whole.shape().fixed_ends == 0) {
    check_near(std::abs(dynamics->polyakov() - (whole.shape().open ? 0 : whole.polyakov())), 0,
               1e-14);
  }
  dynamics->evolve(std::array{Move{.kick = 1}});
  CHECK(largest_difference(dynamics->momenta(), own(whole.force(kBeta, c0), whole)) < 1e-13);

  const gauge::Observables found = gauge::measure(world(), configuration_of(whole));
  check_near(found.plaquette_weighted, whole.plaquette(), 1e-14);
  CHECK(found.unitarity_deviation < 1e-14);
  if (!whole.shape().has_ends()) {
    check_near(found.rectangle, whole.rectangle(), 1e-14);
  }

  dynamics->draw_momenta(1, 0);
  const auto moving = std::ranges::count_if(dynamics->momenta(), [](double p) { return p != 0; });
  CHECK(static_cast<double>(world().ranks().sum(moving)) == theory_of(whole).degrees_of_freedom());
}

TEST_CASE("the force is the action's finite difference", "[gauge]") {
  constexpr double kStep = 1e-5;
  const int colours = GENERATE(1, 2, 3);
  const double c0 = GENERATE(gauge::kWilson, gauge::kSymanzik, gauge::kDbw2);
  const reference::Lattice whole(colours, {3, 3, 4, 3}, 0.8, 2, {.open = GENERATE(false, true)});
  const auto dynamics = dynamics_of(whole, c0);
  const std::vector<double> direction = own(normal_momenta(whole), whole);
  const auto after = [&](Move move) {
    dynamics->set_momenta(direction);
    dynamics->evolve(std::array{move});
    const gauge::Energy energy = dynamics->energy();
    dynamics->revert();
    return energy;
  };
  const double slope =
      (after({.drift = kStep}).action - after({.drift = -kStep}).action) / (2 * kStep);
  // |p + F|^2 - |p - F|^2 = 4 p.F
  const double along = (after({.kick = 1}).kinetic - after({.kick = -1}).kinetic) / 2;
  CAPTURE(colours, c0);
  check_near(-along / slope, 1, 1e-7);
}

TEST_CASE("the action is gauge invariant", "[gauge]") {
  const double c0 = GENERATE(gauge::kWilson, gauge::kIwasaki);
  reference::Lattice whole(GENERATE(2, 3), {4, 3, 2, 5}, 0.5, 3);
  const double before = dynamics_of(whole, c0)->energy().action;
  const double trace = whole.link_trace();
  whole.transform_gauge(4);
  CHECK(std::abs(whole.link_trace()) < trace / 4);
  check_near(dynamics_of(whole, c0)->energy().action / before, 1, 1e-13);
}

TEST_CASE("the exponential is exact to rounding, for any size of argument", "[gauge][kernels]") {
  const int colours = GENERATE(filter(has_group, values({1, 2, 3, 4, 5, 8})));
  const double time = GENERATE(1e-9, 0.1, 0.7, 3.0, 40.0);
  const reference::Lattice start(
      colours, colours <= 3 ? comm::Coords{4, 2, 3, 4} : comm::Coords{1, 1, 2, 3}, 1, 5);
  std::vector<double> momenta = normal_momenta(start);
  // The first links get zero, and the degenerate eigenvalues that defeat closed forms.
  std::fill_n(momenta.begin(), 24, 0.0);
  momenta[7] = 2.8;
  momenta[10] = 2;
  reference::Lattice end = start;
  end.drift(momenta, time);
  for (const Precision precision : {Precision::fp64, Precision::fp32}) {
    const auto dynamics = dynamics_of(start, gauge::kWilson, precision);
    dynamics->set_momenta(own(momenta, start));
    dynamics->evolve(std::array{Move{.drift = time}});
    CAPTURE(colours, time, precision);
    CHECK(largest_difference(dynamics->links().links, configuration_of(end).links) <
          20 * std::max(1, colours - 2) * (1 + time) * rounding(precision));
  }
}

TEST_CASE("a cold start has no action, and a hot one follows the Haar measure", "[gauge]") {
  const gauge::Group group = GENERATE(gauge::Group::su2, gauge::Group::su3);
  const gauge::Theory theory{.group = group, .size = {8, 8, 8, 8}, .c0 = gauge::kSymanzik};
  const auto dynamics = gauge::Dynamics::create(world(), theory, Precision::fp64);
  CHECK(dynamics->energy().action == 0);
  dynamics->randomise(1);
  const gauge::Configuration hot = dynamics->links();
  CHECK(gauge::measure(world(), hot).unitarity_deviation < 2e-15);

  // Under the Haar measure, <tr U> = 0, <|tr U|^2> = 1 and <(tr U)^N> = 1.
  const std::size_t n = colours(group);
  std::array<double, 3> means{};
  const double count = static_cast<double>(hot.links.size()) / static_cast<double>(2 * n * n);
  for (std::size_t link = 0; link < hot.links.size(); link += 2 * n * n) {
    std::complex<double> trace;
    for (std::size_t i = link; i < link + 2 * n * n; i += 2 * (n + 1)) {
      trace += std::complex(hot.links[i], hot.links[i + 1]);
    }
    means[0] += trace.real() / count;
    means[1] += std::norm(trace) / count;
    means[2] += std::pow(trace, static_cast<int>(n)).real() / count;
  }
  check_near(means[0], 0, 4 / std::sqrt(count));
  check_near(means[1], 1, 4 / std::sqrt(count));
  check_near(means[2], 1, 9 / std::sqrt(count));

  dynamics->draw_momenta(1, 0);
  const double half = theory.degrees_of_freedom() / 2;
  check_near(dynamics->energy().kinetic, half, 4 * std::sqrt(half));
}

TEST_CASE("measurements match the reference's on every grid, unitary or not", "[gauge][exchange]") {
  reference::Lattice whole(GENERATE(2, 3), {4, 3, 2, 5}, 0.6, 6);
  whole.links()[17] = whole.links()[17] * 1.25;
  const gauge::Observables lone = [&] {
    const comm::Context context = alone();
    return gauge::measure(context, configuration_of(whole, {}, context));
  }();
  check_near(lone.plaquette, whole.plaquette(), 1e-14);
  check_near(lone.rectangle, whole.rectangle(), 1e-14);
  check_near(lone.link_trace, whole.link_trace(), 1e-14);
  check_near(std::abs(lone.polyakov - whole.polyakov()), 0, 1e-14);
  check_near(lone.unitarity_deviation, 1.25 * 1.25 - 1, 1e-14);
  for (const comm::Coords& grid : all_grids(whole.size())) {
    const gauge::Observables found = gauge::measure(world(), configuration_of(whole, {grid}));
    CHECK(found.plaquette == lone.plaquette);
    CHECK(found.rectangle == lone.rectangle);
    CHECK(found.link_trace == lone.link_trace);
    CHECK(found.polyakov == lone.polyakov);
  }
}

TEST_CASE("SU(3) Wilson HMC in double precision takes at most 2.5 kB a site", "[gauge]") {
  const gauge::Theory theory{.size = {32, 32, 32, 32}};
  for (const comm::Split& split : {comm::Split{},
                                   {.halo_everywhere = true},
                                   {.halo_everywhere = true, .remote_neighbours = true}}) {
    const comm::Decomposition lattice(theory.size, split, 1, 0);
    CHECK(gauge::Dynamics::memory(theory, Precision::fp64, lattice).device <= 2500.0 * (1 << 20));
  }
}

TEST_CASE("a group or boundary that the library lacks is refused", "[gauge]") {
  const auto refusal = [](const gauge::Theory& theory) {
    return message_of<InputError>(
        [&] { gauge::Dynamics::create(world(), theory, Precision::fp64); });
  };
  check_mentions(refusal({.group = gauge::Group{7}}), "no gauge group su7");
  check_mentions(refusal({.geometry = {.boundary = gauge::Boundary{9}}}), "no boundary condition");
}

TEST_CASE("links of another theory are refused", "[gauge]") {
  const auto dynamics = dynamics_of({3, {4, 2, 2, 3}, 1, 7}, gauge::kWilson);
  CHECK_THROWS_AS(
      dynamics->set_links(configuration_of({2, {4, 2, 2, 3}, 1, 7}), gauge::Unitarity::as_given),
      InputError);
  CHECK_THROWS_AS(
      dynamics->set_links(configuration_of({3, {3, 2, 2, 4}, 1, 7}), gauge::Unitarity::as_given),
      InputError);
}

}  // namespace
}  // namespace lockstep::test
