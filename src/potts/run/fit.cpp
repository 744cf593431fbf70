/// Starts or resumes a fit, runs the minimiser, and scores the fitted model.
#include "lockstep/potts/fit.hpp"

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "lockstep/error.hpp"
#include "lockstep/io/start_or_resume.hpp"
#include "potts/alignment/validation.hpp"
#include "potts/formats/hdf5_files.hpp"
#include "potts/formats/model_files.hpp"
#include "potts/run/fitter.hpp"
#include "potts/run/memory.hpp"
#include "potts/run/stored_settings.hpp"

namespace lockstep::potts {
namespace {

/// The objective's relative rounding error, which comes from the 24-bit operands of the products.
constexpr double kObjectiveNoise = 1e-7;

/// The attribute that marks a run which began at CCMpred's start.
constexpr const char* kRepeatable = "repeatable";

}  // namespace

Fitter::Fitter(const comm::Context& context, const Alignment& alignment,
               const FitSettings& settings, io::LongRun& run, const io::RunFileReader* checkpoint)
    : context_(&context), alignment_(&alignment), run_(&run), result_{settings} {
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
    resolve_defaults();
    start_from_counts();
    return;
  }
  inherit_stored(stored_model_settings(*context_, path), model_parameters(result_.settings), path,
                 run_->log());
  resolve_defaults();
  allocate();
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
  resolve_defaults();
  io::require_same_physics(file, parameters);
  if (is_repeatable_) {
    io::refuse_unused(parameters, {"start"}, "on " + file.path() + ", which began without one");
  } else if (!settings.start.empty()) {
    run_->log().note("the fit resumes, so the start file is not read");
  }
  if (has_state) {
    result_.objectives = file.read("objective");
    allocate();
    minimizer_->load(file);
    const optimize::Status& status = minimizer_->status();
    if (result_.objectives.size() != status.iterations + (status.evaluations > 0 ? 1 : 0)) {
      throw DamagedFile(file.path() + ": damaged: objective has the wrong length");
    }
  } else if (has_status(file)) {
    resume_converged(file);
  } else {
    start_from_counts();
  }
}

/// Resumes from the file of a converged fit, which holds the model but not the minimiser's state.
void Fitter::resume_converged(const io::RunFileReader& file) {
  using enum optimize::Stop;
  std::vector<double> objectives = file.read("objective");
  optimize::Status status = read_status(file, objectives);
  const optimize::Settings criteria = minimizer_settings();
  if (status.stop == decrease || status.stop == iterations) {
    const std::uint64_t window = criteria.window;
    const bool has_levelled =
        window > 0 && status.iterations >= window &&
        criteria.has_levelled(objectives[status.iterations - window], status.value);
    status.stop = has_levelled ? decrease : iterations;
  }
  // Repeating the iterations is the only way to the bits of a fit that was never stopped.
  if (status.stop == iterations && status.iterations < criteria.iterations) {
    run_->log().note(fmt::format(
        "{} had converged, and so holds no minimiser's state; its {} iterations are taken again",
        file.path(), status.iterations));
    start_from_counts();
    return;
  }
  result_.neff = read_real(file, "neff");
  result_.objectives = std::move(objectives);
  result_.status = status;
  result_.model = read_model(*context_, file, alignment_->alphabet, alignment_->length());
  result_.model.ignores_gaps = result_.settings.objective.ignores_gaps;
}

