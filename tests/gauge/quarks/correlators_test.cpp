/// Meson correlators: their sources, their fits, their ensembles, and other codes' answers.
#include <filesystem>

#include "gauge/correlators/meson_solver.hpp"
#include "gauge/correlators/plateau.hpp"
#include "gauge/quarks/samples.hpp"
#include "lockstep/gauge/ensemble.hpp"
#include "support/catch.hpp"
#include "tools/bench/bench.hpp"

namespace lockstep::test {
namespace {

gauge::CorrelatorResult correlators_of(const comm::Context& context,
                                       gauge::EnsembleSettings settings) {
  settings.discard = 0;
  return gauge::measure_files(context, settings).correlators.value_or(gauge::CorrelatorResult{});
}

std::string stored_sample(const Scratch& scratch, const std::string& name,
                          const reference::Lattice& whole) {
  gauge::write_configuration(world(), scratch / name, configuration_of(whole),
                             {gauge::Format::nersc});
  return scratch / name;
}

/// The pion correlator, from plain sources and a plain contraction.
std::vector<double> plain_pion(const QuarkSample& sample, gauge::QuarkSource type,
                               const comm::Coords& source) {
  constexpr int kSmearingSteps = 10;  // For a width of 1.5.
  const comm::Context single = alone();
  const reference::PlainDirac plain(sample.whole, sample.quarks);
  gauge::DiracOperator dirac(single, configuration_of(sample.whole, {}, single), sample.action());
  const int extent = sample.whole.size()[3];
  const int entries = 4 * sample.whole.colours();
  const int slice = sample.whole.sites() / extent;
  std::vector<double> pion(extent);
  for (int entry = 0; entry < entries; ++entry) {
    reference::Spinors psi(static_cast<std::size_t>(entries) * sample.whole.sites());
    psi[exec::position(source, sample.whole.size()) * entries + entry] = 1;
    for (int site = 0; site < slice && type == gauge::QuarkSource::wall; ++site) {
      psi[(source[3] * slice + site) * entries + entry] = 1;
    }
    for (int step = 0; step < kSmearingSteps && type == gauge::QuarkSource::smeared; ++step) {
      psi = plain.smear(psi, 1.5 * 1.5 / (4 * kSmearingSteps));
    }
    psi = dirac.solve(psi).psi;
    for (int i = 0; i < std::ssize(psi); ++i) {
      pion[(i / entries / slice + extent - source[3]) % extent] += std::norm(psi[i]);
    }
  }
  return pion;
}

TEST_CASE("each source gives the plain pion, and only the wall depends on the gauge",
          "[gauge][quarks]") {
  using enum gauge::QuarkSource;
  const auto [type, number] =
      GENERATE(std::pair{point, 1}, std::pair{wall, 4}, std::pair{smeared, 4});
  const Scratch scratch;
  QuarkSample sample = quark_sample(number);
  const comm::Coords source{1, 3, 0, 2};
  gauge::CorrelatorSettings settings{sample.action(), source, type};
  if (type == smeared) {
    settings.smearing_width = 1.5;
  }
  const auto measured = [&](const std::string& name) {
    return correlators_of(world(), {.paths = {stored_sample(scratch, name, sample.whole)},
                                    .split = {.grid = all_grids(sample.whole.size()).front()},
                                    .correlators = settings});
  };
  const gauge::CorrelatorResult result = measured("a.nersc");
  const std::vector<double> pion = plain_pion(sample, type, source);
  for (std::size_t t = 0; t < pion.size(); ++t) {
    check_near(result.pion[t].mean, pion[t], 1e-9 * pion[0]);
  }
  sample.whole.transform_gauge(1);
  CHECK((std::abs(measured("b.nersc").rho[0].mean / result.rho[0].mean - 1) < 1e-8) ==
        (type != wall));
}

TEST_CASE("correlators resume, are dealt out to groups, and name a file that fails",
          "[gauge][quarks]") {
  const Scratch scratch;
  gauge::EnsembleSettings settings{
      .correlators =
          gauge::CorrelatorSettings{{.kappa = 0.125, .boundary = gauge::QuarkBoundary::periodic}}};
  for (unsigned i = 0; i < 3; ++i) {
    settings.paths.push_back(
        stored_sample(scratch, std::to_string(i) + ".nersc", {2, {2, 2, 2, 4}, 0.7, i}));
  }
  const gauge::CorrelatorResult whole = correlators_of(alone(), settings);
  CHECK(whole.pion[1].error > 0);
  CHECK(whole.residual <= 1e-10);

  // The free field has a zero mode at this kappa.
  gauge::EnsembleSettings failing = settings;
  failing.checkpoints.output = scratch / "mesons.h5";
  failing.paths[2] = stored_sample(scratch, "free.nersc", {2, {2, 2, 2, 4}, 0, 1});
  check_mentions(message_of<Error>([&] { correlators_of(world(), failing); }),
                 "free.nersc: the Dirac operator at kappa 0.125 can't be inverted");
  const gauge::EnsembleResult rest = gauge::measure_files(
      world(), {.paths = settings.paths,
                .checkpoints = {.output = scratch / "mesons.h5", .resume = true},
                .correlators = gauge::CorrelatorSettings()});
  CHECK(rest.effort.resumed_at == 2);
  CHECK(rest.correlators.value_or(gauge::CorrelatorResult{}).digest == whole.digest);
  CHECK(whole.pion_mass.mass.mean > 0);
  CHECK(std::isnan(whole.pcac_mass.mass.mean));  // Each of its slopes touches the source.

  const auto refusal = [&](const gauge::CorrelatorSettings& own) {
    return message_of<InputError>(
        [&] { correlators_of(world(), {.paths = settings.paths, .correlators = own}); });
  };
  check_mentions(refusal({}), "--kappa");
  check_mentions(refusal({.action = {0.1}, .source = comm::Coords{0, 2, 0, 0}}), "outside");
  check_mentions(refusal({.action = {0.1}, .smearing_width = 2}), "without --source-type smeared");
  check_mentions(refusal({.action = {0.1}, .fit_from = 2}),
                 "last effective mass here is at time 1");
}

TEST_CASE("a plateau fit finds the ground state, with an honest error", "[gauge][quarks]") {
  constexpr int kExtent = 32;
  constexpr int kEnsembles = 40;
  const auto state = [](double mass, int t) {
    return std::exp(-mass * t) + std::exp(-mass * (kExtent - t));
  };
  for (int t = 0; t < kExtent / 2; ++t) {
    check_near(gauge::effective_mass(state(0.05, t) / state(0.05, t + 1), kExtent / 2 - t), 0.05,
               1e-10);
  }
  CHECK(std::isnan(gauge::effective_mass(0.9, 3)));

  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  double chi2 = 0;
  for (int ensemble = 0; ensemble < kEnsembles; ++ensemble) {
    gauge::MassCurve curve{
        .width = kExtent / 2 + 1, .last = kExtent / 2 - 1, .at = [](auto c, int t) {
          return gauge::effective_mass(c[t] / c[t + 1], kExtent / 2 - t);
        }};
    for (int configuration = 0; configuration < 24; ++configuration) {
      // Each configuration has a mass of its own, which correlates the times.
      const double mass = 0.4 + 0.01 * normal(random);
      for (int t = 0; t <= kExtent / 2; ++t) {
        curve.samples.values.push_back((state(mass, t) + 3 * state(1.3, t)) *
                                       (1 + 0.01 * normal(random)));
      }
    }
    const gauge::PlateauFit fit = gauge::fit_plateau(curve, {});
    CHECK(fit.plateau.from > 5);
    chi2 += std::pow((fit.plateau.mass.mean - 0.4) / fit.plateau.mass.error, 2) / kEnsembles;
    if (ensemble == 0) {
      CHECK(gauge::fit_plateau(curve, {2, 4}).plateau.mass.mean > 0.45);
    }
  }
  check_near(chi2, 1.1, 0.6);
}

/// The answers for one file and one set of quarks, by quantity and time.
using QuarkAnswers = std::map<std::string, std::vector<double>>;

void check_norms(const std::string& path, const gauge::QuarkAction& action,
                 const comm::Coords& source, const QuarkAnswers& answers, double tolerance) {
  const comm::Context single = alone();
  const gauge::Configuration links = gauge::read_configuration(single, path).configuration;
  gauge::DiracOperator dirac(single, links, action);
  double norm2 = 0;
  for (int entry = 0; entry < 12; ++entry) {
    gauge::HostSpinors b(12 * exec::volume(links.lattice.global()));
    b[12 * exec::position(source, links.lattice.global()) + entry] = 1;
    norm2 += squared_norm(dirac.apply(dirac.apply(b)));
  }
  const auto check = [&](const char* name, double found) {
    check_near(found, answers.at(name).front(), tolerance * std::abs(answers.at(name).front()));
  };
  check("norm2_DD", norm2);
  check("logdet_A_even", dirac.log_det_diagonal()[0]);
  check("logdet_A_odd", dirac.log_det_diagonal()[1]);
}

TEST_CASE("the correlators and norms are those of MILC and QUDA", "[.data][gauge-data]") {
  const std::string folder = environment("LOCKSTEP_TEST_DATA") + "/gauge/";
  std::map<std::array<std::string, 4>, QuarkAnswers> sets;
  for (const auto& row : read_table(folder + "expected_quarks.tsv")) {
    sets[{row.at("file"), row.at("kappa"), row.at("csw"), row.at("source")}][row.at("quantity")]
        .push_back(std::stod(row.at("value")));
  }
  if (sets.empty()) {
    skip("no " + folder + "expected_quarks.tsv");
  }
  for (const auto& [key, answers] : sets) {
    const std::string path = folder + key[0];
    CAPTURE(path, key[1], key[2]);
    gauge::CorrelatorSettings settings{.action = {std::stod(key[1]), std::stod(key[2])},
                                       .tolerance = 1e-13};
    for (const io::Parameter& parameter : parameters_of(settings)) {
      if (parameter.name == "source") {
        parameter.give(key[3], "the table");
      }
    }
    // The answers for the file in single precision are for links that were not reunitarised.
    const double tolerance = path.ends_with(".milc") ? 1e-6 : 1e-10;
    const gauge::CorrelatorResult found =
        correlators_of(world(), {.paths = {path}, .correlators = settings});
    for (std::size_t t = 0; t < found.pion.size(); ++t) {
      const double pion = answers.at("pion").at(t);
      check_near(found.pion[t].mean, pion, tolerance * pion);
      check_near(found.axial[t].mean, answers.at("axial").at(t), tolerance * pion);
      check_near(found.m_pcac[t].mean, answers.at("m_pcac").at(t), tolerance);
      for (int k = 0; k < 3; ++k) {
        const double rho = answers.at(std::string("rho_") + "xyz"[k]).at(t);
        check_near(found.rho_along.at(k)[t].mean, rho, tolerance * std::abs(rho));
      }
    }
    check_norms(path, settings.action, settings.source.value_or(comm::Coords{}), answers,
                tolerance);
  }
}

TEST_CASE("light Wilson quarks converge on the benchmark's field", "[.published][quarks]") {
  const std::string path = environment("LOCKSTEP_TEST_DATA") + "/gauge/milc_8x8x8x8_b6.0.milc";
  if (!std::filesystem::exists(path)) {
    skip("no " + path);
  }
  constexpr int kExtent = 32;
  const gauge::Configuration links =
      tools::tiled_links(world(), path, {kExtent, kExtent, kExtent, kExtent});
  const auto measured_from = [&](const comm::Coords& source) {
    gauge::MesonSolver solver(world(), theory_of(links), {.action = {0.155}, .source = source}, {});
    solver.field().set_links(links, gauge::Unitarity::restored);
    return solver.measure();
  };
  // The field repeats every eight sites, so the two sources have the same pion.
  const gauge::MesonCorrelators first = measured_from({});
  const gauge::MesonCorrelators moved = measured_from({8, 16, 24, 8});
  CHECK(std::max(first.residual, moved.residual) <= 1e-10);
  for (int t = 0; t < kExtent; ++t) {
    check_near(moved.values[t] / first.values[t], 1, 1e-5);
  }
}

}  // namespace
}  // namespace lockstep::test
