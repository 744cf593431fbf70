/// The Schrodinger functional and the twist against their closed forms.
#include <numbers>

#include "gauge/boundary/background.hpp"
#include "gauge/boundary/twist.hpp"
#include "gauge/bridge.hpp"
#include "gauge/ensemble/flow_coupling.hpp"
#include "gauge/lattice/counts.hpp"
#include "lockstep/error.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using gauge::Boundary;
using gauge::Group;
constexpr double kHalfTurn = std::numbers::pi;

double largest_force(gauge::Dynamics& dynamics) {
  dynamics.evolve(std::array{gauge::Move{.kick = 1}});
  const std::vector<double> force = dynamics.momenta();
  return largest_difference(force, std::vector<double>(force.size()));
}

TEST_CASE("a cold start is the SF's background, with its action, its k and no force",
          "[gauge][kernels]") {
  const Group group = GENERATE(Group::su2, Group::su3);
  const Boundary boundary = GENERATE(Boundary::sf, Boundary::sf_orbifold);
  const double c0 = GENERATE(gauge::kWilson, gauge::kIwasaki);
  const int side = GENERATE(3, 4);
  CAPTURE(group, boundary, c0, side);
  const int n = colours(group);
  const gauge::Theory theory{group, {side, side, side, side}, 2.0 * n, c0, {4, boundary}};
  const auto dynamics = molecular_dynamics(theory, gauge::Precision::fp64);

  const double theta = kHalfTurn / (group == Group::su2 ? 2 : 3) / (side * side);
  double action = 0;
  for (const double gamma :
       group == Group::su2 ? std::vector{theta, -theta} : std::vector{theta, theta, -2 * theta}) {
    action += 6 * std::pow(side, 4) *
              (c0 * (1 - std::cos(gamma)) + 2 * theory.c1() * (1 - std::cos(2 * gamma)));
  }
  check_near(dynamics->energy().action, action, 1e-10);
  CHECK(largest_force(*dynamics) < 1e-13);
  check_near(dynamics->action_derivative(), gauge::sf_coupling_norm(theory), 1e-11);
  if (c0 == gauge::kWilson) {
    check_near(
        gauge::sf_coupling_norm(theory),
        12 * side * side *
            (group == Group::su2 ? -2 * std::sin(theta) : std::sin(theta) + std::sin(2 * theta)),
        1e-12);
  }
  if (c0 == gauge::kWilson && group == Group::su3 && side == 4) {
    check_near(action, 19.71808074084, 1e-10);
  }
}

TEST_CASE("dS/d eta is the finite difference of the reference's action", "[gauge][kernels]") {
  constexpr double kStep = 1e-5;
  constexpr double kEta = 0.3;
  const int n = GENERATE(2, 3);
  const double nu = n == 3 ? 0.4 : 0;
  const auto angles = [&](double eta) -> std::array<std::vector<double>, 2> {
    if (n == 2) {
      return {{{-eta, eta}, {eta - kHalfTurn, kHalfTurn - eta}}};
    }
    const std::vector phi{eta - kHalfTurn / 3, eta * (nu - 0.5), kHalfTurn / 3 - eta * (nu + 0.5)};
    return {phi,
            {-phi[0] - 4 * kHalfTurn / 3, 2 * kHalfTurn / 3 - phi[2], 2 * kHalfTurn / 3 - phi[1]}};
  };
  const double c0 = GENERATE(gauge::kWilson, gauge::kSymanzik);
  reference::Lattice whole(n, {3, 2, 4, 3}, 0.5, 1,
                           {.fixed_ends = 2,
                            .orbifold = GENERATE(false, true),
                            .cg = {0.9, 1.2},
                            .angles = angles(kEta)});
  gauge::Theory theory = theory_of(whole, 5, c0);
  theory.geometry = {.boundary = theory.geometry.boundary, .eta = kEta, .nu = nu};
  const auto dynamics = molecular_dynamics(theory, gauge::Precision::fp64);
  dynamics->set_links(configuration_of(whole), gauge::Unitarity::as_given);
  const auto action_at = [&](double eta) {
    whole.set_angles(angles(eta));
    return whole.action(5, c0);
  };
  check_near(dynamics->action_derivative(),
             (action_at(kEta + kStep) - action_at(kEta - kStep)) / (2 * kStep), 1e-6);
}

