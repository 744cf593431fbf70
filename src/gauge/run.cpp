#include "lockstep/gauge/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gauge/chain.hpp"
#include "gauge/discard.hpp"
#include "gauge/run_files.hpp"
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

void advise(const RunResult& result, const ChainState& state, const io::Log& log) {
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
  if (is_rough(result.plaquette)) {
    log.warn("the run is shorter than 50 autocorrelation times, so its error is only a rough one");
  }
}

std::string latest_values(const History& history) {
  return fmt::format(
      "plaquette {:.6f}{}", history.plaquette.back(),
      history.delta_h.empty() ? "" : fmt::format(", dH {:+.3g}", history.delta_h.back()));
}

}  // namespace

RunResult run(const comm::Context& context, const RunSettings& settings,
              const io::Observer& observer) {
  RunResult result{.settings = settings};
  const io::Parameters parameters = parameters_of(result.settings);
  io::validate(parameters);
  const std::string start = names_file(settings.start) ? *settings.start : "";
  io::LongRun job(context, settings.checkpoints, {kApplication, "updates", "", {start}}, observer);
  std::unique_ptr<Chain> chain;
  job.open(parameters, [&](const io::RunFileReader* file) {
    chain = std::make_unique<Chain>(context, settings, job.log(), file);
  });
  result.settings = chain->settings();

  const History& history = chain->history();
  const std::uint64_t save_every = result.settings.save_every;
  std::optional<reduce::Digest> saved;  // Writing a state hashes it too.
  job.begin({.done = history.size(),
             .total = result.settings.updates,
             .write = [&](io::RunFileWriter& file) { saved = chain->write_checkpoint(file); },
             .describe = [&] { return latest_values(history); }});
  while (history.size() < result.settings.updates) {
    chain->update();
    saved.reset();
    if (save_every > 0 && history.size() % save_every == 0) {
      chain->keep_configuration();
    }
    job.reached(history.size());
  }
  result.effort = job.finish();
  result.digest = saved ? *saved : chain->digest();

  result.history = history;
  result.discarded = discarded_updates(result.settings, history, chain->state());
  result.steps = std::max(*result.settings.hmc.steps, chain->state().tuned_steps);
  chain->summarise_measurements(result);
  average(result);
  advise(result, chain->state(), job.log());
  result.warnings = job.log().warnings();
  return result;
}

}  // namespace lockstep::gauge
