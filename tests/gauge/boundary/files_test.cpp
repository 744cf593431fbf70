/// Files of lattices with fixed ends, twists and large groups, and MILC's format as it is written.
#include "lockstep/gauge/files.hpp"

#include <cstring>

#include "gauge/bridge.hpp"
#include "lockstep/error.hpp"
#include "lockstep/gauge/heatbath.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

gauge::Configuration simulated(const gauge::Geometry& geometry,
                               gauge::Precision precision = gauge::Precision::fp64) {
  const auto heatbath =
      gauge::Heatbath::create(world(), {.size = {2, 4, 2, 6}, .geometry = geometry}, precision);
  heatbath->update(1, 0, 0);
  return heatbath->links();
}

TEST_CASE("NERSC and ILDG files keep every group, boundary and twist", "[gauge][kernels]") {
  const reference::Lattice whole = sample_lattice(GENERATE(filter(
      [](int number) { return number >= 7 && sample_lattice(number).shape().dimensions == 4; },
      from_range(sample_numbers()))));
  const gauge::WriteOptions options =
      GENERATE(gauge::WriteOptions{gauge::Format::ildg}, gauge::WriteOptions{.compact = true});
  const Scratch scratch;
  const gauge::Configuration written = configuration_of(whole);
  gauge::write_configuration(world(), scratch / "file", written, options);
  const gauge::LoadedFile file = gauge::read_configuration(world(), scratch / "file");
  CHECK(file.configuration.geometry == written.geometry);
  CHECK(file.warnings.empty());
  CHECK(largest_difference(file.configuration.links, written.links) < 1e-14);
  check_near(file.observables.plaquette_weighted, whole.plaquette(), 1e-14);
  check_mentions(message_of<InputError>([&] {
                   gauge::read_configuration(world(), scratch / "file", {},
                                             {.group = gauge::Group::u1});
                 }),
                 "has group");
}

TEST_CASE("an openQCD file shows its kind of ends by its plaquette", "[gauge]") {
  using enum gauge::Background::Kind;
  using enum gauge::Boundary;
  const gauge::Geometry geometry =
      GENERATE(gauge::Geometry{4, sf_orbifold}, gauge::Geometry{4, open_sf},
               gauge::Geometry{4, sf_orbifold, {}, {zero}}, gauge::Geometry{4, open_sf, {}, {zero}},
               gauge::Geometry{4, sf_orbifold, {}, {}, 0.25, 0.5});
  const Scratch scratch;
  const gauge::Configuration written = simulated(geometry);
  gauge::write_configuration(world(), scratch / "file", written, {gauge::Format::openqcd});
  const gauge::LoadedFile file = gauge::read_configuration(world(), scratch / "file");
  CHECK(file.configuration.geometry == geometry);
  CHECK(file.configuration.links == written.links);
}

// openQCD sums Re tr over the plaquettes that start on its sites, and over those of the last end.
TEST_CASE("an openQCD header has that code's plaquette, and other angles must be given",
          "[gauge]") {
  const int ends = GENERATE(1, 2);
  const reference::Lattice whole(3, {2, 4, 2, 4}, 0.5, 1,
                                 with_angles(3, {.fixed_ends = ends, .orbifold = true}));
  const Scratch scratch;
  const gauge::Configuration written = configuration_of(whole);
  gauge::write_configuration(world(), scratch / "file", written, {gauge::Format::openqcd});
  double sum = 9.0 * whole.sites() / whole.size()[3];
  for (int i = 0; i < 16 * whole.sites(); ++i) {
    const int m = 1 + i % 4;
    const int n = 1 + i / 4 % 4;
    sum += m < n ? whole.walk(i / 16, {m, n, -m, -n}).trace().real() : 0;
  }
  double stated = 0;
  std::memcpy(&stated, &read_file(scratch / "file")[16], sizeof stated);
  check_near(stated, sum / (6 * whole.sites()), 1e-14);

  check_mentions(
      message_of<InputError>([&] { gauge::read_configuration(world(), scratch / "file"); }),
      "--background");
  const gauge::LoadedFile file = gauge::read_configuration(
      world(), scratch / "file", {}, {.background = written.geometry.background});
  CHECK(file.configuration.geometry == written.geometry);
}