TEST_CASE("unit links have a twist's action, and twist eaters have none", "[gauge][kernels]") {
  const int n = GENERATE(filter(has_group, values({2, 3, 4, 5, 8})));
  const double c0 = GENERATE(gauge::kWilson, gauge::kIwasaki);
  const auto [plane, mu, nu] = GENERATE(std::tuple{0, 0, 1}, std::tuple{4, 1, 3});
  CAPTURE(n, c0, plane);
  reference::Shape shape;
  shape.twist.at(plane) = 1;
  const comm::Coords size{3, 3, 1, 4};
  reference::Lattice whole(n, size, 0, 1, shape);
  const auto dynamics = molecular_dynamics(theory_of(whole, 2, c0), gauge::Precision::fp64);
  check_near(dynamics->energy().action,
             2 * (c0 + (1 - c0) / 2) * whole.sites() / (size[mu] * size[nu]) *
                 (1 - std::cos(2 * kHalfTurn / n)),
             1e-11);

  // The shift times the clock is conj(z) times the clock times the shift.
  reference::Matrix shift{n};
  reference::Matrix clock{n};
  for (int a = 0; a < n; ++a) {
    shift.entries[(a + 1) % n][a] = std::polar(1.0, kHalfTurn * (n - 1) / n);
    clock.entries[a][a] = std::polar(1.0, kHalfTurn * (2 * a + 1 - n) / n);
  }
  const exec::Region all{.extent = size};
  exec::visit_rows(all, 0, exec::row_count(all), [&, mu = mu, nu = nu](const comm::Coords& x) {
    for (const auto& [direction, eater] : {std::pair{mu, shift}, {nu, clock}}) {
      if (x[direction] == 0) {
        whole.links()[4 * exec::position(x, size) + direction] = eater;
      }
    }
  });
  dynamics->set_links(configuration_of(whole), gauge::Unitarity::restored);
  check_near(dynamics->energy().action, 0, 1e-11);
  CHECK(largest_force(*dynamics) < 1e-13);
  const auto flow = gauge::Flow::create(world(), theory_of(whole), {gauge::FlowKernel::zeuthen});
  flow->copy_links(dynamics->on_device());
  flow->advance(0.05, 1);
  for (const gauge::FlowSlice& slice : flow->slices()) {
    check_near(slice.energy, 0, 1e-26);
    check_near(slice.plaquette_energy, 0, 1e-12);
  }
}

TEST_CASE("the flow coupling's norm has its published value and its continuum limit", "[gauge]") {
  using gauge::FlowKernel;
  const auto norm = [](gauge::Theory theory, int side, FlowKernel kernel, double c) {
    theory.size.fill(side);
    return gauge::flow_coupling_norm(theory, kernel, gauge::coupling_time(theory, c));
  };
  // Ramos, arXiv:1409.1445.
  const gauge::Theory twisted{.group = Group::su2, .geometry = {.twist = {.xy = 1}}};
  check_near(norm(twisted, 10, FlowKernel::wilson, 0.3), 0.00683605, 1e-8);
  // Far from the ends, and on a fine lattice, every box gives 3 (N^2 - 1) / (128 pi^2), up to terms
  // of order c^4.
  const double continuum = 9 / (128 * kHalfTurn * kHalfTurn);
  gauge::Theory fixed{
      .group = Group::su2,
      .c0 = gauge::kIwasaki,
      .geometry = {
          4, GENERATE(Boundary::sf, Boundary::open_sf), {}, {gauge::Background::Kind::zero}}};
  check_near(norm(fixed, 400, FlowKernel::zeuthen, 0.2) / continuum, 1, 0.02);
}

TEST_CASE("a box has a flow coupling only if it has no zero modes and no background", "[gauge]") {
  CHECK(gauge::has_flow_coupling({Group::su4, {}, 1, 1, {.twist = {.xy = 2, .zt = 2}}}));
  CHECK(!gauge::has_flow_coupling({}));
  check_mentions(gauge::flow_coupling_obstacle({Group::su4, {}, 1, 1, {.twist = {.xy = 2}}}),
                 "zero modes");
  check_mentions(gauge::flow_coupling_obstacle({.geometry = {.twist = {.xy = 1, .zt = 1}}}),
                 "zero action");
  check_mentions(gauge::flow_coupling_obstacle({.geometry = {4, Boundary::sf}}),
                 "--background zero");
}

TEST_CASE("a twist is read in any order of its planes and their axes", "[gauge]") {
  CHECK(gauge::parse_twist(" ZT = 2, yx=1") == gauge::Twist{.xy = -1, .zt = 2});
  CHECK(to_string(gauge::Twist{.xy = -1, .zt = 2}) == "xy=-1,zt=2");
  for (const char* text : {"", ",", "xy", "1", "xx=1", "xy=", "xy=0.5", "xy=1,yx=1", "xw=1"}) {
    CAPTURE(text);
    CHECK(!gauge::parse_twist(text));
  }
}

TEST_CASE("boundaries and twists that make no sense are refused by name", "[gauge]") {
  using enum gauge::Background::Kind;
  const auto refusal = [](const gauge::Theory& theory) {
    return message_of<InputError>([&] { gauge::require_valid_lattice(theory); });
  };
  check_mentions(refusal({.geometry = {4, Boundary::open, {.zt = 1}}}), "zt=1: a twist in time");
  check_mentions(refusal({.size = {4, 4, 1, 4}, .geometry = {3, {}, {.xz = 1}}}),
                 "only the axes x, y and t");
  check_mentions(refusal({.geometry = {.twist = {.xy = 3}}}), "is no twist for su3");
  check_mentions(refusal({.group = Group::u1, .geometry = {4, Boundary::sf}}), "is for SU(N)");
  check_mentions(refusal({.cg = {0.9, 1}}), "--cg has no effect");
  check_mentions(refusal({.geometry = {.eta = 0.1}}), "--eta has no effect");
  check_mentions(refusal({.group = Group::su2, .geometry = {.boundary = Boundary::sf, .nu = 1}}),
                 "only --eta");
  check_mentions(refusal({.group = Group::su4, .geometry = {.boundary = Boundary::sf, .eta = 0}}),
                 "this is su4");
  check_mentions(refusal({.geometry = {4, Boundary::sf, {}, {given, {1, 2}, 2}}}), "needs 4");
}

}  // namespace
}  // namespace lockstep::test
