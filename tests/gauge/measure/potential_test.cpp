/// The static potential's loops and fit, and the multilevel method.
#include "gauge/ensemble/static_potential.hpp"

#include <map>
#include <numbers>
#include <set>

#include "gauge/bridge.hpp"
#include "gauge/measure/loop_field.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

TEST_CASE("the potential's lines take each direction of their shape once", "[gauge]") {
  const gauge::LoopShapes shapes({.size = {8, 8, 8, 8}}, {});
  std::vector<std::size_t> counts;
  for (const gauge::LineFamily& family : shapes.families()) {
    std::set<std::array<int, 3>> ends;
    for (const std::vector<int>& staircase : family.staircases) {
      std::array<int, 3> end{};
      for (const int step : staircase) {
        end.at(std::abs(step) - 1) += step > 0 ? 1 : -1;
      }
      ends.insert({end, {-end[0], -end[1], -end[2]}});
      std::ranges::transform(end, end.begin(), [](int steps) { return std::abs(steps); });
      CHECK(std::ranges::is_permutation(end, family.unit));
    }
    CHECK(ends.size() == 2 * family.staircases.size());
    counts.push_back(family.staircases.size());
  }
  CHECK(counts == std::vector<std::size_t>{3, 6, 4, 12});
}

TEST_CASE("the potential's loops match the reference's", "[gauge][kernels]") {
  const bool is_open = GENERATE(false, true);
  reference::Lattice whole =
      is_open ? reference::Lattice(2, {6, 6, 1, 6}, 0.5, 1, {3, true})
              : reference::Lattice(3, {4, 4, 4, 3}, 0.5, 2, {.twist = {1, 0, 1, 0, 2}});
  const gauge::LoopShapes shapes(
      theory_of(whole),
      {.r_max = 3, .t_max = 2, .planes = gauge::LoopPlanes::temporal, .potential_steps = 2});
  const auto loops = gauge::loop_field(world(), theory_of(whole), shapes, {});
  loops->set_links(configuration_of(whole), gauge::Unitarity::as_given);
  loops->smear_and_measure();
  const std::vector<double> found = loops->measure_potential();

  whole.stout(0.1, 3);
  whole.stout(0.1, 3);
  std::vector<double> expected;
  for (const gauge::LineFamily& family : shapes.families()) {
    for (int i = 0; i < 2 * family.repeats; ++i) {
      double& mean = expected.emplace_back();
      for (const std::vector<int>& staircase : family.staircases) {
        reference::Path line;
        for (int n = 0; n <= i / 2; ++n) {
          line.insert(line.end(), staircase.rbegin(), staircase.rend());
        }
        mean +=
            whole.static_loop(line, 1 + i % 2, 1) / static_cast<double>(family.staircases.size());
      }
    }
  }
  CHECK(expected.size() >= 10);
  CHECK(largest_difference(found, expected) < 1e-13);
}

// Watson's integral gives the Green function at the origin, and the lattice's Poisson equation the
// values beside it.
TEST_CASE("the lattice's Coulomb potential solves Poisson's equation", "[gauge]") {
  const auto at = [](int x, int y, int z) { return gauge::lattice_coulomb({x, y, z}); };
  check_near(at(1, 0, 0), 4 * std::numbers::pi * (0.2527310098587 - 1.0 / 6), 1e-5);
  check_near(2 * at(2, 1, 0) + 2 * at(1, 1, 1) + 2 * at(1, 0, 0), 6 * at(1, 1, 0), 1e-5);
  check_near(at(12, 12, 12), 1 / std::sqrt(432), 1e-4);
}

