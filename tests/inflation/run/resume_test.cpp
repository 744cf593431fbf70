/// Equal bits on any ranks and threads, and across a resume or an extension.
#include "inflation/user_models.hpp"
#include "lockstep/error.hpp"
#include "lockstep/inflation/spectrum.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

using inflation::Sampling;
using io::Observer;

using SampledRun = std::function<reduce::Digest(const comm::Context&, Sampling, const Observer&)>;

SampledRun quartic_run(const inflation::EnsembleSettings& ensemble) {
  return [=](const comm::Context& context, const Sampling& sampling, const Observer& observer) {
    inflation::QuarticSettings settings{1e-7, 1, 0.6, ensemble};
    settings.ensemble.sampling = sampling;
    return run(context, settings, observer).digest;
  };
}

SampledRun passage_run(bool plain) {
  return [=](const comm::Context& context, const Sampling& sampling, const Observer& observer) {
    const inflation::PassageProblem problem{
        .model = inflation::PassageModel::drift_diffusion,
        .passage = {.dt = 0.25, .bins = 9, .tail = 1e-3, .plain = plain, .sampling = sampling}};
    return passage(context, problem, observer).digest;
  };
}

SampledRun two_field_run() {
  return [](const comm::Context& context, const Sampling& sampling, const Observer& observer) {
    const inflation::QuarticSettings settings{
        .ensemble = {.dt = 200, .times = {1200}, .guided = true, .sampling = sampling},
        .typed = {
            .potential = "5e-5*(phi^2 + 4*chi^2)", .phi0 = {15, 10}, .formulas = {{"phi", "chi"}}}};
    return run(context, settings, observer).digest;
  };
}

/// Two variables that drift toward a slanted line.
inflation::PassageProblem slanted_line() {
  return {
      .phi0 = {1.5, 0.5},
      .formulas = {
          .fields = {"x", "y"}, .drift = "-1, -1", .noise = "0.3, 0.4", .end_when = "x + y < 0"}};
}

SampledRun two_field_passage() {
  return [](const comm::Context& context, const Sampling& sampling, const Observer& observer) {
    inflation::PassageProblem problem = slanted_line();
    problem.passage = {.dt = 0.25, .bins = 9, .tail = 1e-3, .sampling = sampling};
    return passage(context, problem, observer).digest;
  };
}

SampledRun spectrum_run() {
  return [](const comm::Context& context, const Sampling& sampling, const Observer& observer) {
    return inflation::spectrum(context,
                               {{.model = inflation::PassageModel::drift_diffusion},
                                {.dt = 0.25, .bands = 2, .sampling = sampling}},
                               observer)
        .digest;
  };
}

struct Interrupted {};

