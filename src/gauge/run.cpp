#include "lockstep/gauge/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "gauge/formats.hpp"
#include "gauge/kept_files.hpp"
#include "io/text.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {
namespace {

/// The history's datasets in a run file.
constexpr std::array kSeries{std::pair{"plaquette", &History::plaquette},
                             std::pair{"dH", &History::delta_h},
                             std::pair{"accepted", &History::accepted}};

bool names_file(const std::string& start) { return start != "cold" && start != "hot"; }

/// A Markov chain's state, and its ways to and from files.
class Chain {
 public:
  Chain(const comm::Context& context, const RunSettings& settings, const RunObserver& observer)
      : context_(&context), observer_(&observer), settings_(settings) {
    if (const std::string word = io::lower_case(settings.start); word == "cold" || word == "hot") {
      settings_.start = word;
    }
  }

  [[nodiscard]] const RunSettings& settings() const { return settings_; }
  [[nodiscard]] const History& history() const { return history_; }

  void start_afresh() {
    const bool from_file = names_file(settings_.start);
    if (from_file) {
      adopt(inspect(*context_, settings_.start));
    }
    resolve();
    check_earlier_kept_files(context_->ranks(), settings_, observer_->notify);
    if (from_file) {
      load_start_file();
      return;
    }
    create_dynamics();
    if (settings_.start == "hot") {
      dynamics_->randomise(settings_.hmc.seed);
    }
  }

  void resume(const io::RunFileReader& file) {
    io::inherit(file, parameters_of(settings_), settings_.unset);
    start_digest_ = file.has("start_digest") ? io::to_text(file.get("start_digest")) : "";
    // The start file isn't needed again, but another path may lead to the same links.
    const std::string first = io::to_text(file.get("parameters/start"));
    if (first != settings_.start && names_file(first) && names_file(settings_.start) &&
        read_start_file().configuration.digest(*context_).hex() == start_digest_) {
      settings_.start = first;
    }
    resolve();
    io::require_same_physics(file, parameters_of(settings_));
    read_history(file);
    create_dynamics();
    dynamics_->set_links(read_links(file, settings_.theory.group, lattice()), false);
  }

  void update() {
    const std::uint64_t index = history_.size();
    const Trajectory trajectory =
        hmc_->update(index, settings_.warm_up && history_.warm_up_updates == index);
    history_.plaquette.push_back(trajectory.plaquette);
    history_.delta_h.push_back(trajectory.delta_h);
    history_.accepted.push_back(trajectory.accepted ? 1 : 0);
    history_.warm_up_updates += trajectory.warm_up ? 1 : 0;
  }

  void keep_configuration() {
    const std::string path = kept_path(settings_, history_.size());
    if (settings_.save_format == SaveFormat::nersc) {
      Configuration links = dynamics_->links();
      links.labels["SEQUENCE_NUMBER"] = std::to_string(history_.size());
      links.labels[kSeedLabel] = std::to_string(settings_.hmc.seed);
      write_nersc(*context_, path, links);
      return;
    }
    io::RunFileWriter file(*context_, path, kApplication);
    write_state(file);
    file.commit();
  }

  /// Returns the digest.
  reduce::Digest write_checkpoint(io::RunFileWriter& file) {
    reduce::Digest digest = write_state(file);
    for (const auto& [name, series] : kSeries) {
      digest = digest + file.write(name, history_.*series);
    }
    file.set("warm_up_updates", history_.warm_up_updates);
    if (!start_digest_.empty()) {
      file.set("start_digest", start_digest_);
    }
    file.set("digest", digest.hex());
    return digest;
  }

  [[nodiscard]] reduce::Digest digest() const {
    reduce::Digest digest = dynamics_->links().digest(*context_);
    for (const auto& [name, series] : kSeries) {
      digest = digest + reduce::Digest::of(name, history_.*series);
    }
    return digest;
  }

 private:
  [[nodiscard]] comm::Decomposition lattice() const {
    return {settings_.theory.size, settings_.split, context_->ranks()};
  }

  void adopt(const FileSummary& file) {
    Theory& theory = settings_.theory;
    theory.group = settings_.unset.contains("group") ? file.group : theory.group;
    theory.size = settings_.unset.contains("size") ? file.size : theory.size;
    if (theory.group != file.group || theory.size != file.size) {
      throw InputError(fmt::format("{}: has group {} and size {}, but the run asks for {} and {}",
                                   settings_.start, to_string(file.group),
                                   comm::to_string(file.size), to_string(theory.group),
                                   comm::to_string(theory.size)));
    }
  }

  /// Fills in what was left to be chosen, and checks what involves several settings.
  void resolve() {
    settings_.split.grid = lattice().grid();
    HmcSettings& hmc = settings_.hmc;
    if (hmc.steps == 0) {
      hmc.steps = default_steps(settings_.theory, hmc.integrator, hmc.length);
    }
    if (settings_.discard > settings_.updates) {
      throw InputError(fmt::format("discard is {}, more than the {} updates that include it",
                                   settings_.discard, settings_.updates));
    }
    if (settings_.save_every > 0 && settings_.checkpoints.output.empty()) {
      throw InputError("--save-every names its files after the run file: give --output RUN.h5");
    }
  }

