#include "lockstep/gauge/ensemble.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gauge/file_list.hpp"
#include "gauge/flow_series.hpp"
#include "gauge/loop_series.hpp"
#include "gauge/run_files.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {
namespace {

io::Parameters measuring_parameters(EnsembleSettings& settings) {
  return io::joined(settings.flow ? parameters_of(*settings.flow) : io::Parameters(),
                    settings.loops ? parameters_of(*settings.loops) : io::Parameters());
}

/// The measurements of a list's files so far.
class Survey {
 public:
  Survey(const comm::Context& context, EnsembleSettings settings, FileList& files,
         const io::Observer& observer, const io::RunFileReader* checkpoint)
      : files_(&files), observer_(&observer), settings_(std::move(settings)) {
    if (checkpoint != nullptr) {
      files.read(*checkpoint);
      if (settings_.flow && !settings_.flow->until) {
        settings_.checkpoints.unset.insert("until");
      }
      io::resume_parameters(*checkpoint, measuring_parameters(settings_),
                            settings_.checkpoints.unset);
    }
    if (settings_.flow) {
      flow_.emplace(context, files.theory(), *settings_.flow, settings_.split, observer.notify);
    }
    if (settings_.loops) {
      loops_.emplace(context, files.theory(), *settings_.loops, settings_.split, observer.notify);
    }
    if (checkpoint != nullptr) {
      each_series([&](auto& series) { series.read(*checkpoint); });
    }
  }

  /// An `InputError` leaves the measurements as they were.
  void measure_next() {
    const Configuration& links = files_->load_next();
    each_series([&](auto& series) {
      series.require_room(files_->size() - files_->done());
      series.field().set_links(links, Unitarity::restored);
    });
    show(0);
    if (flow_ && settings_.flow) {
      flow_->measure(files_->done() + 1, [&](std::size_t points) { show(points); });
      settings_.flow->until = flow_->until();
    }
    if (loops_) {
      loops_->measure(files_->done() + 1);
    }
    files_->finish();
    if (!flow_) {
      show(0);
    }
  }

  void write(io::RunFileWriter& file) {
    file.set(measuring_parameters(settings_));
    file.set("lattice", describe_lattice(files_->theory()));
    files_->write(file);
    each_series([&](const auto& series) { series.write(file); });
  }

  [[nodiscard]] EnsembleResult result(const io::Effort& effort) const {
    return {files_->theory(), effort, files_->polyakov(),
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
    observer_->progress({files_->done() * each + points, files_->size() * each, "measurements"});
  }

  FileList* files_;
  const io::Observer* observer_;
  EnsembleSettings settings_;
  std::optional<FlowSeries> flow_;
  std::optional<LoopSeries> loops_;
};

}  // namespace

EnsembleResult measure_files(const comm::Context& context, const EnsembleSettings& settings,
                             const io::Observer& observer) {
  EnsembleSettings checked = settings;
  io::validate(measuring_parameters(checked));
  const io::RunKind kind{fmt::format("{}{}{}", kApplication, settings.flow ? " flow" : "",
                                     settings.loops ? " loops" : ""),
                         "files"};
  // The survey reports its own, finer progress.
  io::LongRun job(context, settings.checkpoints, kind, {.notify = observer.notify});
  FileList files(context, settings, observer.notify);
  std::unique_ptr<Survey> survey;
  job.open([&](const io::RunFileReader* file) {
    survey = std::make_unique<Survey>(context, settings, files, observer, file);
  });

  const std::uint64_t resumed_at = files.done();
  job.begin({resumed_at, files.size(), [&](io::RunFileWriter& file) { survey->write(file); }});
  while (files.done() < files.size()) {
    try {
      survey->measure_next();
    } catch (const InputError&) {
      if (files.done() > resumed_at) {
        job.save();  // A bad file reaches every rank, and costs none of the work before it.
      }
      throw;
    }
    job.reached(files.done());
  }
  return survey->result(job.finish());
}

}  // namespace lockstep::gauge
