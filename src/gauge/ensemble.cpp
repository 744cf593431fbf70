#include "lockstep/gauge/ensemble.hpp"

#include <fmt/format.h>

#include <map>

#include "gauge/counts.hpp"
#include "gauge/flow_series.hpp"
#include "gauge/loop_series.hpp"
#include "gauge/run_files.hpp"
#include "io/text.hpp"
#include "lockstep/error.hpp"
#include "lockstep/random/stream.hpp"

namespace lockstep::gauge {
namespace {

io::Parameters measuring_parameters(EnsembleSettings& settings) {
  io::Parameters all = settings.flow ? parameters_of(*settings.flow) : io::Parameters();
  if (settings.loops) {
    std::ranges::move(parameters_of(*settings.loops), std::back_inserter(all));
  }
  return all;
}

/// So that a bad name or header ends the job before any work.
void check_headers(const comm::Context& context, const EnsembleSettings& settings) {
  if (settings.paths.empty()) {
    throw InputError("there is no file to measure");
  }
  std::optional<FileSummary> first;
  for (const std::string& path : settings.paths) {
    const FileSummary file = inspect(context, path, settings.hints);
    first = first.value_or(file);
    if (file.group != first->group || file.size != first->size) {
      throw InputError(fmt::format("{}: has group {} and size {}, but {} has {} and {}", path,
                                   to_string(file.group), comm::to_string(file.size),
                                   settings.paths.front(), to_string(first->group),
                                   comm::to_string(first->size)));
    }
  }
}

/// Warns of a list whose errors would mislead.
class ListWatch {
 public:
  void see(const std::string& path, const LoadedFile& file, const io::Notify& notify) {
    const Observables& found = file.observables;
    const auto [earlier, is_new] = paths_.try_emplace({found.plaquette, found.link_trace}, path);
    const auto& labels = file.configuration.labels;
    const std::uint64_t number = labels.contains(kSequenceLabel)
                                     ? io::parse_whole(labels.at(kSequenceLabel)).value_or(0)
                                     : 0;
    if (!is_new) {
      notify(fmt::format("{} repeats the configuration in {}, which so counts twice", path,
                         earlier->second));
    } else if (number > 0 && number < latest_) {
      notify(fmt::format(
          "{} is number {} of its chain, and follows number {}; errors need the chain's order",
          path, number, latest_));
    }
    latest_ = number;
  }

 private:
  std::map<std::pair<double, double>, std::string> paths_;
  std::uint64_t latest_ = 0;
};

/// The measurements of the files so far.
class Survey {
 public:
  /// The first file sets the theory.
  Survey(const comm::Context& context, const EnsembleSettings& settings, const Theory& theory,
         const EnsembleObserver& observer, const io::RunFileReader* checkpoint)
      : context_(&context), observer_(&observer), settings_(settings), theory_(theory) {
    if (checkpoint != nullptr) {
      io::inherit(*checkpoint, measuring_parameters(settings_), settings_.unset);
      io::require_same_physics(*checkpoint, measuring_parameters(settings_));
    }
    if (settings_.flow) {
      flow_.emplace(context, theory, *settings_.flow, settings.split, observer.notify);
    }
    if (settings_.loops) {
      loops_.emplace(context, theory, *settings_.loops, settings.split);
    }
    if (checkpoint != nullptr) {
      read(*checkpoint);
    }
  }

  [[nodiscard]] std::uint64_t done() const { return moduli_.size(); }

  void measure(const LoadedFile& file) {
    const std::string& path = settings_.paths[done()];
    if (const Theory found = theory_of(file.configuration); !same_lattice(found, theory_)) {
      throw InputError(fmt::format("{}: holds {}, but {} holds {}", path, describe_lattice(found),
                                   settings_.paths.front(), describe_lattice(theory_)));
    }
    std::ranges::for_each(file.notices, observer_->notify);
    watch_.see(path, file, observer_->notify);
    require_group_elements(*context_, file.configuration, path);
    each_series([&](auto& series) {
      series.require_room(settings_.paths.size() - done());
      series.field().set_links(file.configuration, true);
    });
    show(0);
    if (flow_) {
      flow_->measure(done() + 1, [&](std::size_t points) { show(points); });
    }
    if (loops_) {
      loops_->measure(done() + 1);
    }
    moduli_.push_back(std::abs(file.observables.polyakov));
    if (!flow_) {
      show(0);
    }
  }

