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

/// The measurements of a list's files so far.
class Survey {
 public:
  Survey(const comm::Context& context, EnsembleSettings settings, FileList& files,
         const io::Observer& observer, const io::Log& log, const io::RunFileReader* checkpoint)
      : files_(&files), observer_(&observer), settings_(std::move(settings)) {
    const io::Parameters parameters = parameters_of(settings_);
    if (checkpoint != nullptr) {
      files.read(*checkpoint);
      io::resume_parameters(*checkpoint, parameters);
    }
    if (const std::uint64_t discard = settings_.discard->value_or(0); discard > files.size()) {
      throw InputError(fmt::format("discard is {}, more than the {} files", discard, files.size()));
    }
    if (settings_.flow) {
      flow_.emplace(context, files.theory(), *settings_.flow, settings_.split, log);
    }
    if (settings_.loops) {
      if (settings_.loops->stout_steps == 0) {
        io::refuse_idle(parameters, {"stout-rho", "stout-in-space"}, "without --stout-steps");
      }
      loops_.emplace(context, files.theory(), *settings_.loops, settings_.split, log);
    }
    if (checkpoint != nullptr && files.done() > 0) {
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
    if (flow_) {
      flow_->measure(files_->done() + 1, [&](std::size_t points) { show(points); });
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
    file.set(parameters_of(settings_));
    file.set("lattice", describe_lattice(files_->theory()));
    files_->write(file);
    const Selection selection = files_->selection(settings_.discard);
    each_series([&](const auto& series) { series.write(file, selection); });
  }

  [[nodiscard]] EnsembleResult result(const io::Effort& effort) const {
    const Selection selection = files_->selection(settings_.discard);
    const std::uint64_t discarded = files_->explain(selection);
    return {files_->theory(),
            effort,
            files_->polyakov(selection),
            flow_ ? std::optional(flow_->result(selection)) : std::nullopt,
            loops_ ? std::optional(loops_->result(selection)) : std::nullopt,
            discarded};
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
  const io::Parameters parameters = parameters_of(checked);
  io::validate(parameters);
  const io::RunKind kind{fmt::format("{}{}{}", kApplication, settings.flow ? " flow" : "",
                                     settings.loops ? " loops" : ""),
                         "files", "", settings.paths};
  // The survey reports its own, finer progress.
  io::LongRun job(context, settings.checkpoints, kind,
                  {.notify = observer.notify, .warn = observer.warn});
  FileList files(context, settings, job.log());
  std::unique_ptr<Survey> survey;
  job.open(parameters, [&](const io::RunFileReader* file) {
    survey = std::make_unique<Survey>(context, settings, files, observer, job.log(), file);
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
  EnsembleResult result = survey->result(job.finish());
  result.warnings = job.log().warnings();
  return result;
}

}  // namespace lockstep::gauge
