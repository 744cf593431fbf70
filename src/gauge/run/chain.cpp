/// Starts, resumes, updates and stores a Markov chain.
#include "gauge/run/chain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gauge/boundary/background.hpp"
#include "gauge/boundary/boundary_condition.hpp"
#include "gauge/formats/run_files.hpp"
#include "gauge/quarks/sea/sea_action.hpp"
#include "gauge/run/defaults.hpp"
#include "gauge/run/discard.hpp"
#include "gauge/run/kept_files.hpp"
#include "gauge/run/start_file.hpp"
#include "gauge/run/step_tuning.hpp"
#include "io/text/strings.hpp"
#include "lockstep/error.hpp"
#include "lockstep/io/data.hpp"

namespace lockstep::gauge {
namespace {

bool has_polyakov_loop(const RunSettings& settings) {
  return boundary_condition(settings.theory.geometry.boundary).has_polyakov_loop();
}

}  // namespace

Chain::Chain(const comm::Context& context, RunSettings settings, io::Log log,
             const io::RunFileReader* checkpoint)
    : context_(&context), log_(std::move(log)), settings_(std::move(settings)) {
  if (const std::string word = io::lower_case(*settings_.start); !names_file(word)) {
    settings_.start.storage() = word;
  }
  if (checkpoint != nullptr) {
    resume(*checkpoint);
  } else {
    start_afresh();
  }
}

void Chain::start_afresh() {
  if (names_file(settings_.start)) {
    start_from_file();
  } else {
    const bool tunes = settings_.hmc.steps == 0;
    resolve(settings_, context_->ranks(), log_, nullptr);
    state_ = {.key = new_key({}), .tuned_steps = tunes ? *settings_.hmc.steps : 0};
    create_updater();
    if (settings_.start == "hot") {
      field().randomise(state_.key);
    }
  }
  create_measurements(nullptr);
  set_aside_earlier_files(context_->ranks(), settings_, log_);
}

void Chain::start_from_file() {
  const StartFile file(*context_, settings_, log_);
  const bool tunes =
      settings_.hmc.steps == 0 || (!settings_.hmc.steps.is_given() && file.has_tuned_steps());
  resolve(settings_, context_->ranks(), log_, nullptr);
  start_digest_ = file.digest().hex();
  const std::optional<ChainState> continuation = file.continuation(settings_);
  if (continuation) {
    log_.note(fmt::format(
        "the run goes on with the chain of {}, after its update {}; another --seed makes an "
        "independent branch",
        *settings_.start, continuation->first_update));
  }
  state_ = continuation.value_or(
      ChainState{.key = new_key(file.digest()), .tuned_steps = tunes ? *settings_.hmc.steps : 0});
  state_.starts_thermalised = file.is_thermalised(settings_);
  create_updater();
  field().set_links(file.configuration(), continuation ? Unitarity::as_given : Unitarity::restored);
}

std::uint64_t Chain::new_key(reduce::Digest start) {
  return io::random_key(parameters_of(settings_), start,
                        names_file(settings_.start) ? io::Names{"start"} : io::Names());
}

void Chain::resume(const io::RunFileReader& file) {
  if (!file.has("warm_up_updates")) {
    throw InputError(file.path() +
                     ": holds a kept configuration, not a run; --start goes on with its chain");
  }
  const io::Parameters parameters = parameters_of(settings_);

  if (!file.has("discarded") && settings_.discard->value_or(0) == 0) {
    // A run file without `discarded` stores 0 where no --discard was given.
    settings_.discard.set_default(std::nullopt);
  }
  keep_without_potential(file, "loops-", settings_.loops);
  state_ = stored_provenance(file).state;
  start_digest_ = file.has("start_digest") ? io::to_text(file.get("start_digest")) : "";
  // The start file isn't needed again, but another path may lead to the same links.
  const std::string first = io::to_text(file.get("parameters/start"));
  const bool is_in_memory = io::in_memory(context_->ranks(), settings_.start) != nullptr;
  if ((first != *settings_.start || is_in_memory) && names_file(first) &&
      names_file(settings_.start)) {
    const LoadedFile start = read_configuration(*context_, settings_.start, settings_.split,
                                                hints_of(Theory(settings_.theory)));
    if (start.configuration.digest(*context_).hex() == start_digest_) {
      settings_.start = first;
    } else if (is_in_memory) {
      throw InputError(file.path() + ": cannot resume, since its run started from other links");
    }
  }
  if (settings_.update == Update::automatic) {
    io::inherit(file, parameters, {"update"});
  }
  resolve(settings_, context_->ranks(), log_, &file);
  io::require_same_physics(file, parameters);
  read_history(file);
  check_kept_files(*context_, settings_, state_.key, history_.size());
  create_updater();
  const Theory theory = settings_.theory;
  field().set_links(read_links(file, theory.group, theory.geometry,
                               {theory.size, settings_.split, context_->ranks()}),
                    Unitarity::as_given);
  create_measurements(&file);
}

void Chain::update() {
  const std::uint64_t index = state_.first_update + history_.size();
  std::complex<double> loop;
  if (heatbath_) {
    const Heatbath::Measured measured = heatbath_->update(state_.key, index, settings_.overrelax);
    history_.plaquette.push_back(measured.plaquette);
    loop = measured.polyakov;
  } else {
    run_trajectory(index);
    loop = has_polyakov_loop(settings_) ? field().polyakov() : 0;
  }
  if (has_polyakov_loop(settings_)) {
    history_.polyakov_re.push_back(loop.real());
    history_.polyakov_im.push_back(loop.imag());
  }
  if (has_sf_coupling(settings_.theory)) {
    history_.action_derivative.push_back(field().action_derivative());
  }
  const auto measure = [&](auto& series, std::uint64_t every) {
    if (series && every > 0 && history_.size() % every == 0) {
      series->field().copy_links(field().on_device());
      series->measure(history_.size());
    }
  };
  measure(flow_, settings_.flow_every);
  measure(loops_, settings_.loops_every);
}

void Chain::run_trajectory(std::uint64_t index) {
  Trajectory trajectory;
  try {
    trajectory = hmc_->update(index, settings_.warm_up && state_.is_warming_up);
  } catch (const ExceptionalField& failure) {
    throw ExceptionalField(fmt::format("trajectory {}: {}", history_.size() + 1, failure.what()));
  }
  history_.plaquette.push_back(trajectory.plaquette);
  history_.delta_h.push_back(trajectory.delta_h);
  history_.accepted.push_back(trajectory.accepted ? 1 : 0);
  if (sea_ != nullptr) {
    history_.solver_iterations.push_back(static_cast<double>(sea_->iterations()));
  }
  history_.warm_up_updates += trajectory.warm_up ? 1 : 0;
  state_.is_warming_up = trajectory.warm_up;
  if (tune_steps(settings_, trajectory, index, state_)) {
    state_.tuned_at = history_.size();
    create_hmc();
  }
}

int Chain::steps() const {
  return state_.tuned_steps > 0 ? state_.tuned_steps : *settings_.hmc.steps;
}

std::optional<Reversibility> Chain::check_reversibility(const io::Log& log) {
  // A miss of this size would begin to show in the acceptance.
  constexpr double kLargeMiss = 0.01;
  if (sea_ == nullptr || !settings_.quarks.check_reversibility || history_.size() == 0) {
    return std::nullopt;
  }
  try {
    const Reversibility miss =
        hmc_->check_reversibility(context_->ranks(), state_.first_update + history_.size());
    if (!(miss.delta_h < kLargeMiss)) {
      log.warn(fmt::format(
          "a trajectory that is run back misses its energy by {:.2g}, so the chain may be biased; "
          "give a smaller --force-tolerance, or more --steps",
          miss.delta_h));
    }
    return miss;
  } catch (const ExceptionalField& failure) {
    log.warn(fmt::format("the check of reversibility failed: {}", failure.what()));
    return std::nullopt;
  }
}

Provenance Chain::provenance() const {
  return {state_, history_.size(), discarded_updates(settings_, history_, state_)};
}

Selection Chain::selection(const Records& records, std::uint64_t discarded) const {
  return {records.after(discarded), !settings_.discard->has_value()};
}

Labels Chain::labels(reduce::Digest links) const {
  return labels_of(settings_, provenance(), links);
}

void Chain::keep_configuration() {
  const std::string path = kept_path(settings_, history_.size());
  Configuration links = field().links();
  check_replaceable(*context_, path, links, state_.key);
  if (const auto format = kept_format(settings_)) {
    links.labels = labels(links.digest(*context_));
    write_configuration(*context_, path, links, {*format});
    return;
  }
  io::RunFileWriter file(*context_, path, kApplication);
  write_state(file, links, provenance());
  file.commit();
}

reduce::Digest Chain::write_checkpoint(io::RunFileWriter& file) {
  const Provenance now = provenance();
  reduce::Digest digest = write_state(file, field().links(), now);
  for (const auto& [name, series] : kSeries) {
    if (series == &History::plaquette || !(history_.*series).empty()) {
      digest = digest + file.write(name, history_.*series);
    }
  }
  if (flow_) {
    flow_->write(file, context_->ranks(), selection(flow_->records(), now.discarded));
  }
  if (loops_) {
    loops_->write(file, context_->ranks(), selection(loops_->records(), now.discarded));
  }
  file.set("warm_up_updates", history_.warm_up_updates);
  if (!start_digest_.empty()) {
    file.set("start_digest", start_digest_);
  }
  file.set("digest", digest.hex());
  return digest;
}

reduce::Digest Chain::digest(reduce::Digest links) const {
  reduce::Digest digest = links;
  for (const auto& [name, series] : kSeries) {
    digest = digest + reduce::Digest::of(name, history_.*series);
  }
  return digest;
}

ChainSamples Chain::samples() const {
  ChainSamples samples;
  RunResult& run = samples.run;
  run.settings = settings_;
  run.history = history_;
  run.discarded = discarded_updates(settings_, history_, state_);
  run.steps = steps();
  if (flow_) {
    samples.flow = flow_->samples(selection(flow_->records(), run.discarded));
  }
  if (loops_) {
    samples.loops = loops_->samples(selection(loops_->records(), run.discarded));
  }
  return samples;
}

GaugeField& Chain::field() const {
  return heatbath_ ? static_cast<GaugeField&>(*heatbath_) : *dynamics_;
}

void Chain::create_updater() {
  if (settings_.update == Update::heatbath) {
    heatbath_ = Heatbath::create(*context_, settings_.theory, settings_.precision, settings_.split);
    return;
  }
  dynamics_ = gauge_dynamics(*context_, settings_.theory, settings_.precision, settings_.split);
  if (settings_.quarks.exist()) {
    auto sea =
        std::make_unique<SeaAction>(*context_, *dynamics_, settings_.quarks, settings_.split);
    sea_ = sea.get();
    dynamics_->add_term(std::move(sea), kQuarkLevel);
  }
  create_hmc();
}

void Chain::create_hmc() {
  HmcSettings hmc = settings_.hmc;
  hmc.seed = state_.key;
  hmc.steps = steps();
  hmc_ = std::make_unique<Hmc>(*dynamics_, settings_.theory, hmc, inner_levels(settings_, steps()));
}

/// Creates the series of flows and loops. A series that the checkpoint holds is carried on, even if
/// no more measurements of it are asked for.
void Chain::create_measurements(const io::RunFileReader* checkpoint) {
  const auto create = [&](auto& series, const std::string& name, std::uint64_t every, auto& own) {
    const bool is_stored = checkpoint != nullptr && checkpoint->has_array(name);
    if (is_stored) {
      io::require_same_physics(*checkpoint, parameters_of(own, name + '-'));
    } else if (every == 0) {
      return;
    }
    auto& made = series.emplace(*context_, settings_.theory, own, settings_.split, log_);
    if (is_stored) {
      made.read(*checkpoint, context_->ranks());
    }
    const std::uint64_t last = std::max(*settings_.updates, history_.size());
    made.require_room(every > 0 ? last / every - history_.size() / every : 0);
  };
  create(flow_, kFlowRecords, settings_.flow_every, settings_.flow);
  create(loops_, kLoopRecords, settings_.loops_every, settings_.loops);
}

void Chain::read_history(const io::RunFileReader& file) {
  const std::uint64_t done = file.whole("updates_done");
  history_.warm_up_updates = file.whole("warm_up_updates");
  for (const auto& [name, series] : kSeries) {
    if (file.has_array(name)) {
      history_.*series = file.read(name);
    }
  }
  const std::uint64_t trajectories = settings_.update == Update::hmc ? done : 0;
  const std::uint64_t polyakov_loops = has_polyakov_loop(settings_) ? done : 0;
  if (history_.size() != done || history_.delta_h.size() != trajectories ||
      history_.accepted.size() != trajectories || history_.polyakov_re.size() != polyakov_loops ||
      history_.polyakov_im.size() != polyakov_loops ||
      history_.solver_iterations.size() != (settings_.quarks.exist() ? done : 0) ||
      history_.action_derivative.size() != (has_sf_coupling(settings_.theory) ? done : 0)) {
    throw DamagedFile(file.path() + ": damaged: a series has the wrong length");
  }
}

reduce::Digest Chain::write_state(io::RunFileWriter& file, const Configuration& links,
                                  const Provenance& provenance) {
  file.set(parameters_of(settings_));
  store_provenance(file, provenance);
  return file.write("links", links.block(), links.links);
}

std::string latest_values(const History& history) {
  return fmt::format(
      "plaquette {:.6f}{}", history.plaquette.back(),
      history.delta_h.empty() ? "" : fmt::format(", dH {:+.3g}", history.delta_h.back()));
}

}  // namespace lockstep::gauge