  void write(io::RunFileWriter& file) {
    file.set(measuring_parameters(settings_));
    file.set("lattice", describe_lattice(theory_));
    file.set("names_key", names_key());
    file.write("polyakov_modulus", moduli_);
    each_series([&](const auto& series) { series.write(file); });
  }

  [[nodiscard]] EnsembleResult result(std::uint64_t resumed_at) const {
    return {theory_, resumed_at, summarise_polyakov(theory_, moduli_),
            flow_ ? std::optional(flow_->result(0)) : std::nullopt,
            loops_ ? std::optional(loops_->result(0)) : std::nullopt};
  }

 private:
  template <class Visit>
  void each_series(const Visit& visit) {
    if (flow_) {
      visit(*flow_);
    }
    if (loops_) {
      visit(*loops_);
    }
  }

  void show(std::size_t points) const {
    const std::uint64_t each = flow_ ? flow_->points() : 1;
    observer_->progress(done() * each + points, settings_.paths.size() * each);
  }

  /// A hash of the names of the files that are done.
  [[nodiscard]] std::uint64_t names_key() const {
    std::uint64_t key = 0;
    for (const std::string& path : std::span(settings_.paths).first(done())) {
      key = random::make_key(key, path);
    }
    return key;
  }

  void read(const io::RunFileReader& file) {
    moduli_ = file.read("polyakov_modulus");
    if (done() > settings_.paths.size() || file.whole("names_key") != names_key() ||
        io::to_text(file.get("lattice")) != describe_lattice(theory_)) {
      throw InputError(fmt::format(
          "{}: holds the measurements of {} files, and this list doesn't start with them",
          file.path(), done()));
    }
    each_series([&](auto& series) { series.read(file); });
  }

  const comm::Context* context_;
  const EnsembleObserver* observer_;
  EnsembleSettings settings_;
  Theory theory_;
  std::optional<FlowSeries> flow_;
  std::optional<LoopSeries> loops_;
  std::vector<double> moduli_;  ///< Of each file's Polyakov loop.
  ListWatch watch_;
};

}  // namespace

EnsembleResult measure_files(const comm::Context& context, const EnsembleSettings& settings,
                             const EnsembleObserver& observer) {
  EnsembleSettings checked = settings;
  io::validate(measuring_parameters(checked));
  io::Checkpoints checkpoints(context, settings.checkpoints,
                              fmt::format("{}{}{}", kApplication, settings.flow ? " flow" : "",
                                          settings.loops ? " loops" : ""));
  check_headers(context, settings);

  const auto read = [&](std::uint64_t number) {
    return read_configuration(context, settings.paths[number], settings.split, settings.hints);
  };
  LoadedFile loaded = read(0);
  const Theory theory = theory_of(loaded.configuration);
  std::unique_ptr<Survey> survey;
  const auto start = [&](const io::RunFileReader* file) {
    survey = std::make_unique<Survey>(context, settings, theory, observer, file);
  };
  if (!checkpoints.restore([&](const io::RunFileReader& file) { start(&file); }, observer.notify)) {
    start(nullptr);
  }

  const std::uint64_t resumed_at = survey->done();
  const auto save = [&](io::RunFileWriter& file) { survey->write(file); };
  for (std::uint64_t done = resumed_at + 1; done <= settings.paths.size(); ++done) {
    if (done > 1) {
      loaded.configuration.links = std::vector<double>();  // Before the next take as much.
      loaded = read(done - 1);
    }
    survey->measure(loaded);
    if (done == settings.paths.size() || checkpoints.due(done)) {
      checkpoints.save(save);
    }
  }
  return survey->result(resumed_at);
}

}  // namespace lockstep::gauge
