#include "gauge/chain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gauge/counts.hpp"
#include "gauge/kept_files.hpp"
#include "gauge/run_choices.hpp"
#include "gauge/run_files.hpp"
#include "io/text.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {
namespace {

/// The history's datasets in a run file, which leaves out the empty ones but for the first.
constexpr std::array kSeries{
    std::pair{"plaquette", &History::plaquette}, std::pair{"dH", &History::delta_h},
    std::pair{"accepted", &History::accepted}, std::pair{"polyakov_re", &History::polyakov_re},
    std::pair{"polyakov_im", &History::polyakov_im}};

}  // namespace

Chain::Chain(const comm::Context& context, RunSettings settings, io::Notify notify,
             const io::RunFileReader* checkpoint)
    : context_(&context), notify_(std::move(notify)), settings_(std::move(settings)) {
  if (const std::string word = io::lower_case(settings_.start); !names_file(word)) {
    settings_.start = word;
  }
  if (checkpoint != nullptr) {
    resume(*checkpoint);
  } else {
    start_afresh();
  }
}

void Chain::start_afresh() {
  check_earlier_kept_files(context_->ranks(), settings_, notify_);
  if (names_file(settings_.start)) {
    start_from_file();
  } else {
    resolve(settings_, context_->ranks(), notify_);
    create_updater();
    if (settings_.start == "hot") {
      field().randomise(settings_.hmc.seed);
    }
  }
  create_measurements(nullptr);
}

void Chain::resume(const io::RunFileReader& file) {
  io::inherit(file, parameters_of(settings_), settings_.checkpoints.unset);
  start_digest_ = file.has("start_digest") ? io::to_text(file.get("start_digest")) : "";
  // The start file isn't needed again, but another path may lead to the same links.
  const std::string first = io::to_text(file.get("parameters/start"));
  if (first != settings_.start && names_file(first) && names_file(settings_.start)) {
    const LoadedFile start = read_configuration(*context_, settings_.start, settings_.split,
                                                {settings_.theory.group, settings_.theory.size});
    settings_.start =
        start.configuration.digest(*context_).hex() == start_digest_ ? first : settings_.start;
  }
  resolve(settings_, context_->ranks(), notify_);
  io::require_same_physics(file, parameters_of(settings_));
  read_history(file);
  create_updater();
  const Theory& theory = settings_.theory;
  field().set_links(read_links(file, theory.group, theory.geometry,
                               {theory.size, settings_.split, context_->ranks()}),
                    Unitarity::as_given);
  create_measurements(&file);
}

