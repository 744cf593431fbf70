#include "lockstep/potts/fit.hpp"

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "lockstep/error.hpp"
#include "potts/backends.hpp"
#include "potts/fitter.hpp"
#include "potts/memory.hpp"
#include "potts/run_files.hpp"
#include "potts/stated.hpp"

namespace lockstep::potts {
namespace {

/// The operands' 24 bits leave the objective about this rough.
constexpr double kObjectiveNoise = 1e-7;

/// The attribute that marks a run which began at CCMpred's start.
constexpr const char* kRepeatable = "repeatable";

}  // namespace

Fitter::Fitter(const comm::Context& context, const Alignment& alignment,
               const FitSettings& settings, io::Log log, const io::RunFileReader* checkpoint)
    : context_(&context), alignment_(&alignment), log_(std::move(log)), result_{settings} {
  if (checkpoint != nullptr) {
    resume(*checkpoint);
  } else {
    start_afresh();
  }
}

void Fitter::start_afresh() {
  const std::string& path = result_.settings.start;
  is_repeatable_ = path.empty();
  if (is_repeatable_) {
    resolve();
    start_from_counts();
    return;
  }
  take_stated(stated_by_start(*context_, path), model_parameters(result_.settings), path, log_);
  resolve();
  create();
  objective_->start(minimizer_->reset(),
                    read_model(*context_, path, alignment_->alphabet, alignment_->length()));
}

void Fitter::resume(const io::RunFileReader& file) {
  FitSettings& settings = result_.settings;
  const bool has_state = file.has("minimizer/kind");
  is_repeatable_ = file.has(kRepeatable);
  if (!has_state && !is_repeatable_) {
    throw InputError(file.path() +
                     ": holds a model, and not a run that can go on; start from it with -i");
  }
  require_same_alignment(file, *alignment_);
  const io::Parameters parameters = parameters_of(settings);
  io::inherit(file, parameters, io::left_out(parameters));
  resolve();
  io::require_same_physics(file, parameters);
  if (is_repeatable_) {
    io::refuse_idle(parameters, {"start"}, "on " + file.path() + ", which began without one");
  } else if (!settings.start.empty()) {
    log_.note("the fit resumes, so the start file is not read");
  }
  if (has_state) {
    result_.objectives = file.read("objective");
    create();
    minimizer_->load(file);
    const optimize::Status& status = minimizer_->status();
    if (result_.objectives.size() != status.iterations + (status.evaluations > 0 ? 1 : 0)) {
      throw DamagedFile(file.path() + ": damaged: objective has the wrong length");
    }
  } else if (has_status(file)) {
    resume_ended(file);
  } else {
    start_from_counts();
  }
}

void Fitter::resume_ended(const io::RunFileReader& file) {
  using enum optimize::Stop;
  std::vector<double> objectives = file.read("objective");
  optimize::Status status = read_status(file, objectives);
  const optimize::Settings rules = minimizer_settings();
  if (status.stop == decrease || status.stop == iterations) {
    const std::uint64_t window = rules.window;
    const bool has_levelled =
        window > 0 && status.iterations >= window &&
        rules.has_levelled(objectives[status.iterations - window], status.value);
    status.stop = has_levelled ? decrease : iterations;
  }
  // Only the same iterates give the bits of a fit that was never stopped.
  if (status.stop == iterations && status.iterations < rules.iterations) {
    log_.note(fmt::format(
        "{} had converged, and so holds no minimiser's state; its {} iterations are taken again",
        file.path(), status.iterations));
    start_from_counts();
    return;
  }
  result_.neff = read_real(file, "neff");
  result_.objectives = std::move(objectives);
  result_.status = status;
  result_.model = read_model(*context_, file, alignment_->alphabet, alignment_->length());
}

void Fitter::resolve() {
  FitSettings& settings = result_.settings;
  const io::Parameters parameters = parameters_of(settings);
  if (settings.method != optimize::Method::lbfgs) {
    io::refuse_idle(parameters, {"history"}, "with conjugate gradients");
  }
  if (settings.tolerance == 0) {
    io::refuse_idle(parameters, {"window"}, "with a tolerance of 0");
  }
  if (settings.history == 0) {
    settings.history = io::Default(usual_history(*alignment_));
  }
}

optimize::Settings Fitter::minimizer_settings() const {
  const FitSettings& settings = result_.settings;
  return {.method = settings.method,
          .line_search = settings.line_search,
          .history = settings.history,
          .value_noise = kObjectiveNoise,
          .gradient_tolerance = 0,
          .window = settings.tolerance > 0 ? *settings.window : 0,
          .decrease_tolerance = settings.tolerance,
          .iterations = settings.iterations};
}

void Fitter::create() {
  require_fit_memory(*context_, *alignment_, result_.settings, log_);
  objective_ = Objective::create(*context_, *alignment_, result_.settings.objective);
  result_.neff = objective_->neff();
  minimizer_ = std::make_unique<optimize::Minimizer<float>>(*context_, objective_->layout(),
                                                            minimizer_settings());
}

void Fitter::start_from_counts() {
  create();
  objective_->start(minimizer_->reset());
}

/// The minimiser's state is up to 17 times the model. A repeatable fit does without it before its
/// first evaluation, and once it has converged.
void Fitter::write_state(io::RunFileWriter& file) const {
  write_progress(file, *alignment_, result_);
  if (is_repeatable_) {
    file.set(kRepeatable, std::uint64_t{1});
  }
  const optimize::Stop stop = result_.status.stop;
  const bool has_converged = stop != optimize::Stop::none && stop != optimize::Stop::iterations;
  if (!minimizer_ || (is_repeatable_ && has_converged)) {
    write_status(file, result_.status);
  } else if (!is_repeatable_ || !result_.objectives.empty()) {
    minimizer_->save(file);
  }
}

void Fitter::minimize(io::LongRun& job) {
  const auto follow = [&](const optimize::Status& status) {
    result_.objectives.push_back(status.value);
    job.reached(status.iterations);
    return true;
  };
  result_.status = minimizer_->run(
      {.evaluate = [&](auto x, auto gradient) { return objective_->evaluate(x, gradient); },
       .precondition = [&](auto vector) { objective_->precondition(vector); },
       .progress = follow});
  if (result_.status.stop == optimize::Stop::not_finite) {
    throw InputError(result_.settings.start + ": the objective overflows at this start");
  }
  result_.model = objective_->model(minimizer_->x());
}

void Fitter::conclude() {
  FitSettings& settings = result_.settings;
  FitSettings usual{.history = usual_history(*alignment_)};
  ReadOptions reading = alignment_->reading;
  ReadOptions usual_reading;
  result_.model.settings =
      differences(io::joined(model_parameters(settings), model_parameters(reading)),
                  io::joined(model_parameters(usual), model_parameters(usual_reading)));
  result_.scores = score(*context_, result_.model, settings.scores);
  result_.digest = result_.model.digest(*context_) +
                   reduce::Digest::of("objective", result_.objectives) +
                   reduce::Digest::of("scores", result_.scores.values);
  if (result_.status.stop == optimize::Stop::iterations && settings.tolerance > 0 &&
      settings.iterations > 0) {
    log_.warn(fmt::format("the fit has not converged to its tolerance in {} iterations",
                          *settings.iterations));
  }
}

FitResult Fitter::run(io::LongRun& job, const io::WriteState& write_more,
                      const std::function<void(const FitResult&)>& deliver) {
  const auto write = [&](io::RunFileWriter& file) {
    write_state(file);
    if (result_.status.stop != optimize::Stop::none) {
      write_results(context_->ranks(), file, *alignment_, result_);
    }
    if (write_more) {
      write_more(file);
    }
  };
  if (!minimizer_) {
    conclude();
  }
  const std::vector<double>& objectives = result_.objectives;
  job.begin({.done = objectives.empty() ? 0 : objectives.size() - 1,
             .total = result_.settings.iterations,
             .write = write,
             .describe = [&] { return fmt::format("objective {:.9g}", objectives.back()); },
             .may_end_early = true});
  if (minimizer_) {
    minimize(job);
    conclude();
  }
  if (deliver) {
    deliver(result_);
  }
  result_.effort = job.finish(write);
  result_.warnings = log_.warnings();
  return std::move(result_);
}

FitResult fit(const comm::Context& context, const Alignment& alignment, const FitSettings& settings,
              const io::Observer& observer) {
  FitSettings checked = settings;
  const io::Parameters parameters = parameters_of(checked);
  io::validate(parameters);
  require_valid(alignment);
  io::LongRun job(context, settings.checkpoints,
                  {.application = kPottsApplication,
                   .unit = "iterations",
                   .inputs = {alignment.path, settings.start}},
                  observer);
  std::unique_ptr<Fitter> fitter;
  job.open(parameters, [&](const io::RunFileReader* file) {
    fitter = std::make_unique<Fitter>(context, alignment, settings, job.log(), file);
  });
  return fitter->run(job);
}

}  // namespace lockstep::potts
