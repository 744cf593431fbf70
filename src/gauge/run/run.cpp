/// Runs a Markov chain to its length, and warns if it is not in equilibrium or seldom moves.
#include "lockstep/gauge/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "gauge/formats/run_files.hpp"
#include "gauge/run/chain.hpp"
#include "lockstep/io/replica_set.hpp"
#include "lockstep/io/start_or_resume.hpp"
#include "lockstep/stats/thermalisation.hpp"

namespace lockstep::gauge {
namespace {

/// Drives a chain to its last update, with checkpoints on the way.
class ChainRun {
 public:
  ChainRun(const comm::Context& context, RunSettings settings, io::LongRun& run,
           const io::RunFileReader* checkpoint, bool keeps_links)
      : context_(&context),
        run_(&run),
        chain_(context, std::move(settings), run.log(), checkpoint),
        keeps_links_(keeps_links) {}

  /// Makes the updates that are left.
  ChainSamples finish() {
    const RunSettings& settings = chain_.settings();
    const History& history = chain_.history();
    const std::uint64_t save_every = settings.save_every;
    std::optional<reduce::Digest>
        saved;  // A checkpoint of the current state has its digest already.
    run_->begin({.done = history.size(),
                 .total = settings.updates,
                 .write = [&](io::RunFileWriter& file) { saved = chain_.write_checkpoint(file); },
                 .describe = [&] { return latest_values(history); }});
    while (history.size() < settings.updates) {
      try {
        chain_.update();
      } catch (const ExceptionalField&) {
        if (!saved) {
          run_->save();
        }
        throw;
      }
      saved.reset();
      if (save_every > 0 && history.size() % save_every == 0) {
        chain_.keep_configuration();
      }
      run_->reached(history.size());
    }
    const io::Effort effort = run_->finish();
    ChainSamples samples = chain_.samples();
    samples.run.effort = effort;
    samples.run.reversibility = chain_.check_reversibility(run_->log());
    if (saved && !keeps_links_) {
      samples.run.digest = *saved;
    } else {
      add_last_links(samples.run);
    }
    warn_of_weak_chain(samples, chain_.state(), run_->log());
    return samples;
  }

 private:
  /// Copies the links to the host once, for the run's digest and for a caller who keeps them.
  void add_last_links(RunResult& result) const {
    Configuration links = chain_.field().links();
    const reduce::Digest of_links = links.digest(*context_);
    result.digest = chain_.digest(of_links);
    if (keeps_links_) {
      links.labels = chain_.labels(of_links);
      result.links = std::make_shared<const Configuration>(std::move(links));
    }
  }

  const comm::Context* context_;
  io::LongRun* run_;
  Chain chain_;
  bool keeps_links_;
};

}  // namespace

void warn_of_weak_chain(const ChainSamples& samples, const ChainState& state, const io::Log& log) {
  const RunResult& result = samples.run;
  constexpr double kPoorAcceptance = 0.5;
  const History& history = result.history;
  const std::optional<std::uint64_t> asked = result.settings.discard;
  if (result.discarded == history.size() && result.discarded > asked.value_or(0)) {
    log.warn(fmt::format(
        "after {} updates the chain isn't seen to be in equilibrium, so there are no averages; run "
        "more --updates",
        history.size()));
  } else if (asked && result.discarded > *asked) {
    log.note(fmt::format(
        "the chain is discarded up to update {}, since HMC was warming up or tuning its steps",
        result.discarded));
  } else if (asked &&
             stats::thermalisation(std::span(history.plaquette).subspan(*asked)).discard > 0) {
    log.warn(
        "the plaquette still drifts after the discarded updates; --discard auto finds where it "
        "settles");
  }
  if (const double acceptance = acceptance_of({&samples, 1}); acceptance < kPoorAcceptance) {
    log.warn(fmt::format("only {:.0f}% of the trajectories were accepted, with {} steps each{}",
                         100 * acceptance, result.steps,
                         state.tuned_steps == 0 ? "; leave out --steps to have them tuned" : ""));
  }
  if (result.settings.save_every > history.size()) {
    log.warn("no configuration is kept, since --save-every is more than the updates");
  }
}

ChainSamples run_chain(const comm::Context& context, const RunSettings& settings,
                       const io::Observer& observer) {
  const std::string start = names_file(settings.start) ? *settings.start : "";
  const io::RunKind kind{.application = kApplication, .unit = "updates", .inputs = {start}};
  return io::start_or_resume(
      context, settings, settings.checkpoints, kind, observer,
      [&](RunSettings completed, io::LongRun& long_run, const io::RunFileReader* checkpoint) {
        return std::make_unique<ChainRun>(context, std::move(completed), long_run, checkpoint,
                                          observer.takes_data);
      });
}

RunResult run(const comm::Context& context, const RunSettings& settings,
              const io::Observer& observer) {
  RunSettings own = settings;
  own.start.storage() = io::input_of_replica(context, own.start, own.replica_index);
  ChainSamples samples = run_chain(context, own, observer);
  const io::Log log(observer);
  const Averages averages = average_chains({&samples, 1}, log);
  RunResult result = std::move(samples.run);
  static_cast<Averages&>(result) = averages;
  result.warnings = std::move(samples.warnings);
  result.warnings.insert(result.warnings.end(), log.warnings().begin(), log.warnings().end());
  return result;
}

}  // namespace lockstep::gauge