  void create_dynamics() {
    dynamics_ = Dynamics::create(*context_, settings_.theory, settings_.precision, settings_.split);
    hmc_ = std::make_unique<Hmc>(*dynamics_, settings_.theory, settings_.hmc);
  }

  [[nodiscard]] LoadedFile read_start_file() const {
    return read_configuration(*context_, settings_.start, settings_.split);
  }

  void load_start_file() {
    const LoadedFile file = read_start_file();
    start_digest_ = file.configuration.digest(*context_).hex();
    const auto& labels = file.configuration.labels;
    if (labels.contains(kSeedLabel) &&
        labels.at(kSeedLabel) == std::to_string(settings_.hmc.seed)) {
      observer_->notify(settings_.start +
                        " came from a chain with this seed, whose random numbers would be used "
                        "again; give another --seed");
    }
    std::ranges::for_each(file.notices, observer_->notify);
    require_group_elements(*context_, file.configuration, settings_.start);
    create_dynamics();
    dynamics_->set_links(file.configuration, true);
  }

  void read_history(const io::RunFileReader& file) {
    if (!file.has("warm_up_updates")) {
      throw InputError(file.path() +
                       ": holds a kept configuration, not a run; use it with --start");
    }
    const std::uint64_t done = file.whole("updates_done");
    if (done > settings_.updates) {
      throw InputError(fmt::format("{}: already holds {} updates, more than the {} asked for",
                                   file.path(), done, settings_.updates));
    }
    history_.warm_up_updates = file.whole("warm_up_updates");
    for (const auto& [name, series] : kSeries) {
      history_.*series = file.read(name);
      if ((history_.*series).size() != done) {
        throw DamagedFile(fmt::format("{}: damaged: {} has the wrong length", file.path(), name));
      }
    }
  }

  reduce::Digest write_state(io::RunFileWriter& file) {
    file.set(parameters_of(settings_));
    file.set("updates_done", history_.size());
    const Configuration links = dynamics_->links();
    return file.write("links", links.block(), links.links);
  }

  const comm::Context* context_;
  const RunObserver* observer_;
  RunSettings settings_;
  History history_;
  std::string start_digest_;  ///< Of a start file's links.
  std::unique_ptr<Dynamics> dynamics_;
  std::unique_ptr<Hmc> hmc_;
};

void average(RunResult& result) {
  const auto kept = [&](const std::vector<double>& series) {
    return std::span(series).subspan(result.settings.discard);
  };
  std::vector<double> weights = result.history.delta_h;
  for (double& weight : weights) {
    weight = std::exp(-weight);
  }
  result.plaquette = stats::estimate(kept(result.history.plaquette));
  result.exp_minus_delta_h = stats::estimate(kept(weights));
  result.acceptance = stats::estimate(kept(result.history.accepted)).mean;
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
  if (result.acceptance < kPoorAcceptance) {
    notify(fmt::format("only {:.0f}% of the trajectories were accepted; use more --steps than {}",
                       100 * result.acceptance, settings.hmc.steps));
  }
  if (std::isfinite(result.plaquette.error) && !result.plaquette.reliable) {
    notify("the run is shorter than 50 autocorrelation times, so its error is only a rough one");
  }
}

}  // namespace

RunResult run(const comm::Context& context, const RunSettings& settings,
              const RunObserver& observer) {
  RunResult result{.settings = settings};
  io::validate(parameters_of(result.settings));
  io::Checkpoints checkpoints(context, settings.checkpoints, kApplication);

  std::unique_ptr<Chain> chain;
  const auto new_chain = [&]() -> Chain& {
    chain = std::make_unique<Chain>(context, settings, observer);
    return *chain;
  };
  const bool resumed = checkpoints.restore(
      [&](const io::RunFileReader& file) { new_chain().resume(file); }, observer.notify);
  if (!resumed) {
    new_chain().start_afresh();
  }
  result.settings = chain->settings();
  result.resumed_at = chain->history().size();

  const std::uint64_t total = result.settings.updates;
  const std::uint64_t save_every = result.settings.save_every;
  const auto save = [&](io::RunFileWriter& file) { result.digest = chain->write_checkpoint(file); };
  if (!resumed && save_every > 0) {
    checkpoints.save(save);  // So kept files without a run file are never this run's own.
  }
  observer.progress(chain->history(), total);
  for (std::uint64_t done = result.resumed_at + 1; done <= total; ++done) {
    chain->update();
    if (save_every > 0 && done % save_every == 0) {
      chain->keep_configuration();
    }
    if (done < total && checkpoints.due(done)) {
      checkpoints.save(save);
    }
    observer.progress(chain->history(), total);
  }
  if (settings.checkpoints.output.empty() ||
      (result.resumed_at == total && checkpoints.is_intact())) {
    result.digest = chain->digest();
  } else {
    checkpoints.save(save);
  }

  result.history = chain->history();
  average(result);
  advise(result, observer.notify);
  return result;
}

}  // namespace lockstep::gauge