TEST_CASE("the Cornell fit recovers a potential from noisy loops with an excited state",
          "[gauge]") {
  constexpr double kTension = 0.05;
  constexpr double kCoulomb = 0.27;
  constexpr std::size_t kConfigurations = 100;
  const gauge::Theory theory{.size = {16, 16, 16, 16}};
  const gauge::LoopShapes shapes(theory, {});
  std::mt19937 random(GENERATE(1, 2));
  std::normal_distribution<double> noise(0, 3e-4);
  std::vector<double> exact;
  for (const auto& [x, y, z] : shapes.separations()) {
    const double r = std::hypot(x, y, z);
    const double potential = 0.6 + kTension * r - 0.3 * kCoulomb / r -
                             0.7 * kCoulomb * gauge::lattice_coulomb({x, y, z});
    for (int t = 1; t <= shapes.potential_t_max(); ++t) {
      exact.push_back(std::exp(-potential * t) * (1 + 0.02 * r * std::exp(-1.5 * t)));
    }
  }
  gauge::Samples samples{.lengths = {kConfigurations}};
  for (std::size_t i = 0; i < kConfigurations * exact.size(); ++i) {
    samples.values.push_back(exact[i % exact.size()] + noise(random));
  }
  const gauge::StaticPotential found = gauge::fit_potential(theory, shapes, samples, io::Log());
  const auto check = [](const stats::Estimate& estimate, double expected, double share) {
    check_near(estimate.mean, expected, 3.5 * estimate.error);
    CHECK(estimate.error < share * expected);
  };
  check(found.r0, std::sqrt((1.65 - kCoulomb) / kTension), 0.015);
  check(found.string_tension, kTension, 0.04);
  check(found.coulomb, kCoulomb, 0.1);
  CHECK(found.points.front().from > 2);
  CHECK(found.fit_from == 2);

  // The same loops without their string tension have no r0.
  const std::vector<std::array<int, 3>> separations = shapes.separations();
  for (std::size_t i = 0; i < samples.values.size(); ++i) {
    const auto [x, y, z] = separations[i % exact.size() / shapes.potential_t_max()];
    const auto t = static_cast<double>(1 + i % shapes.potential_t_max());
    samples.values[i] *= std::exp(1.1 * kTension * std::hypot(x, y, z) * t);
  }
  const io::Log log;
  CHECK(std::isnan(gauge::fit_potential(theory, shapes, samples, log).r0.mean));
  check_mentions(log.warnings().at(0), "there is no r0");
}

/// The mean of conj(P(x)) P(x + R) over the sites and the axes. Its two loops bound a strip, which
/// is the loop of length T that runs once around time.
std::vector<double> plain_correlator(const reference::Lattice& whole, int distances) {
  const int lines = whole.sites() / whole.size()[3];
  const int axes = whole.shape().dimensions - 1;
  const reference::Path around(whole.size()[3], 4);
  std::vector<double> correlator(distances);
  for (int i = 0; i < lines * axes; ++i) {
    const int axis = i % axes;
    const int twist = whole.shape().twist.at(std::array{2, 4, 5}.at(axis));
    reference::Complex near = std::conj(whole.walk(i / axes, around).trace());
    int site = i / axes;
    for (double& mean : correlator) {
      const int stride = axis == 0 ? 1 : whole.size()[0];
      if (site / stride % whole.size()[axis] == 0) {
        near *= std::polar(1.0, 2 * std::numbers::pi * twist / whole.colours());
      }
      site = whole.neighbour(site, axis + 1);
      mean += (near * whole.walk(site, around).trace()).real() /
              (lines * axes * std::pow(whole.colours(), 2));
    }
  }
  return correlator;
}

TEST_CASE("the two-link operators of one field give its Polyakov loops' correlator",
          "[gauge][kernels]") {
  const int colours = GENERATE(filter(has_group, values({1, 2, 3, 5})));
  const std::uint64_t slab = GENERATE(2, 3);
  const reference::Lattice whole(colours, {4, 4, 1, 6}, 0.4, 3,
                                 {.dimensions = 3, .twist = {0, 0, colours > 1 ? 1 : 0}});
  const gauge::LoopShapes shapes(theory_of(whole), {.multilevel = 1, .slab = slab});
  for (const comm::Coords& grid : all_grids(whole.size())) {
    const auto loops = gauge::loop_field(world(), theory_of(whole), shapes, {grid});
    loops->set_links(configuration_of(whole, {grid}), gauge::Unitarity::as_given);
    for (int count = 1; count <= 2; ++count) {
      for (int i = 0; i < count; ++i) {
        loops->add_two_link_operators();
      }
      CAPTURE(colours, slab, grid, count);
      CHECK(largest_difference(loops->take_polyakov_correlator(), plain_correlator(whole, 2)) <
            1e-14);
    }
  }
}

TEST_CASE("the slabs' updates leave the links between them alone", "[gauge][kernels]") {
  const reference::Lattice whole = sample_lattice(0);
  const auto slabs =
      gauge::heatbath_between_slices(world(), theory_of(whole), gauge::Precision::fp64, {}, 3);
  slabs->set_links(configuration_of(whole), gauge::Unitarity::as_given);
  const gauge::Configuration before = slabs->links();
  slabs->update(1, 0, 1);
  const gauge::Configuration after = slabs->links();
  const std::vector<std::int64_t> sites = global_indices(before.lattice.layout(0));
  int wrong = 0;
  for (std::size_t link = 0; link < 4 * sites.size(); ++link) {
    const bool is_frozen = link % 4 < 3 && whole.time(static_cast<int>(sites[link / 4])) % 3 == 0;
    wrong += (before.links[18 * link] == after.links[18 * link]) != is_frozen ? 1 : 0;
  }
  CHECK(wrong == 0);
  check_near(slabs->plaquette(), gauge::measure(world(), after).plaquette, 1e-14);
}

}  // namespace
}  // namespace lockstep::test
