/// What a first passage chooses for itself, and that its figures are then right or absent.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "inflation/models/passage_models.hpp"
#include "inflation/reference.hpp"
#include "lockstep/error.hpp"
#include "lockstep/inflation/kernels/entry_points.hpp"
#include "lockstep/inflation/kernels/launch.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

using inflation::Doubt;
using inflation::PassageModel;
using inflation::PassageProblem;
using inflation::PassageResult;

TEST_CASE("a result's passage settings don't pass on what its run chose", "[inflation]") {
  const PassageProblem narrow{.mu = 1, .passage = {.plain = true, .sampling = {200}}};
  PassageProblem fresh = narrow;
  PassageProblem reused = passage(world(), narrow).problem;
  CHECK(reused.passage.dt->has_value());
  fresh.mu = reused.mu = 3;
  CHECK(passage(world(), reused).digest == passage(world(), fresh).digest);
}

/// The e-folds from phi = 3 with V = v0 phi^2 and negligible noise.
constexpr double kClassicalEfolds = (3.0 * 3.0 - 2) / 4;

TEST_CASE("the default step is refined until its bias is below the error", "[inflation]") {
  PassageProblem problem{.model = PassageModel::slow_roll,
                         .v0 = 1e-14,
                         .phi0 = 3,
                         .passage = {.plain = true, .sampling = {1000}}};
  const PassageResult refined = passage(world(), problem);
  check_within_errors(refined.mean, refined.mean_error, kClassicalEfolds);
  check_near(refined.mean_error / std::sqrt(refined.variance / 1000), 1, 0.01);
  const std::optional<double> dt = refined.settings.dt;
  CHECK(dt.has_value());
  problem.passage.sampling.count = 10;
  CHECK(*passage(world(), problem).settings.dt == dt);

  // A given step stays, and its bias goes into the error.
  problem.passage = {.dt = 0.05, .plain = true, .sampling = {1000}};
  const PassageResult coarse = passage(world(), problem);
  CHECK(std::abs(coarse.mean - kClassicalEfolds) > 100 * refined.mean_error);
  check_within_errors(coarse.mean, coarse.mean_error, kClassicalEfolds);
  check_mentions(coarse.warnings.at(0), "the step shifts the e-folds");
  CHECK(std::ranges::all_of(coarse.density, [](double density) { return std::isnan(density); }));
}

TEST_CASE("the cap follows the step, and runs too long to steer are plain", "[inflation]") {
  const Scratch folder;
  PassageProblem problem{
      .model = PassageModel::drift_diffusion,
      .diffusion = 0.01,
      .passage = {.dt = 9e-7, .tail = 1e-3, .sampling = {3, 1, {.output = folder / "run.h5"}}}};
  const PassageResult result = passage(world(), problem);
  CHECK(!result.is_steered);
  CHECK(result.capped == 0);
  check_within_errors(result.mean, 0.01 / std::numbers::sqrt3, 1);
  problem = {
      .passage = {.sampling = {.checkpoints = {.output = folder / "run.h5", .resume = true}}}};
  const PassageResult resumed = passage(world(), problem);
  CHECK(!resumed.is_steered);
  CHECK(resumed.digest == result.digest);
}

TEST_CASE("runs whose steering fails are plain", "[inflation]") {
  namespace detail = inflation::detail;
  const inflation::DriftDiffusion model{{{1}, {inflation::absorbing(0)}}, 1, 0.5};
  detail::Process process = detail::passage_process(world().device(), model, model);
  process.advance_passages = [advance =
                                  process.advance_passages](const detail::PassageBatch& batch) {
    advance(batch);
    if (batch.importance.steps > 0) {
      // Every run then seems to have been ten times likelier under the proposal.
      const std::vector spoilt(batch.range.count, detail::PassageOutcome{1, 10, false});
      exec::upload(world().device(), std::span(batch.outcomes, spoilt.size()), spoilt.data());
    }
  };
  const inflation::PassageSettings settings{
      .dt = 0.25, .bins = 6, .tail = 1e-3, .sampling = {3000}};
  const PassageResult result = detail::passage(world(), process, settings, {});
  CHECK(!result.is_steered);
  check_within_errors(result.mean, result.mean_error, 1);
}

/// A hill with its top at 0. Runs end on the right, and are trapped at the reflecting barrier on
/// the left.
PassageProblem hilltop_problem(const Scratch& folder, double phi0,
                               const inflation::PassageSettings& settings) {
  std::string text;
  for (int row = -10; row <= 10; ++row) {
    text += fmt::format("{} {}\n", row * 0.1, 0.5 * (1 - 0.005 * row * row));
  }
  return {.model = PassageModel::slow_roll,
          .potential = folder.write("hill.txt", text),
          .phi0 = phi0,
          .phi_end = 0.8,
          .phi_uv = -1,
          .passage = settings};
}

TEST_CASE("trapped runs leave no mean, and a density for the others", "[inflation]") {
  const Scratch folder;
  const PassageProblem problem = hilltop_problem(
      folder, 0.05, {.dt = 0.02, .bins = 8, .plain = true, .max_steps = 2000, .sampling = {1000}});
  const PassageResult result = passage(world(), problem);
  CHECK(result.mean_doubt == Doubt::capped);
  CHECK(std::isnan(result.mean));
  CHECK(std::isnan(result.variance));
  check_mentions(result.warnings.at(0), "trapped");
  // The chance of rolling left is the share of exp(-1/v) that lies to the right of the start.
  const double sigma = std::sqrt(0.5 / (24 * std::numbers::pi * std::numbers::pi));
  check_within_errors(result.capped_share, 0.011,
                      std::erfc(0.05 / sigma / std::numbers::sqrt2) / 2);
  CHECK(result.edges.back() < 10);
  CHECK(std::ranges::count(result.doubts, Doubt::none) >= 5);
}

TEST_CASE("work that would never end is refused, and an endless tail leaves no mean", "[.long]") {
  const Scratch folder;
  const auto refusal = [&](double phi0, const inflation::PassageSettings& settings) {
    const PassageProblem problem = hilltop_problem(folder, phi0, settings);
    return message_of<InputError>([&] { passage(world(), problem); });
  };
  check_mentions(refusal(-0.3, {.plain = true}), "most runs would never end");
  check_mentions(refusal(0.05, {.plain = true, .max_steps = 1ULL << 40}), "may never end");

  const PassageProblem problem{.model = PassageModel::drift_diffusion,
                               .velocity = 0,
                               .passage = {.plain = true, .sampling = {200}}};
  const PassageResult result = passage(world(), problem);
  CHECK(result.mean_doubt == Doubt::endless);
  CHECK(std::isnan(result.mean));
}

}  // namespace
}  // namespace lockstep::test
