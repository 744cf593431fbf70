#include "lockstep/gauge/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gauge/chain.hpp"
#include "gauge/run_files.hpp"
#include "lockstep/io/long_run.hpp"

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

}  // namespace

RunResult run(const comm::Context& context, const RunSettings& settings,
              const RunObserver& observer) {
  RunResult result{.settings = settings};
  io::validate(parameters_of(result.settings));
  io::LongRun job(context, settings.checkpoints, kApplication, observer.notify);

  std::unique_ptr<Chain> chain;
  const auto new_chain = [&]() -> Chain& {
    chain = std::make_unique<Chain>(context, settings, observer.notify);
    return *chain;
  };
  const bool resumed =
      job.restore([&](const io::RunFileReader& file) { new_chain().resume(file); });
  if (!resumed) {
    new_chain().start_afresh();
  }
  result.settings = chain->settings();
  result.resumed_at = chain->history().size();

  const std::uint64_t total = result.settings.updates;
  const std::uint64_t save_every = result.settings.save_every;
  const auto save = [&](io::RunFileWriter& file) { result.digest = chain->write_checkpoint(file); };
  if (!resumed && save_every > 0) {
    job.save(save);  // So kept files without a run file are never this run's own.
  }
  observer.progress(chain->history(), total);
  for (std::uint64_t done = result.resumed_at + 1; done <= total; ++done) {
    chain->update();
    if (save_every > 0 && done % save_every == 0) {
      chain->keep_configuration();
    }
    if (done < total) {
      job.safe_point(done, "updates", save);
    }
    observer.progress(chain->history(), total);
  }
  if (settings.checkpoints.output.empty() ||
      (result.resumed_at == total && job.checkpoints().is_intact())) {
    result.digest = chain->digest();
  } else {
    job.save(save);
  }

  result.history = chain->history();
  chain->summarise_measurements(result);
  average(result);
  advise(result, observer.notify);
  return result;
}

}  // namespace lockstep::gauge
