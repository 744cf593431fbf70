/// Smeared Wilson loops against the serial reference.
#include "lockstep/gauge/loops.hpp"
#include "lockstep/gauge/measure.hpp"

#include "gauge/bridge.hpp"
#include "lockstep/error.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using gauge::LoopPlanes;

TEST_CASE("smeared Wilson loops match the reference's", "[gauge][kernels]") {
  struct Case {
    reference::Lattice whole;
    gauge::LoopSettings settings;
  };
  const int number = GENERATE(filter([](int i) { return i < 7 || has_group(5); }, range(0, 8)));
  Case c = std::array<Case, 8>{
      {{{3, {4, 3, 3, 3}, 0.5, 1}, {2, 2, LoopPlanes::all, 1}},
       {{3, {3, 3, 3, 5}, 0.5, 2, {4, true}}, {2, 4, LoopPlanes::temporal, 2, 0.15, true}},
       {{2, {4, 5, 1, 4}, 0.5, 3, {3, true}}, {3, 2, LoopPlanes::all, 3}},
       {{2, {3, 4, 4, 2}, 0.5, 4}, {1, 2, LoopPlanes::spatial}},
       {{1, {9, 1, 1, 8}, 0.5, 5, {2}}, {7, 6, LoopPlanes::all, 1}},
       {{3, {4, 3, 3, 4}, 0.5, 6, {.twist = {1, 0, 2, 1, 0, 1}}}, {2, 2, LoopPlanes::all, 1}},
       {{2, {4, 3, 1, 4}, 0.5, 7, with_angles(2, {.dimensions = 3, .fixed_ends = 2})},
        {2, 2, LoopPlanes::all, 2}},
       {{5, {3, 3, 1, 3}, 0.3, 8, {.dimensions = 3, .twist = {2, 0, 1}}},
        {2, 2, LoopPlanes::all,
         1}}}}.at(number);
  const gauge::LoopSettings& settings = c.settings;
  const auto loops = gauge::WilsonLoops::create(world(), theory_of(c.whole), settings);
  const auto measured = [&] {
    loops->set_links(configuration_of(c.whole), gauge::Unitarity::as_given);
    return loops->smear_and_measure();
  };
  const std::vector<double> found = measured();
  CHECK(measured() == found);  // Whatever the first time left in the fields.
  // The smeared links' halo is complete, time links included.
  check_near(loops->plaquette(), gauge::measure(world(), loops->links()).plaquette_weighted, 1e-13);

  for (int step = 0; step < settings.stout_steps; ++step) {
    c.whole.stout(settings.stout_rho, settings.stout_in_space ? 3 : 4);
  }
  const reference::Path first =
      settings.planes == LoopPlanes::all ? reference::Path{1, 2, 3, 4} : reference::Path{1, 2, 3};
  const reference::Path second =
      settings.planes == LoopPlanes::temporal ? reference::Path{4} : first;
  std::vector<double> expected;
  for (int r = 1; std::cmp_less_equal(r, settings.r_max.value_or(0)); ++r) {
    for (int t = 1; std::cmp_less_equal(t, settings.t_max.value_or(0)); ++t) {
      expected.push_back(c.whole.wilson_loop(r, t, first, second));
    }
  }
  CAPTURE(number);
  CHECK(largest_difference(found, expected) < 1e-13);
}

TEST_CASE("loops that the lattice doesn't have are refused", "[gauge]") {
  const auto refusal = [](const gauge::Theory& theory, const gauge::LoopSettings& settings) {
    return message_of<InputError>([&] { gauge::WilsonLoops::create(world(), theory, settings); });
  };
  check_mentions(refusal({.size = {4, 4, 4, 8}}, {.t_max = 4}), "T = 4 don't fit");
  check_mentions(refusal({.size = {4, 1, 1, 8}, .geometry = {2}}, {.planes = LoopPlanes::spatial}),
                 "no spatial plane");
}

}  // namespace
}  // namespace lockstep::test
