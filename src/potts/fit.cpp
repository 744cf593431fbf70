#include "lockstep/potts/fit.hpp"

#include <fmt/format.h>

#include "lockstep/error.hpp"
#include "potts/backends.hpp"
#include "potts/memory.hpp"

namespace lockstep::potts {
namespace {

constexpr const char* kApplication = "potts";

/// The operands' 24 bits leave the objective about this rough.
constexpr double kObjectiveNoise = 1e-7;

/// A block of which the root has all.
reduce::Block on_root(const comm::Communicator& ranks, const std::vector<std::uint64_t>& shape) {
  const std::vector<std::uint64_t> zeros(shape.size());
  return {shape, zeros, ranks.is_root() ? shape : zeros};
}

/// Of all that the objective sees of it.
std::string fingerprint(const Alignment& alignment) {
  return fmt::format("{} sequences of {} columns with {} states, and digest {}", alignment.depth(),
                     alignment.length(), state_count(alignment.alphabet), alignment.digest().hex());
}

void write_progress(io::RunFileWriter& file, const Alignment& alignment, const FitResult& result) {
  FitSettings settings = result.settings;
  file.set(parameters_of(settings));
  file.set("alignment", fingerprint(alignment));
  file.set("source", alignment.source);
  file.set("neff", result.neff);
  file.write("objective", result.objectives);
}

void write_results(const comm::Communicator& ranks, io::RunFileWriter& file,
                   const Alignment& alignment, const FitResult& result) {
  const std::uint64_t length = alignment.length();
  const reduce::Block line = on_root(ranks, {length});
  const reduce::Block square = on_root(ranks, {length, length});
  result.model.write(file);
  file.write("scores", square, std::span(result.scores.values).first(square.size()));
  file.write_integers("columns", line, std::span(alignment.columns).first(line.size()));
  file.write_integers("residues", line, std::span(alignment.residues).first(line.size()));
  file.set("focus", alignment.text(alignment.focus));
  file.set("digest", result.digest.hex());
}

/// A fit under way.
class Fitter {
 public:
  /// `checkpoint` is null for a fresh one.
  Fitter(const comm::Context& context, const Alignment& alignment, const FitSettings& settings,
         io::Notify notify, const io::RunFileReader* checkpoint)
      : context_(&context), alignment_(&alignment), notify_(std::move(notify)), result_{settings} {
    if (checkpoint != nullptr) {
      resume(*checkpoint);
    } else {
      start_afresh();
    }
  }

  FitResult run(io::LongRun& job) {
    const auto write_state = [&](io::RunFileWriter& file) {
      write_progress(file, *alignment_, result_);
      minimizer_->save(file);
    };
    std::vector<double>& objectives = result_.objectives;
    job.begin({.done = objectives.empty() ? 0 : objectives.size() - 1,
               .total = result_.settings.iterations,
               .write = write_state,
               .describe = [&] { return fmt::format("objective {:.9g}", objectives.back()); },
               .may_end_early = true});
    const auto follow = [&](const optimize::Status& status) {
      objectives.push_back(status.value);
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
    result_.scores = score(*context_, result_.model, result_.settings.scores);
    result_.digest = result_.model.digest(*context_) +
                     reduce::Digest::of("objective", result_.objectives) +
                     reduce::Digest::of("scores", result_.scores.values);
    result_.effort = job.finish([&](io::RunFileWriter& file) {
      write_state(file);
      write_results(context_->ranks(), file, *alignment_, result_);
    });
    return std::move(result_);
  }

 private:
  void start_afresh() {
    resolve();
    create();
    const std::string& path = result_.settings.start;
    if (path.empty()) {
      objective_->start(minimizer_->reset());
    } else {
      objective_->start(minimizer_->reset(),
                        read_raw(*context_, path, alignment_->alphabet, alignment_->length()));
    }
  }

  void resume(const io::RunFileReader& file) {
    FitSettings& settings = result_.settings;
    if (!file.has("minimizer/kind")) {
      throw InputError(file.path() + ": holds a model, and not a run that can go on");
    }
    const std::string stored = io::to_text(file.get("alignment"));
    if (const std::string given = fingerprint(*alignment_); stored != given) {
      throw InputError(fmt::format(
          "{}: cannot resume with a changed alignment: it had {}, from '{}', and now has {}",
          file.path(), stored, io::to_text(file.get("source")), given));
    }
    io::inherit(file, parameters_of(settings), settings.checkpoints.unset);
    resolve();
    io::require_same_physics(file, parameters_of(settings));
    result_.objectives = file.read("objective");
    if (result_.objectives.size() != file.whole("minimizer/iterations") + 1) {
      throw DamagedFile(file.path() + ": damaged: objective has the wrong length");
    }
    create();
    minimizer_->load(file);
    if (!settings.start.empty()) {
      notify_("the fit resumes, so the start file is not read");
    }
  }

  void resolve() {
    int& history = result_.settings.history;
    history = history > 0 ? history : usual_history(*alignment_);
  }

  void create() {
    const FitSettings& settings = result_.settings;
    require_fit_memory(*context_, *alignment_, settings, notify_);
    objective_ = Objective::create(*context_, *alignment_, settings.objective);
    result_.neff = objective_->neff();
    minimizer_ = std::make_unique<optimize::Minimizer<float>>(
        *context_, objective_->layout(),
        optimize::Settings{.method = settings.method,
                           .line_search = settings.line_search,
                           .history = settings.history,
                           .value_noise = kObjectiveNoise,
                           .gradient_tolerance = 0,
                           .window = settings.tolerance > 0 ? settings.window : 0,
                           .decrease_tolerance = settings.tolerance,
                           .iterations = settings.iterations});
  }

  const comm::Context* context_;
  const Alignment* alignment_;
  io::Notify notify_;
  FitResult result_;
  std::unique_ptr<Objective> objective_;
  std::unique_ptr<optimize::Minimizer<float>> minimizer_;
};

}  // namespace

FitResult fit(const comm::Context& context, const Alignment& alignment, const FitSettings& settings,
              const io::Observer& observer) {
  FitSettings checked = settings;
  io::validate(parameters_of(checked));
  require_valid(alignment);
  io::LongRun job(context, settings.checkpoints, {kApplication, "iterations"}, observer);
  std::unique_ptr<Fitter> fitter;
  job.open([&](const io::RunFileReader* file) {
    fitter = std::make_unique<Fitter>(context, alignment, settings, observer.notify, file);
  });
  return fitter->run(job);
}

void write_model(const comm::Context& context, const Alignment& alignment, const FitResult& result,
                 const std::string& path) {
  io::RunFileWriter file(context, path, kApplication);
  write_progress(file, alignment, result);
  write_results(context.ranks(), file, alignment, result);
  file.commit();
}

}  // namespace lockstep::potts
