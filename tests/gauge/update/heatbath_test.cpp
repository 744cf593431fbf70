/// The heatbath's subsets of links and its distributions, and overrelaxation.
#include "lockstep/gauge/heatbath.hpp"

#include <functional>
#include <numbers>
#include <numeric>
#include <set>

#include "gauge/bridge.hpp"
#include "gauge/update/heatbath_sampling.hpp"
#include "gauge/update/link_subsets.hpp"
#include "gauge/update/rectangle_subsets.hpp"
#include "lockstep/error.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

TEST_CASE("every plaquette has links of four colours", "[gauge]") {
  for (int corner = 0; corner < 16; ++corner) {
    const comm::Coords x{corner % 2, corner / 2 % 2, corner / 4 % 2, corner / 8};
    const auto colour = [&](int step, int mu) {
      comm::Coords y = x;
      ++y[step];
      return gauge::subset_of_link(y, mu);
    };
    for (int mu = 0; mu < 4; ++mu) {
      for (int nu = 0; nu < mu; ++nu) {
        CHECK(std::set{gauge::subset_of_link(x, mu), gauge::subset_of_link(x, nu), colour(mu, nu),
                       colour(nu, mu)} == std::set{0, 1, 2, 3});
      }
    }
  }
}

/// The largest gap between the distribution of angles and the one with density
/// sin^power(angle) exp(alpha cos angle), times the root of their number. Kolmogorov's test
/// passes 1.95 once in a thousand.
double kolmogorov_gap(std::vector<double> angles, int power, double alpha) {
  constexpr int kParts = 20000;
  const double widest = std::min(std::numbers::pi, 12 / std::sqrt(alpha));
  std::vector<double> below{0};
  for (int i = 0; i < kParts; ++i) {
    const double angle = widest * (i + 0.5) / kParts;
    below.push_back(below.back() +
                    std::pow(std::sin(angle), power) * std::exp(alpha * (std::cos(angle) - 1)));
  }
  std::ranges::sort(angles);
  const auto count = static_cast<double>(angles.size());
  double gap = 0;
  for (std::size_t i = 0; i < angles.size(); ++i) {
    const double expected = below.at(std::lround(angles[i] / widest * kParts)) / below.back();
    gap = std::max(gap, std::abs(expected - static_cast<double>(i) / count));
  }
  return gap * std::sqrt(count);
}

template <class T>
void check_thermal_draws(double alpha) {
  constexpr std::uint64_t kDraws = 40000;
  std::vector<double> su2;
  std::vector<double> u1;
  std::array<std::vector<double>, 3> tilts;  // Of the axis of rotation, from each coordinate's.
  double clockwise = 0;
  for (std::uint64_t i = 0; i < kDraws; ++i) {
    const gauge::LinkRandom<> rng{{1, "test"}, i, 0};
    const auto g = gauge::sample_su2(static_cast<T>(alpha), rng);
    const std::array<double, 3> axis{g.a.im, g.b.re, g.b.im};
    const double length = std::hypot(axis[0], axis[1], axis[2]);
    su2.push_back(std::atan2(length, double{g.a.re}));
    for (int k = 0; k < 3; ++k) {
      tilts[k].push_back(std::acos(axis[k] / length));
    }
    const auto z = gauge::sample_u1(static_cast<T>(alpha), rng)(0, 0);
    u1.push_back(std::abs(std::atan2(double{z.im}, double{z.re})));
    clockwise += z.im < 0 ? 1 : 0;
  }
  CAPTURE(alpha, sizeof(T));
  CHECK(kolmogorov_gap(su2, 2, alpha) < 1.95);
  CHECK(kolmogorov_gap(u1, 0, alpha) < 1.95);
  for (const std::vector<double>& tilt : tilts) {
    CHECK(kolmogorov_gap(tilt, 1, 0) < 1.95);
  }
  check_near(clockwise, kDraws / 2.0, 2 * std::sqrt(kDraws));
}

TEST_CASE("thermal draws have their exact distributions, at any coupling", "[.long][gauge-long]") {
  const double alpha = GENERATE(0.0, 1e-20, 0.01, 0.5, 1.69, 1.71, 4.0, 16.0, 1e3, 1e7);
  check_thermal_draws<double>(alpha);
  check_thermal_draws<float>(alpha);
}

TEST_CASE("overrelaxation moves the links and keeps the action", "[gauge][kernels]") {
  const int sample = GENERATE(from_range(sample_numbers()));
  const reference::Lattice whole = sample_lattice(sample);
  for (const auto& [precision, rounding] :
       {std::pair{gauge::Precision::fp64, 1e-14}, {gauge::Precision::fp32, 1e-6}}) {
    CAPTURE(sample, precision);
    const auto heatbath = gauge::Heatbath::create(world(), theory_of(whole), precision);
    heatbath->set_links(configuration_of(whole), gauge::Unitarity::restored);
    const std::vector<double> before = heatbath->links().links;
    heatbath->overrelax(1);
    const std::vector<double> after = heatbath->links().links;
    // Only the links that are fixed, or don't exist, stay as they are.
    const auto moved = std::inner_product(before.begin(), before.end(), after.begin(),
                                          std::uint64_t{0}, std::plus<>(), std::not_equal_to<>());
    const int n = whole.colours();
    CHECK(static_cast<double>(world().ranks().sum(moved)) >=
          0.99 * 2 * n * n * theory_of(whole).degrees_of_freedom() / std::max(1, n * n - 1));
    heatbath->overrelax(9);
    const auto dynamics = molecular_dynamics(theory_of(whole), gauge::Precision::fp64);
    dynamics->copy_links(heatbath->on_device());
    check_near(dynamics->energy().action / whole.action(1, gauge::kWilson), 1, 10 * rounding);

    heatbath->sweep(1, 0);
    CHECK(std::abs(heatbath->plaquette() - whole.plaquette()) > 0.01);
    CHECK(gauge::measure(world(), heatbath->links()).unitarity_deviation < rounding);
  }
}