void Chain::update() {
  const std::uint64_t index = history_.size();
  if (heatbath_) {
    heatbath_->sweep(settings_.hmc.seed, index);
    heatbath_->overrelax(settings_.overrelax);
    history_.plaquette.push_back(heatbath_->plaquette());
  } else {
    const Trajectory trajectory =
        hmc_->update(index, settings_.warm_up && history_.warm_up_updates == index);
    history_.plaquette.push_back(trajectory.plaquette);
    history_.delta_h.push_back(trajectory.delta_h);
    history_.accepted.push_back(trajectory.accepted ? 1 : 0);
    history_.warm_up_updates += trajectory.warm_up ? 1 : 0;
  }
  if (settings_.theory.geometry.boundary == Boundary::periodic) {
    const std::complex<double> loop = field().polyakov();
    history_.polyakov_re.push_back(loop.real());
    history_.polyakov_im.push_back(loop.imag());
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

void Chain::keep_configuration() {
  const std::string path = kept_path(settings_, history_.size());
  if (const auto format = kept_format(settings_)) {
    Configuration links = field().links();
    links.labels[kSequenceLabel] = std::to_string(history_.size());
    links.labels[kSeedLabel] = std::to_string(settings_.hmc.seed);
    links.labels[kBetaLabel] = io::to_text(settings_.theory.beta);
    write_configuration(*context_, path, links, {*format});
    return;
  }
  io::RunFileWriter file(*context_, path, kApplication);
  write_state(file);
  file.commit();
}

reduce::Digest Chain::write_checkpoint(io::RunFileWriter& file) {
  reduce::Digest digest = write_state(file);
  for (const auto& [name, series] : kSeries) {
    if (series == &History::plaquette || !(history_.*series).empty()) {
      digest = digest + file.write(name, history_.*series);
    }
  }
  if (flow_) {
    flow_->write(file);
  }
  if (loops_) {
    loops_->write(file);
  }
  file.set("warm_up_updates", history_.warm_up_updates);
  if (!start_digest_.empty()) {
    file.set("start_digest", start_digest_);
  }
  file.set("digest", digest.hex());
  return digest;
}

reduce::Digest Chain::digest() const {
  reduce::Digest digest = field().links().digest(*context_);
  for (const auto& [name, series] : kSeries) {
    digest = digest + reduce::Digest::of(name, history_.*series);
  }
  return digest;
}

void Chain::summarise_measurements(RunResult& result) const {
  if (flow_) {
    result.flow = flow_->result(settings_.discard);
  }
  if (loops_) {
    result.loops = loops_->result(settings_.discard);
  }
}

GaugeField& Chain::field() const {
  return heatbath_ ? static_cast<GaugeField&>(*heatbath_) : *dynamics_;
}

void Chain::start_from_file() {
  Theory& theory = settings_.theory;
  const auto is_given = [&](const char* name) {
    return !settings_.checkpoints.unset.contains(name);
  };
  const LoadedFile file =
      read_configuration(*context_, settings_.start, settings_.split,
                         {is_given("group") ? std::optional(theory.group) : std::nullopt,
                          is_given("size") ? std::optional(theory.size) : std::nullopt});
  const Theory found = theory_of(file.configuration);
  theory.group = found.group;
  theory.size = found.size;
  theory.geometry = {is_given("size") ? theory.geometry.dimensions : found.geometry.dimensions,
                     is_given("boundary") ? theory.geometry.boundary : found.geometry.boundary};
  if (!same_lattice(theory, found)) {
    throw InputError(fmt::format("{}: holds {}, but the run asks for {}", settings_.start,
                                 describe_lattice(found), describe_lattice(theory)));
  }
  resolve(settings_, context_->ranks(), notify_);

  start_digest_ = file.configuration.digest(*context_).hex();
  if (const std::string beta = label_of(file, kBetaLabel);
      !is_given("beta") && !beta.empty() && beta != io::to_text(theory.beta)) {
    notify_(fmt::format("{} was made at beta {}, and without --beta this run has {}",
                        settings_.start, beta, theory.beta));
  }
  if (label_of(file, kSeedLabel) == std::to_string(settings_.hmc.seed)) {
    notify_(settings_.start +
            " came from a chain with this seed, whose random numbers would be used again; give "
            "another --seed");
  }
  std::ranges::for_each(file.notices, notify_);
  require_group_elements(*context_, file.configuration, settings_.start);
  create_updater();
  field().set_links(file.configuration, Unitarity::restored);
}

void Chain::create_updater() {
  if (settings_.update == Update::heatbath) {
    heatbath_ = Heatbath::create(*context_, settings_.theory, settings_.precision, settings_.split);
    return;
  }
  dynamics_ = Dynamics::create(*context_, settings_.theory, settings_.precision, settings_.split);
  hmc_ = std::make_unique<Hmc>(*dynamics_, settings_.theory, settings_.hmc);
}

/// What a checkpoint holds is carried on, even if no more of it is asked for.
void Chain::create_measurements(const io::RunFileReader* checkpoint) {
  const auto create = [&](auto& series, const std::string& name, std::uint64_t every, auto& own) {
    const bool is_stored = checkpoint != nullptr && checkpoint->has_array(name);
    if (is_stored) {
      io::require_same_physics(*checkpoint, parameters_of(own, name + '-'));
    } else if (every == 0) {
      return;
    }
    auto& made = series.emplace(*context_, settings_.theory, own, settings_.split, notify_);
    if (is_stored) {
      made.read(*checkpoint);
    }
    const std::uint64_t last = std::max(settings_.updates, history_.size());
    made.require_room(every > 0 ? last / every - history_.size() / every : 0);
  };
  create(flow_, kFlowRecords, settings_.flow_every, settings_.flow);
  create(loops_, kLoopRecords, settings_.loops_every, settings_.loops);
}

void Chain::read_history(const io::RunFileReader& file) {
  if (!file.has("warm_up_updates")) {
    throw InputError(file.path() + ": holds a kept configuration, not a run; use it with --start");
  }
  const std::uint64_t done = file.whole("updates_done");
  history_.warm_up_updates = file.whole("warm_up_updates");
  for (const auto& [name, series] : kSeries) {
    if (file.has_array(name)) {
      history_.*series = file.read(name);
    }
  }
  const std::uint64_t trajectories = settings_.update == Update::hmc ? done : 0;
  if (history_.size() != done || history_.delta_h.size() != trajectories ||
      history_.accepted.size() != trajectories || history_.polyakov_re.size() > done ||
      history_.polyakov_re.size() != history_.polyakov_im.size()) {
    throw DamagedFile(file.path() + ": damaged: a series has the wrong length");
  }
}

reduce::Digest Chain::write_state(io::RunFileWriter& file) {
  file.set(parameters_of(settings_));
  file.set("updates_done", history_.size());
  const Configuration links = field().links();
  return file.write("links", links.block(), links.links);
}

}  // namespace lockstep::gauge
