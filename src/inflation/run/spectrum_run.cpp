/// A power spectrum from its set-up to its result, for a built-in model, a typed one or a user's
/// own.
#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <memory>

#include "inflation/models/built_in.hpp"
#include "inflation/models/potential_option.hpp"
#include "inflation/passage/plan.hpp"
#include "inflation/passage/time_step.hpp"
#include "inflation/run/start.hpp"
#include "inflation/sampling/limits.hpp"
#include "inflation/spectrum/branch_sampler.hpp"
#include "lockstep/error.hpp"
#include "lockstep/inflation/kernels/entry_points.hpp"

namespace lockstep::inflation {
namespace {

/// `table` is the potential's file, if there is one.
io::RunKind spectrum_run_kind(const std::string& table = {}) {
  return {kApplication, "runs", "spectrum", {table}};
}

/// The kernel's settings, and whether so many runs may never end that the e-folds have no variance.
struct SpectrumPlan {
  detail::BranchBatch batch;
  bool may_never_end;
};

/// The step and the cap are those of a plain passage, whose histogram isn't needed. The step's bias
/// shifts all branches alike, so it isn't refined. A band is a whole number of steps wide.
SpectrumPlan plan_spectrum(const RunStart& start, MonteCarloDriver& driver,
                           const detail::Process& process, SpectrumSettings& settings) {
  PassageSettings passage{.dt = settings.dt->has_value()
                                    ? *settings.dt
                                    : default_step(process.reduced ? *process.reduced : process),
                          .efolds_min = 0,
                          .efolds_max = 1,
                          .plain = true,
                          .max_steps = settings.max_steps};
  const PassagePlan plan =
      plan_passage(start.context->device(), process, passage,
                   driver.is_resumed() ? std::optional(false) : std::nullopt, driver.log());
  const double dt = resolve(settings.dt, plan.scheme().dt);
  const std::uint64_t max_steps =
      resolve(settings.max_steps, std::min(plan.max_steps(), random::kSteps / 2));
  const auto bands = static_cast<double>(*settings.bands);
  const SurvivalTail& tail = plan.survival_tail();
  const double median_steps = std::floor(tail.forward().inverse_survival(0.5) / bands / dt);
  const double efolds = resolve(settings.efolds_max, std::max(median_steps, 1.0) * bands * dt);
  const double band_steps = std::round(efolds / bands / dt);
  if (band_steps < 1 || band_steps * bands > static_cast<double>(max_steps)) {
    throw InputError(fmt::format(
        "the {} bands of {} e-folds must each have a step of {}, and fit into the cap of {} steps",
        bands, efolds, dt, max_steps));
  }
  return {{.stream = {driver.resolve_key({"max-steps"}), "inflation.spectrum"},
           .scheme = plan.scheme(),
           .bands = static_cast<std::int64_t>(*settings.bands),
           .band_steps = static_cast<std::int64_t>(band_steps),
           .max_steps = max_steps},
          tail.has_stalled() && tail.final_survival() > plan.tail()};
}

class SpectrumSimulation {
 public:
  SpectrumSimulation(const RunStart& start, SpectrumSettings& settings, detail::Process process)
      : settings_(&settings),
        process_(std::move(process)),
        driver_(start, settings.sampling, process_),
        plan_(plan_spectrum(start, driver_, process_, settings)),
        trunks_(driver_.resolve_count(kDefaultTrunks)),
        sampler_(*start.context, process_, plan_.batch, trunks_) {}

  SpectrumResult finish() {
    const auto write = [&](io::RunFileWriter& file, const Totals& totals, std::uint64_t count) {
      const SpectrumResult so_far = result_of(totals, count);
      write_result(file, columns_of(so_far), so_far.digest, so_far.warnings);
    };
    const Totals totals = driver_.collect({.tally = &sampler_.tally(),
                                           .chunk_size = 1,
                                           .batch_size = sampler_.batch_size(),
                                           .sample = std::cref(sampler_),
                                           .write = write});
    SpectrumResult result = result_of(totals, trunks_);
    driver_.log().warn(result.warnings);
    result.effort = driver_.effort();
    return result;
  }

 private:
  [[nodiscard]] SpectrumResult result_of(const Totals& totals, std::uint64_t count) const {
    const auto n = static_cast<double>(count);
    const double width = static_cast<double>(plan_.batch.band_steps) * plan_.batch.scheme.dt;
    SpectrumResult result{
        .settings = *settings_, .edges = {0}, .warnings = driver_.log().warnings()};
    double unfinished = 0;
    for (std::int64_t band = 0; band < plan_.batch.bands; ++band) {
      const auto sum = [&](BandSum kind) {
        return totals[band * kBandSums + kind].value().scaled();
      };
      if (std::isnan(sum(kVariance))) {
        throw Error("some runs stopped being finite; move the barriers, or lower --dt");
      }
      result.edges.push_back(static_cast<double>(band + 1) * width);
      result.efolds.push_back((static_cast<double>(band) + 0.5) * width);
      result.power.push_back(sum(kGain) / n / width);
      result.power_error.push_back(error_of_mean(sum(kGain), sum(kGain2), n) / width);
      result.variance.push_back(sum(kVariance) / n);
      result.variance_error.push_back(error_of_mean(sum(kVariance), sum(kVariance2), n));
      result.lasting.push_back(sum(kLasting) / n);
      unfinished += sum(kUnfinished);
    }
    result.digest = digest_of(columns_of(result));
    if (unfinished > 0 || plan_.may_never_end) {
      result.warnings.push_back(
          plan_.may_never_end
              ? "there is no spectrum: some runs are trapped or take ever longer, so the e-folds "
                "have no variance"
              : fmt::format("there is no spectrum: the cap of {} steps stopped some runs; raise "
                            "--max-steps",
                            plan_.batch.max_steps));
      for (auto* column :
           {&result.power, &result.power_error, &result.variance, &result.variance_error}) {
        std::ranges::fill(*column, std::numeric_limits<double>::quiet_NaN());
      }
    }
    return result;
  }

  const SpectrumSettings* settings_;
  detail::Process process_;
  MonteCarloDriver driver_;
  SpectrumPlan plan_;
  std::uint64_t trunks_;
  BranchSampler sampler_;
};

}  // namespace

std::vector<Column> columns_of(const SpectrumResult& result) {
  return {{"edges", result.edges},       {"efolds", result.efolds},
          {"power", result.power},       {"power_error", result.power_error},
          {"variance", result.variance}, {"variance_error", result.variance_error},
          {"lasting", result.lasting}};
}

SpectrumResult detail::spectrum(const comm::Context& context, const Process& process,
                                SpectrumSettings settings, const io::Observer& observer) {
  const auto set_up = [&](const RunStart& start) {
    return std::make_unique<SpectrumSimulation>(start, settings, process);
  };
  return run_simulation(context, settings, settings.sampling, spectrum_run_kind(), observer,
                        set_up);
}

BuiltInSpectrumResult spectrum(const comm::Context& context, const SpectrumProblem& problem,
                               const io::Observer& observer) {
  SpectrumProblem resolved = problem;
  const auto set_up = [&](const RunStart& start) {
    check_same_potential(start, resolved.model.potential);
    return std::make_unique<SpectrumSimulation>(start, resolved.spectrum,
                                                built_in_process(context, resolved.model));
  };
  SpectrumResult result = run_simulation(
      context, resolved, problem.spectrum.sampling,
      spectrum_run_kind(table_among(context, problem.model.potential)), observer, set_up);
  return {std::move(result), std::move(resolved)};
}

}  // namespace lockstep::inflation
