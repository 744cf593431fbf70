/// Measures a list of stored configurations as a long run, with a checkpoint between files.
#include "lockstep/gauge/ensemble.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "gauge/ensemble/file_list.hpp"
#include "gauge/ensemble/flow_series.hpp"
#include "gauge/ensemble/loop_series.hpp"
#include "gauge/formats/run_files.hpp"
#include "lockstep/error.hpp"
#include "lockstep/io/start_or_resume.hpp"

namespace lockstep::gauge {
namespace {

/// While a run resumes, a `DamagedFile` means that the checkpoint is damaged and that the one
/// before it should be tried. A damaged configuration is therefore reported as a plain `InputError`
/// then.
FileList open_files(const comm::Context& context, const EnsembleSettings& settings,
                    const io::Log& log, bool is_resuming) {
  try {
    return {context, settings, log};
  } catch (const DamagedFile& error) {
    if (is_resuming) {
      throw InputError(error.what());
    }
    throw;
  }
}

/// The flows and loops of a list's files, as far as they are measured.
class EnsembleMeasurement {
 public:
  EnsembleMeasurement(const comm::Context& context, EnsembleSettings settings, io::LongRun& run,
                      const io::Observer& observer, const io::RunFileReader* checkpoint)
      : run_(&run),
        observer_(&observer),
        settings_(std::move(settings)),
        files_(open_files(context, settings_, run.log(), checkpoint != nullptr)) {
    const io::Parameters parameters = parameters_of(settings_);
    if (checkpoint != nullptr) {
      files_.read(*checkpoint);
      io::require_same_physics(*checkpoint, parameters);
    }
    if (const std::uint64_t discard = settings_.discard->value_or(0); discard > files_.size()) {
      throw InputError(
          fmt::format("discard is {}, more than the {} files", discard, files_.size()));
    }
    if (settings_.flow) {
      flow_.emplace(context, files_.theory(), *settings_.flow, settings_.split, run.log());
    }
    if (settings_.loops) {
      if (settings_.loops->stout_steps == 0) {
        io::refuse_unused(parameters, {"stout-rho", "stout-in-space"}, "without --stout-steps");
      }
      loops_.emplace(context, files_.theory(), *settings_.loops, settings_.split, run.log());
    }
    if (checkpoint != nullptr && files_.done() > 0) {
      each_series([&](auto& series) { series.read(*checkpoint); });
    }
  }

  /// Measures the files that are left, and averages over all.
  EnsembleResult finish() {
    const std::uint64_t resumed_at = files_.done();
    run_->begin({resumed_at, files_.size(), [&](io::RunFileWriter& file) { write(file); }});
    while (files_.done() < files_.size()) {
      try {
        measure_next();
      } catch (const InputError&) {
        if (files_.done() > resumed_at) {
          run_->save();  // Every rank learns of a bad file, so the work before it can be saved.
        }
        throw;
      }
      run_->reached(files_.done());
    }
    return result(run_->finish());
  }

 private:
  /// Measures one more file. An `InputError` leaves the measurements as they were.
  void measure_next() {
    const Configuration& links = files_.load_next();
    each_series([&](auto& series) {
      series.require_room(files_.size() - files_.done());
      series.field().set_links(links, Unitarity::restored);
    });
    report_progress(0);
    if (flow_) {
      flow_->measure(files_.done() + 1, [&](std::size_t points) { report_progress(points); });
    }
    if (loops_) {
      loops_->measure(files_.done() + 1);
    }
    files_.mark_done();
    if (!flow_) {
      report_progress(0);
    }
  }

  void write(io::RunFileWriter& file) {
    file.set(parameters_of(settings_));
    file.set("lattice", describe_lattice(files_.theory()));
    files_.write(file);
    const Selection selection = files_.selection(settings_.discard);
    each_series([&](const auto& series) { series.write(file, selection); });
  }

  [[nodiscard]] EnsembleResult result(const io::Effort& effort) const {
    const Selection selection = files_.selection(settings_.discard);
    const std::uint64_t discarded = files_.report_exclusions(selection);
    return {files_.theory(),
            effort,
            files_.polyakov(selection),
            flow_ ? std::optional(flow_->result(selection)) : std::nullopt,
            loops_ ? std::optional(loops_->result(selection)) : std::nullopt,
            discarded};
  }

  template <class Visit>
  void each_series(const Visit& visit) {
    if (flow_) {
      visit(*flow_);
    }
    if (loops_) {
      visit(*loops_);
    }
  }

  void report_progress(std::size_t points) const {
    const std::uint64_t each = flow_ ? flow_->points() : 1;
    observer_->progress({files_.done() * each + points, files_.size() * each, "measurements"});
  }

  io::LongRun* run_;
  const io::Observer* observer_;
  EnsembleSettings settings_;
  FileList files_;
  std::optional<FlowSeries> flow_;
  std::optional<LoopSeries> loops_;
};

}  // namespace

EnsembleResult measure_files(const comm::Context& context, const EnsembleSettings& settings,
                             const io::Observer& observer) {
  const io::RunKind kind{fmt::format("{}{}{}", kApplication, settings.flow ? " flow" : "",
                                     settings.loops ? " loops" : ""),
                         "files", "", settings.paths};
  // The measurement reports its own progress, which is finer than a count of files.
  const io::Observer without_progress{.notify = observer.notify, .warn = observer.warn};
  return io::start_or_resume(
      context, settings, settings.checkpoints, kind, without_progress,
      [&](EnsembleSettings completed, io::LongRun& run, const io::RunFileReader* checkpoint) {
        return std::make_unique<EnsembleMeasurement>(context, std::move(completed), run, observer,
                                                     checkpoint);
      });
}

}  // namespace lockstep::gauge