TEST_CASE("no plaquette or rectangle has two links of one subset", "[gauge]") {
  const comm::Coords size =
      GENERATE(comm::Coords{4, 8, 4, 4}, comm::Coords{4, 6, 10, 4}, comm::Coords{6, 4, 4, 14});
  const int uneven_axes = gauge::RectangleSubset::uneven_axes_of({.size = size});
  const auto subset_of = gauge::rectangle_subset_of_link(uneven_axes);
  const exec::Region all{.extent = size};
  int clashes = 0;
  exec::visit_rows(all, 0, exec::row_count(all), [&](const comm::Coords& x) {
    for (int plane = 0; plane < 16; ++plane) {
      const int mu = plane / 4;
      const int nu = plane % 4;
      const auto at = [&](int i, int j, int direction) {
        comm::Coords y = x;
        y[mu] = (y[mu] + i) % size[mu];
        y[nu] = (y[nu] + j) % size[nu];
        return subset_of(y, direction);
      };
      const std::set rectangle{at(0, 0, mu), at(1, 0, mu), at(0, 1, mu),
                               at(1, 1, mu), at(0, 0, nu), at(2, 0, nu)};
      clashes += mu != nu && (rectangle.size() != 6 ||
                              *rectangle.rbegin() >= gauge::RectangleSubset::count(uneven_axes))
                     ? 1
                     : 0;
    }
  });
  CHECK(clashes == 0);
}

TEST_CASE("overrelaxation keeps an improved action too, on every grid", "[gauge][kernels]") {
  using gauge::Boundary;
  const gauge::Theory theory = GENERATE(
      filter([](const gauge::Theory& one) { return has_group(colours(one.group)); },
             values<gauge::Theory>(
                 {{gauge::Group::su3, {4, 4, 4, 4}, 2.6, gauge::kIwasaki},
                  {gauge::Group::su2,
                   {6, 4, 4, 4},
                   2,
                   gauge::kSymanzik,
                   {4, Boundary::sf, {.xy = 1}},
                   {0.9, 1.1}},
                  {gauge::Group::u1, {10, 1, 1, 6}, 1, gauge::kDbw2, {2, Boundary::open}, {1.2, 1}},
                  {gauge::Group::su4,
                   {4, 1, 1, 6},
                   9,
                   gauge::kSymanzik,
                   {2, Boundary::periodic, {.xt = 1}}},
                  {gauge::Group::su5, {6, 1, 1, 4}, 9, gauge::kSymanzik, {2}}})));
  CAPTURE(describe_lattice(theory));
  const comm::Context lone = alone();
  std::set<std::uint64_t> digests;
  const std::vector<comm::Coords> grids = all_grids(theory.size);
  for (std::size_t i = 0; i <= grids.size(); ++i) {
    const comm::Context& context = i < grids.size() ? world() : lone;
    const comm::Split split{.grid = i < grids.size() ? grids[i] : comm::Coords{}};
    const auto heatbath = gauge::Heatbath::create(context, theory, gauge::Precision::fp64, split);
    const auto dynamics = gauge::Dynamics::create(context, theory, gauge::Precision::fp64, split);
    const auto action = [&] {
      dynamics->copy_links(heatbath->on_device());
      return dynamics->energy().action;
    };
    heatbath->sweep(1, 0);
    const double before = action();
    const double plaquette = heatbath->plaquette();
    heatbath->overrelax(1);
    check_near(action() / before, 1, 1e-12);
    CHECK(std::abs(heatbath->plaquette() - plaquette) > 1e-6);
    digests.insert(heatbath->links().digest(context).value);
  }
  CHECK(digests.size() == 1);
}

TEST_CASE("a link whose staples cancel is still renewed", "[gauge]") {
  reference::Lattice whole(GENERATE(1, 2), {4, 1, 1, 4}, 0, 1, {2});
  for (int site = 0; site < whole.sites(); ++site) {
    whole.links()[4 * site + 0] = whole.links()[4 * site + 0] * (site / 4 < 2 ? 1.0 : -1.0);
  }
  const auto heatbath = gauge::Heatbath::create(world(), theory_of(whole), gauge::Precision::fp64);
  heatbath->set_links(configuration_of(whole), gauge::Unitarity::as_given);
  heatbath->overrelax(1);
  check_near(heatbath->plaquette(), whole.plaquette(), 1e-14);
  heatbath->set_links(configuration_of(whole), gauge::Unitarity::as_given);
  heatbath->sweep(1, 0);
  CHECK(gauge::measure(world(), heatbath->links()).unitarity_deviation < 1e-14);
}

TEST_CASE("odd extents, and rectangles that hold a link twice, are sent to HMC", "[gauge]") {
  const auto refusal = [](const gauge::Theory& theory) {
    return message_of<InputError>(
        [&] { gauge::Heatbath::create(world(), theory, gauge::Precision::fp64); });
  };
  check_mentions(refusal({.size = {4, 4, 5, 4}}), "5 is odd; this theory needs HMC");
  check_mentions(refusal({.size = {4, 2, 4, 4}, .c0 = gauge::kIwasaki}),
                 "one is 2; this theory needs HMC");
  check_mentions(refusal({.c0 = gauge::kIwasaki, .geometry = {4, gauge::Boundary::sf_orbifold}}),
                 "that of sf-orbifold is not");
  check_mentions(refusal({.geometry = {3}}), "the extent along z must be 1");
}

}  // namespace
}  // namespace lockstep::test
