/// A first passage from its set-up to its result, for a built-in model or a user's own.
#include <fmt/format.h>

#include <cmath>
#include <memory>
#include <optional>

#include "inflation/models/built_in.hpp"
#include "inflation/models/potential_option.hpp"
#include "inflation/passage/curvature.hpp"
#include "inflation/passage/passage_sampler.hpp"
#include "inflation/passage/plan.hpp"
#include "inflation/passage/reliability.hpp"
#include "inflation/run/start.hpp"
#include "inflation/sampling/limits.hpp"
#include "lockstep/error.hpp"
#include "lockstep/inflation/kernels/entry_points.hpp"

namespace lockstep::inflation {
namespace {

/// `table` is the potential's file, if there is one.
io::RunKind passage_run_kind(const std::string& table = {}) {
  return {kApplication, "runs", "passage", {table}};
}

std::vector<double> ends_of(const detail::Process& process) {
  std::vector<double> ends;
  for (const Barrier& barrier : {process.barriers.lower, process.barriers.upper}) {
    if (barrier.absorbs()) {
      ends.push_back(barrier.at);
    }
  }
  return ends;
}

/// Tests the likelihood ratios of some pilot runs. Their number and their random numbers are fixed,
/// so neither the count nor the seed affects the answer.
bool steering_works(const comm::Context& context, const MonteCarloDriver& driver,
                    const detail::Process& process, const PassagePlan& plan) {
  const PassageSampler sampler(context, process, plan, random::make_key(0, "inflation.pilot"),
                               kMinRunsToCheckWeights);
  const Totals totals = driver.pilot({.tally = &sampler.tally(),
                                      .chunk_size = 1,
                                      .batch_size = sampler.batch_size(),
                                      .sample = std::cref(sampler)},
                                     kMinRunsToCheckWeights);
  return weights_are_normalized(totals, kMinRunsToCheckWeights);
}

/// Resolves the settings. A resumed run keeps the kind of sampling that it began with.
PassagePlan make_plan(const RunStart& start, const MonteCarloDriver& driver,
                      const detail::Process& process, PassageSettings& settings) {
  std::optional<bool> was_steered;
  if (const io::RunFileReader* file = start.checkpoint) {
    // A run file without the attribute is steered unless it is plain.
    was_steered = file->has("steered") ? file->whole("steered") != 0 : !settings.plain;
  } else if (settings.plain && settings.efolds_min->has_value() &&
             settings.efolds_max->has_value()) {
    io::refuse_unused(start.parameters, {"tail"}, "with --plain and both ends of the histogram");
  }
  PassagePlan plan =
      plan_passage(start.context->device(), process, settings, was_steered, driver.log());
  if (!driver.is_resumed() && plan.is_steered() &&
      !steering_works(*start.context, driver, process, plan)) {
    plan.stop_steering("the weights of steered runs don't add up to 1");
  }
  plan.resolve_range();
  return plan;
}

class PassageSimulation {
 public:
  PassageSimulation(const RunStart& start, PassageSettings& settings, detail::Process process)
      : settings_(&settings),
        process_(std::move(process)),
        driver_(start, settings.sampling, process_),
        plan_(make_plan(start, driver_, process_, settings)),
        // A run's noise doesn't depend on the histogram or on the cap.
        key_(driver_.resolve_key({"bins", "efolds-min", "efolds-max", "tail", "max-steps"})),
        runs_(driver_.resolve_count(kDefaultRuns)),
        sampler_(*start.context, process_, plan_, key_, runs_) {}

  PassageResult finish() {
    const auto write = [&](io::RunFileWriter& file, const Totals& totals, std::uint64_t count) {
      const PassageResult so_far = result_of(totals, count);
      write_result(file, columns_of(so_far), so_far.digest, so_far.warnings);
      file.set("steered", std::uint64_t{so_far.is_steered ? 1U : 0U});
      for (const auto& [name, value] : scalars_of(so_far)) {
        file.set(name, value);
      }
      file.set("threshold_probability", so_far.threshold_probability);
      file.set("threshold_probability_error", so_far.threshold_probability_error);
    };
    const Totals totals = driver_.collect({.tally = &sampler_.tally(),
                                           .chunk_size = 1,
                                           .batch_size = sampler_.batch_size(),
                                           .sample = std::cref(sampler_),
                                           .write = write});
    PassageResult result = result_of(totals, runs_);
    driver_.log().warn(result.warnings);
    result.effort = driver_.effort();
    return result;
  }

 private:
  [[nodiscard]] PassageResult result_of(const Totals& totals, std::uint64_t count) const {
    PassageResult result = estimate_histogram(plan_.bins(), totals, count);
    if (count > 0 && std::isnan(result.mean)) {
      throw Error("some runs stopped being finite; move the barriers, or lower --dt");
    }
    result.settings = *settings_;
    result.is_steered = plan_.is_steered();
    result.warnings = driver_.log().warnings();
    withhold_unreliable_figures(result, totals, count, plan_);
    estimate_curvature(result, totals, count, plan_.bins());
    return result;
  }

  const PassageSettings* settings_;
  detail::Process process_;
  MonteCarloDriver driver_;
  PassagePlan plan_;
  std::uint64_t key_;
  std::uint64_t runs_;
  PassageSampler sampler_;
};

}  // namespace

PassageResult detail::passage(const comm::Context& context, const Process& process,
                              PassageSettings settings, const io::Observer& observer) {
  const auto set_up = [&](const RunStart& start) {
    return std::make_unique<PassageSimulation>(start, settings, process);
  };
  return run_simulation(context, settings, settings.sampling, passage_run_kind(), observer, set_up);
}

BuiltInPassageResult passage(const comm::Context& context, const PassageProblem& problem,
                             const io::Observer& observer) {
  PassageProblem resolved = problem;
  std::vector<double> ends;
  const auto set_up = [&](const RunStart& start) {
    check_same_potential(start, resolved.potential);
    const detail::Process process = built_in_process(context, resolved);
    ends = ends_of(process);
    return std::make_unique<PassageSimulation>(start, resolved.passage, process);
  };
  PassageResult result =
      run_simulation(context, resolved, problem.passage.sampling,
                     passage_run_kind(table_among(context, problem.potential)), observer, set_up);
  return {std::move(result), std::move(resolved), std::move(ends)};
}

}  // namespace lockstep::inflation
