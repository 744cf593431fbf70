#include "lockstep/gauge/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gauge/chain.hpp"
#include "gauge/run_files.hpp"

namespace lockstep::gauge {
namespace {

void average(RunResult& result) {
  const History& history = result.history;
  const std::uint64_t kept = history.size() - result.settings.discard;
  const auto last = [&](const std::vector<double>& series) {
    return std::span(series).last(std::min<std::size_t>(kept, series.size()));
  };
  std::vector<double> weights(history.delta_h.size());
  std::ranges::transform(history.delta_h, weights.begin(),
                         [](double change) { return std::exp(-change); });
  std::vector<double> moduli(history.polyakov_re.size());
  std::ranges::transform(history.polyakov_re, history.polyakov_im, moduli.begin(),
                         [](double re, double im) { return std::hypot(re, im); });
  result.plaquette = stats::estimate(last(history.plaquette));
  result.exp_minus_delta_h = stats::estimate(last(weights));
  result.acceptance =
      result.settings.update == Update::hmc ? stats::estimate(last(history.accepted)).mean : 1;
  result.polyakov = summarise_polyakov(result.settings.theory, last(moduli));
}

void advise(const RunResult& result, const io::Notify& notify) {
  constexpr double kPoorAcceptance = 0.5;
  const RunSettings& settings = result.settings;
  if (result.history.warm_up_updates > settings.discard) {
    notify(fmt::format(
        "the first {} updates were far from equilibrium and skipped the Metropolis "
        "test, yet the averages include {} of them; raise --discard well above that",
        result.history.warm_up_updates, result.history.warm_up_updates - settings.discard));
  }
  if (settings.update == Update::heatbath && settings.discard == 0 && settings.updates > 0 &&
      !names_file(settings.start)) {
    notify(
        fmt::format("the averages include the way from the {} start to equilibrium; leave it out "
                    "with --discard",
                    settings.start));
  }
  if (result.acceptance < kPoorAcceptance) {
    notify(fmt::format("only {:.0f}% of the trajectories were accepted; use more --steps than {}",
                       100 * result.acceptance, settings.hmc.steps));
  }
  if (is_rough(result.plaquette)) {
    notify("the run is shorter than 50 autocorrelation times, so its error is only a rough one");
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
  io::validate(parameters_of(result.settings));
  io::LongRun job(context, settings.checkpoints, {kApplication, "updates"}, observer);
  std::unique_ptr<Chain> chain;
  bool is_fresh = true;
  job.open([&](const io::RunFileReader* file) {
    chain = std::make_unique<Chain>(context, settings, observer.notify, file);
    is_fresh = file == nullptr;
  });
  result.settings = chain->settings();

  const History& history = chain->history();
  const std::uint64_t save_every = result.settings.save_every;
  std::optional<reduce::Digest> saved;  // Writing a state hashes it too.
  job.begin({.done = history.size(),
             .total = result.settings.updates,
             .write = [&](io::RunFileWriter& file) { saved = chain->write_checkpoint(file); },
             .describe = [&] { return latest_values(history); }});
  if (is_fresh && save_every > 0) {
    job.save();  // So kept files without a run file are never this run's own.
  }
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
  chain->summarise_measurements(result);
  average(result);
  advise(result, observer.notify);
  return result;
}

}  // namespace lockstep::gauge
