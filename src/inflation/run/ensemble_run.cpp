/// A run of ensembles from its set-up to its result, for the quartic model, a typed one or a user's
/// own.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <memory>
#include <optional>

#include "inflation/ensemble/ensemble_set.hpp"
#include "inflation/ensemble/history_sampler.hpp"
#include "inflation/ensemble/summary.hpp"
#include "inflation/ensemble/warnings.hpp"
#include "inflation/models/built_in.hpp"
#include "inflation/models/potential_option.hpp"
#include "inflation/run/start.hpp"
#include "inflation/sampling/limits.hpp"
#include "lockstep/inflation/kernels/entry_points.hpp"

namespace lockstep::inflation {
namespace {

/// `table` is the potential's file, if there is one.
io::RunKind ensemble_run_kind(const std::string& table = {}) {
  return {kApplication, "histories", "run", {table}};
}

class EnsembleSimulation {
 public:
  EnsembleSimulation(const RunStart& start, EnsembleSettings& settings, detail::Process process)
      : process_(std::move(process)),
        driver_(start, settings.sampling, process_),
        ensembles_(start, driver_, process_, settings),
        // A history's noise doesn't depend on how long it is followed, or on how it is recorded.
        key_(driver_.resolve_key({"steps", "record-every", "times", "guided", "precision"})),
        paths_(ensembles_.reference_paths(key_)),
        histories_(driver_.resolve_count(kDefaultHistories)),
        sampler_(*start.context, process_, paths_, histories_),
        summary_(process_, settings, paths_, ensembles_.predictions()) {}

  EnsembleResult finish() {
    // A summary takes tens of milliseconds, so the one for the last checkpoint is used again.
    std::optional<EnsembleResult> saved;
    const auto write = [&](io::RunFileWriter& file, const Totals& totals, std::uint64_t count) {
      ensembles_.write(file);
      file.set("variables", fmt::format("{}", fmt::join(process_.names, ",")));
      EnsembleResult so_far = result_of(totals, count);
      write_result(file, columns_of(so_far), so_far.digest, so_far.warnings);
      if (count == histories_) {
        saved = std::move(so_far);
      }
    };
    const Totals totals = driver_.collect({.tally = &sampler_.tally(),
                                           .chunk_size = kCommonChunk,
                                           .batch_size = sampler_.batch_size(),
                                           .sample = std::cref(sampler_),
                                           .write = write});
    EnsembleResult result = saved ? std::move(*saved) : result_of(totals, histories_);
    driver_.log().warn(result.warnings);
    result.random_key = key_;
    result.effort = driver_.effort();
    return result;
  }

 private:
  [[nodiscard]] EnsembleResult result_of(const Totals& totals, std::uint64_t count) const {
    EnsembleResult result = summary_.of(totals, count);
    result.warnings = driver_.log().warnings();
    if (count > 0) {
      std::ranges::copy(warnings_about(result, process_), std::back_inserter(result.warnings));
    }
    return result;
  }

  detail::Process process_;
  MonteCarloDriver driver_;
  EnsembleSet ensembles_;
  std::uint64_t key_;
  std::vector<ReferencePath> paths_;
  std::uint64_t histories_;
  HistorySampler sampler_;
  EnsembleSummary summary_;
};

}  // namespace

EnsembleResult detail::run(const comm::Context& context, const Process& process,
                           EnsembleSettings settings, const io::Observer& observer) {
  const auto set_up = [&](const RunStart& start) {
    return std::make_unique<EnsembleSimulation>(start, settings, process);
  };
  return run_simulation(context, settings, settings.sampling, ensemble_run_kind(), observer,
                        set_up);
}

QuarticResult run(const comm::Context& context, const QuarticSettings& settings,
                  const io::Observer& observer) {
  QuarticSettings resolved = settings;
  const auto set_up = [&](const RunStart& start) {
    check_same_potential(start, resolved.typed.potential);
    return std::make_unique<EnsembleSimulation>(start, resolved.ensemble,
                                                built_in_process(start, resolved));
  };
  EnsembleResult result = run_simulation(
      context, resolved, settings.ensemble.sampling,
      ensemble_run_kind(table_among(context, settings.typed.potential)), observer, set_up);
  return {std::move(result), std::move(resolved)};
}

QuarticSettings classic_run(std::uint64_t histories) {
  return {.ensemble = {.guided = false, .precision = Precision::fp32, .sampling = {histories}}};
}

}  // namespace lockstep::inflation