TEST_CASE("another code's file takes its twist and its ends from the user or from its links",
          "[gauge]") {
  const Scratch scratch;
  gauge::Configuration unlabelled = simulated({4, gauge::Boundary::sf});
  const double plaquette = gauge::measure(world(), unlabelled).plaquette;
  unlabelled.geometry = {};
  gauge::write_configuration(world(), scratch / "sf", unlabelled);
  const auto read = [&](const char* name, const gauge::FileHints& hints) {
    return gauge::read_configuration(world(), scratch / name, {}, hints);
  };
  const gauge::LoadedFile guessed = read("sf", {});
  CHECK(guessed.observables.plaquette == plaquette);
  check_mentions(guessed.warnings.at(0), "is taken for su3 on 2x4x2x6, SF in time");
  CHECK(read("sf", {.boundary = gauge::Boundary::sf_orbifold}).warnings.empty());
  CHECK(read("sf", {.boundary = gauge::Boundary::periodic}).observables.plaquette != plaquette);
  check_mentions(
      message_of<InputError>([&] { read("sf", {.boundary = gauge::Boundary::sf, .eta = 0.1}); }),
      "are not those of");

  gauge::Configuration twisted = simulated({.twist = {.xy = 1}});
  gauge::write_configuration(world(), scratch / "labelled", twisted);
  twisted.geometry = {};
  gauge::write_configuration(world(), scratch / "twisted", twisted);
  CHECK(read("twisted", {.twist = gauge::Twist{.xy = -2}}).observables.plaquette ==
        read("labelled", {}).observables.plaquette);
  check_mentions(
      message_of<InputError>([&] { read("labelled", {.twist = gauge::Twist{.xy = 2}}); }),
      "twist xy=1, but");
  check_mentions(
      message_of<InputError>([&] { read("twisted", {.boundary = gauge::Boundary::sf}); }),
      "aren't constant and diagonal");
}

TEST_CASE("a run in single precision has fixed links that are right to double precision",
          "[gauge]") {
  const gauge::Configuration single = simulated({4, gauge::Boundary::sf}, gauge::Precision::fp32);
  const gauge::Configuration exact = simulated({4, gauge::Boundary::sf});
  const std::size_t spatial_reals = single.lattice.origin()[3] == 0 ? 54 : 0;
  CHECK(largest_difference(std::span(single.links).first(spatial_reals),
                           std::span(exact.links).first(spatial_reals)) < 1e-15);
}

TEST_CASE("MILC's format holds single-precision SU(3), and nothing that it would lose", "[gauge]") {
  const Scratch scratch;
  const gauge::Configuration written = configuration_of(sample_lattice(1));
  const reduce::Digest digest =
      gauge::write_configuration(world(), scratch / "file", written, {gauge::Format::milc});
  const gauge::LoadedFile file = gauge::read_configuration(world(), scratch / "file");
  CHECK(file.format == "milc");
  CHECK(file.configuration.digest(world()) == digest);
  CHECK(largest_difference(file.configuration.links, written.links) < 1e-7);

  const auto refusal = [](const gauge::Theory& theory, gauge::WriteOptions options = {}) {
    options.format = gauge::Format::milc;
    return message_of<InputError>([&] { gauge::require_writable(theory, options); });
  };
  check_mentions(refusal({}, {.precision = gauge::Precision::fp64}), "double precision");
  check_mentions(refusal({.group = gauge::Group::su2}), "any group but SU(3)");
  check_mentions(refusal({.geometry = {.twist = {.xy = 1}}}), "a twist");
  check_mentions(refusal({.geometry = {4, gauge::Boundary::sf}}), "a fixed end");
}

}  // namespace
}  // namespace lockstep::test