TEST_CASE("inflation has the same bits on any ranks, resumed or extended",
          "[inflation][exchange]") {
  const std::vector<SampledRun> runs{
      quartic_run({.steps = 9}),
      quartic_run({.steps = 5, .precision = inflation::Precision::fp64}),
      quartic_run({.dt = 0.08, .times = {0.16, 0.56}, .guided = true}),
      quartic_run({.dt = 0.08, .steps = 4, .end = 1.2}),
      quartic_run({.dt = 0.08, .times = {0.08, 0.48}}),
      passage_run(true),
      passage_run(false),
      two_field_run(),
      two_field_passage(),
      spectrum_run()};
  const std::size_t kind = GENERATE(0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
  CAPTURE(kind);
  const SampledRun& sampled = runs[kind];
  constexpr std::uint64_t kCount = 5 * 4096 + 77;
  const reduce::Digest expected = sampled(alone(3), {kCount}, {});
  CHECK(sampled(world(), {kCount}, {}) == expected);
  CHECK(sampled(world(), {kCount, 2}, {}) != expected);

  // A partial chunk, an interruption after a checkpoint, and the rest.
  const Scratch folder;
  Sampling sampling{4096 + 5, 1, {.output = folder / "run.h5", .every = 3000, .resume = true}};
  CHECK(sampled(world(), sampling, {}) != expected);
  sampling.count = kCount;
  const Observer interrupter{.progress = [](const io::Progress& progress) {
    if (progress.done > 10'000) {
      throw Interrupted{};
    }
  }};
  CHECK_THROWS_AS(sampled(world(), sampling, interrupter), Interrupted);
  std::uint64_t resumed_at = 0;
  const Observer watcher{.progress = [&](const io::Progress& progress) {
    resumed_at = resumed_at == 0 ? progress.done : resumed_at;
  }};
  CHECK(sampled(world(), sampling, watcher) == expected);
  CHECK(resumed_at > 8000);
  CHECK(sampled(world(), sampling, {}) == expected);
}

TEST_CASE("a resumed ensemble refuses other physics, models, commands and counts", "[inflation]") {
  const Scratch folder;
  const Sampling sampling{100, 1, {.output = folder / "run.h5", .resume = true}};
  const inflation::EnsembleSettings first{.steps = 4, .sampling = sampling};
  run_geometric(world(), 1, first);
  const auto refusal = [&](double tilt, const inflation::EnsembleSettings& settings) {
    return message_of<InputError>([&] { run_geometric(world(), tilt, settings); });
  };
  check_mentions(refusal(2, first), "the model or its potential differs");
  check_mentions(refusal(1, {.steps = 5, .sampling = sampling}), "steps was 4 and is now 5");
  check_mentions(refusal(1, {.sampling = {99, 1, sampling.checkpoints}}), "holds 100 histories");
  check_mentions(message_of<InputError>([&] { pass_geometric(world(), {.sampling = sampling}); }),
                 "is from inflation run");
}

TEST_CASE("a resume sees a model that has changed far from its start", "[inflation]") {
  const Scratch folder;
  const inflation::PassageSettings settings{
      .dt = 0.05,
      .plain = true,
      .sampling = {50, 1, {.output = folder / "run.h5", .resume = true}}};
  const reduce::Digest digest = pass_ledge(world(), 0, settings).digest;
  CHECK(pass_ledge(world(), 0, settings).digest == digest);
  check_mentions(message_of<InputError>([&] { pass_ledge(world(), 1e-6, settings); }),
                 "the model or its potential differs");
}

TEST_CASE("a damaged table is not taken for a damaged checkpoint", "[inflation]") {
  const Scratch folder;
  const std::string table = folder.write_gzip("v.gz", "1 0.02\n2 0.08\n3 0.18\n4 0.32\n");
  inflation::PassageProblem problem{
      .model = inflation::PassageModel::slow_roll,
      .potential = table,
      .phi0 = 2,
      .phi_end = 1.5,
      .passage = {
          .plain = true,
          .sampling = {100, 1, {.output = folder / "run.h5", .every = 50, .resume = true}}}};
  passage(world(), problem);
  problem.potential = folder.write("cut.gz", read_file(table).substr(0, 20));
  const std::string message = message_of<InputError>([&] { passage(world(), problem); });
  check_mentions(message, "cut.gz: truncated");
  CHECK(message.find("cut.gz") == message.rfind("cut.gz"));
}

TEST_CASE("a run's noise follows its physics, and not how it is recorded", "[inflation]") {
  const auto pulls = [](double lambda, const inflation::EnsembleSettings& ensemble) {
    inflation::QuarticSettings settings{lambda, 3, 1, ensemble};
    settings.ensemble.sampling.count = 500;
    const inflation::EnsembleResult result = run(world(), settings);
    return (result.plain[0].mean[0] - 3 * 1.005) / result.plain[0].mean_error[0];
  };
  // With one stream, the first step's mean would be off by the same number of errors.
  const double first = pulls(1e-3, {.steps = 1});
  CHECK(std::abs(pulls(2e-3, {.steps = 1}) - first) > 1e-3);
  CHECK(pulls(1e-3, {.times = {0.005, 0.02}, .guided = true}) == first);

  const Scratch folder;
  const auto mean_for = [&](const std::string& name, const std::string& last_row) {
    const inflation::PassageProblem problem{
        .model = inflation::PassageModel::slow_roll,
        .potential = folder.write(name, "1 0.02\n2 0.08\n3 0.18\n" + last_row),
        .phi0 = 2,
        .phi_end = 1.5,
        .passage = {.plain = true, .sampling = {100}}};
    return passage(world(), problem).mean;
  };
  const double mean = mean_for("a", "4 0.32\n");
  CHECK(mean_for("b", "4, 0.320\n") == mean);
  CHECK(std::abs(mean_for("a", "4 0.32000000001\n") - mean) > 1e-6);
}

TEST_CASE("stored inflation files of format version 1 go on", "[inflation]") {
  const Scratch folder;
  const auto stored = [&](const std::string& name) {
    const std::string path = environment("LOCKSTEP_TEST_FILES", LOCKSTEP_TEST_FILES) + "/" + name;
    return Sampling{9000, 1, {.output = folder.write(name, read_file(path)), .resume = true}};
  };
  const inflation::QuarticSettings settings{
      .ensemble = {.sampling = stored("inflation-run-v1.h5")}};
  const inflation::EnsembleResult resumed = run(world(), settings);
  CHECK(resumed.effort.resumed_at == 5000);
  // The figures are those of the unbroken runs, with the streams of these files' seeds.
  check_near(resumed.log_volume[0], 692.6604709011661, 1e-5);
  check_near(resumed.weighted[0].mean[0], 1.0148719799594355, 1e-8);

  const inflation::PassageProblem problem{
      .passage = {.bins = 4, .plain = true, .sampling = stored("inflation-passage-v1.h5")}};
  const inflation::PassageResult extended = passage(world(), problem);
  CHECK(extended.effort.resumed_at == 5000);
  check_near(extended.mean, 0.4995720014082619, 1e-3);
}

}  // namespace
}  // namespace lockstep::test
