/// Runs a Markov chain to its length, averages its history, and warns of doubtful results.
#include "lockstep/gauge/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "gauge/formats/run_files.hpp"
#include "gauge/run/chain.hpp"
#include "gauge/run/discard.hpp"
#include "lockstep/io/start_or_resume.hpp"
#include "lockstep/stats/thermalisation.hpp"

namespace lockstep::gauge {
namespace {

void average(RunResult& result) {
  const History& history = result.history;
  const std::uint64_t kept = history.size() - result.discarded;
  const auto last = [&](const std::vector<double>& series) {
    return std::span(series).last(std::min<std::size_t>(kept, series.size()));
  };
  std::vector<double> weights(history.delta_h.size());
  std::ranges::transform(history.delta_h, weights.begin(),
                         [](double change) { return std::exp(-change); });
  result.plaquette = stats::estimate(last(history.plaquette));
  result.exp_minus_delta_h = stats::estimate(last(weights));
  result.acceptance =
      result.settings.update == Update::hmc
          ? stats::estimate(kept > 0 ? last(history.accepted) : std::span(history.accepted)).mean
          : 1;
  result.polyakov = summarise_polyakov(result.settings.theory, last(polyakov_moduli(history)));
}

void warn_of_weak_results(const RunResult& result, const ChainState& state, const io::Log& log) {
  constexpr double kPoorAcceptance = 0.5;
  const History& history = result.history;
  const std::optional<std::uint64_t> asked = result.settings.discard;
  if (result.discarded == history.size() && result.discarded > asked.value_or(0)) {
    log.warn(fmt::format(
        "after {} updates the chain isn't seen to be in equilibrium, so there are no averages; run "
        "more --updates",
        history.size()));
  } else if (asked && result.discarded > *asked) {
    log.note(fmt::format("{} updates are discarded, since HMC was warming up or tuning its steps",
                         result.discarded));
  } else if (asked &&
             stats::thermalisation(std::span(history.plaquette).subspan(*asked)).discard > 0) {
    log.warn(
        "the plaquette still drifts after the discarded updates; --discard auto finds where it "
        "settles");
  }
  if (result.acceptance < kPoorAcceptance) {
    log.warn(fmt::format("only {:.0f}% of the trajectories were accepted, with {} steps each{}",
                         100 * result.acceptance, result.steps,
                         state.tuned_steps == 0 ? "; leave out --steps to have them tuned" : ""));
  }
  if (result.discarded < history.size() && ((result.flow && result.flow->configurations == 0) ||
                                            (result.loops && result.loops->configurations == 0))) {
    log.warn(
        "no flow or loops were measured in equilibrium; run more updates, or measure more often");
  }
  if (result.settings.save_every > history.size()) {
    log.warn("no configuration is kept, since --save-every is more than the updates");
  }
  if (std::isfinite(result.plaquette.mean) && std::isnan(result.plaquette.error)) {
    log.warn(
        "the plaquette has no error, which needs four or more updates in equilibrium that differ");
  } else if (has_rough_error(result.plaquette)) {
    log.warn("the run is shorter than 50 autocorrelation times, so its error is only a rough one");
  }
}

std::string latest_values(const History& history) {
  return fmt::format(
      "plaquette {:.6f}{}", history.plaquette.back(),
      history.delta_h.empty() ? "" : fmt::format(", dH {:+.3g}", history.delta_h.back()));
}

/// Drives a chain to its last update, with checkpoints on the way.
class ChainRun {
 public:
  ChainRun(const comm::Context& context, RunSettings settings, io::LongRun& run,
           const io::RunFileReader* checkpoint)
      : run_(&run), chain_(context, std::move(settings), run.log(), checkpoint) {}

  /// Makes the updates that are left, and averages over those in equilibrium.
  RunResult finish() {
    RunResult result{.settings = chain_.settings()};
    const History& history = chain_.history();
    const std::uint64_t save_every = result.settings.save_every;
    std::optional<reduce::Digest>
        saved;  // A checkpoint of the current state has its digest already.
    run_->begin({.done = history.size(),
                 .total = result.settings.updates,
                 .write = [&](io::RunFileWriter& file) { saved = chain_.write_checkpoint(file); },
                 .describe = [&] { return latest_values(history); }});
    while (history.size() < result.settings.updates) {
      chain_.update();
      saved.reset();
      if (save_every > 0 && history.size() % save_every == 0) {
        chain_.keep_configuration();
      }
      run_->reached(history.size());
    }
    result.effort = run_->finish();
    result.digest = saved ? *saved : chain_.digest();

    result.history = history;
    result.discarded = discarded_updates(result.settings, history, chain_.state());
    result.steps = std::max(*result.settings.hmc.steps, chain_.state().tuned_steps);
    chain_.summarise_measurements(result);
    average(result);
    warn_of_weak_results(result, chain_.state(), run_->log());
    return result;
  }

 private:
  io::LongRun* run_;
  Chain chain_;
};

}  // namespace

RunResult run(const comm::Context& context, const RunSettings& settings,
              const io::Observer& observer) {
  const std::string start = names_file(settings.start) ? *settings.start : "";
  const io::RunKind kind{.application = kApplication, .unit = "updates", .inputs = {start}};
  return io::start_or_resume(
      context, settings, settings.checkpoints, kind, observer,
      [&](RunSettings completed, io::LongRun& long_run, const io::RunFileReader* checkpoint) {
        return std::make_unique<ChainRun>(context, std::move(completed), long_run, checkpoint);
      });
}

}  // namespace lockstep::gauge