void Fitter::resolve_defaults() {
  FitSettings& settings = result_.settings;
  const io::Parameters parameters = parameters_of(settings);
  if (settings.method != optimize::Method::lbfgs) {
    io::refuse_unused(parameters, {"history"}, "with conjugate gradients");
  }
  if (settings.tolerance == 0) {
    io::refuse_unused(parameters, {"window"}, "with a tolerance of 0");
  }
  if (settings.history == 0) {
    settings.history = io::Default(default_history(*alignment_));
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

void Fitter::allocate() {
  require_fit_memory(*context_, *alignment_, result_.settings, run_->log());
  objective_ = Objective::create(*context_, *alignment_, result_.settings.objective);
  result_.neff = objective_->neff();
  result_.weights = objective_->weights();
  minimizer_ = std::make_unique<optimize::Minimizer<float>>(*context_, objective_->layout(),
                                                            minimizer_settings());
}

void Fitter::start_from_counts() {
  allocate();
  objective_->start(minimizer_->reset());
}

/// The minimiser's state is up to 17 times the model's size. A repeatable fit therefore leaves it
/// out before the first evaluation, and after convergence.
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

void Fitter::minimize() {
  const auto on_iteration = [&](const optimize::Status& status) {
    result_.objectives.push_back(status.value);
    run_->reached(status.iterations);
    return true;
  };
  result_.status = minimizer_->run(
      {.evaluate = [&](auto x, auto gradient) { return objective_->evaluate(x, gradient); },
       .precondition = [&](auto vector) { objective_->precondition(vector); },
       .progress = on_iteration});
  if (result_.status.stop == optimize::Stop::not_finite) {
    throw InputError(result_.settings.start + ": the objective overflows at this start");
  }
  result_.model = objective_->model(minimizer_->x());
}

void Fitter::score_model() {
  FitSettings& settings = result_.settings;
  FitSettings defaults{.history = default_history(*alignment_)};
  ReadOptions reading = alignment_->reading;
  ReadOptions default_reading;
  result_.model.settings = non_default_settings(
      io::joined(model_parameters(settings), model_parameters(reading)),
      io::joined(model_parameters(defaults), model_parameters(default_reading)));
  if (alignment_->alphabet == Alphabet::dna) {
    result_.model.settings[kStatesKey] = letters(Alphabet::dna);
  }
  result_.scores = score(*context_, result_.model, settings.scores);
  result_.digest = result_.model.digest(*context_) +
                   reduce::Digest::of("objective", result_.objectives) +
                   reduce::Digest::of("scores", result_.scores.values);
  if (result_.status.stop == optimize::Stop::iterations && settings.tolerance > 0 &&
      settings.iterations > 0) {
    run_->log().warn(fmt::format("the fit has not converged to its tolerance in {} iterations",
                                 *settings.iterations));
  }
}

FitResult Fitter::finish(const FitHooks& hooks) {
  const auto write = [&](io::RunFileWriter& file) {
    write_state(file);
    if (result_.status.stop != optimize::Stop::none) {
      write_results(context_->ranks(), file, *alignment_, result_);
    }
    if (hooks.write_state) {
      hooks.write_state(file);
    }
  };
  if (!minimizer_) {
    score_model();
  }
  const std::vector<double>& objectives = result_.objectives;
  run_->begin({.done = objectives.empty() ? 0 : objectives.size() - 1,
               .total = result_.settings.iterations,
               .write = write,
               .describe = [&] { return fmt::format("objective {:.9g}", objectives.back()); },
               .may_end_early = true});
  if (minimizer_) {
    minimize();
    score_model();
  }
  if (hooks.write_outputs) {
    hooks.write_outputs(result_);
  }
  result_.effort = run_->finish(write);
  return std::move(result_);
}

io::RunKind fit_run_kind(std::vector<std::string> inputs) {
  return {.application = kPottsApplication, .unit = "iterations", .inputs = std::move(inputs)};
}

FitResult fit(const comm::Context& context, const Alignment& alignment, const FitSettings& settings,
              const io::Observer& observer) {
  require_valid(alignment);
  return io::start_or_resume(
      context, settings, settings.checkpoints, fit_run_kind({alignment.path, settings.start}),
      observer,
      [&](const FitSettings& completed, io::LongRun& run, const io::RunFileReader* checkpoint) {
        return std::make_unique<Fitter>(context, alignment, completed, run, checkpoint);
      });
}

}  // namespace lockstep::potts
