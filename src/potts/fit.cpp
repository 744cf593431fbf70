#include "lockstep/potts/fit.hpp"

#include <fmt/format.h>

#include "lockstep/error.hpp"
#include "lockstep/io/long_run.hpp"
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
  Fitter(const comm::Context& context, const Alignment& alignment, const FitSettings& settings,
         const FitObserver& observer)
      : context_(&context), alignment_(&alignment), observer_(&observer), result_{settings} {}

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
    io::inherit(file, parameters_of(settings), settings.unset);
    resolve();
    io::require_same_physics(file, parameters_of(settings));
    result_.objectives = file.read("objective");
    result_.resumed_at = file.whole("minimizer/iterations");
    if (result_.objectives.size() != result_.resumed_at + 1) {
      throw DamagedFile(file.path() + ": damaged: objective has the wrong length");
    }
    if (result_.resumed_at > settings.iterations) {
      throw InputError(fmt::format("{}: already holds {} iterations, more than the {} asked for",
                                   file.path(), result_.resumed_at, settings.iterations));
    }
    create();
    minimizer_->load(file);
    observer_->notify(fmt::format("going on from iteration {}{}", result_.resumed_at,
                                  settings.start.empty() ? "" : ", so the start file is not read"));
  }

  FitResult run(io::LongRun& job) {
    const auto write_state = [&](io::RunFileWriter& file) {
      write_progress(file, *alignment_, result_);
      minimizer_->save(file);
    };
    const std::uint64_t limit = result_.settings.iterations;
    result_.status = minimizer_->run(
        {.evaluate = [&](auto x, auto gradient) { return objective_->evaluate(x, gradient); },
         .precondition = [&](auto vector) { objective_->precondition(vector); },
         .progress =
             [&](const optimize::Status& status) {
               result_.objectives.push_back(status.value);
               const std::uint64_t done = status.iterations;
               if (done > 0 && done < limit) {
                 job.safe_point(done, "iterations", write_state);
               }
               return observer_->progress(status, limit);
             }});
    if (result_.status.stop == optimize::Stop::not_finite) {
      throw InputError(result_.settings.start + ": the objective overflows at this start");
    }
    result_.model = objective_->model(minimizer_->x());
    result_.scores = score(*context_, result_.model, result_.settings.scores);
    result_.digest = result_.model.digest(*context_) +
                     reduce::Digest::of("objective", result_.objectives) +
                     reduce::Digest::of("scores", result_.scores.values);
    job.save([&](io::RunFileWriter& file) {
      write_state(file);
      write_results(context_->ranks(), file, *alignment_, result_);
    });
    return std::move(result_);
  }

 private:
  void resolve() {
    int& history = result_.settings.history;
    history = history > 0 ? history : usual_history(*alignment_);
  }

  void create() {
    const FitSettings& settings = result_.settings;
    require_fit_memory(*context_, *alignment_, settings, observer_->notify);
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
  const FitObserver* observer_;
  FitResult result_;
  std::unique_ptr<Objective> objective_;
  std::unique_ptr<optimize::Minimizer<float>> minimizer_;
};

}  // namespace

io::Parameters parameters_of(FitSettings& settings) {
  using enum io::Role;
  using optimize::Settings;
  constexpr std::uint64_t kMostIterations = 100'000'000;
  io::Parameters parameters{
      {"iterations", "The most to take", io::whole(settings.iterations, {0, kMostIterations}),
       control, 'n'},
      {"tolerance", "Stop once a window of iterations gains under this part of the objective",
       io::real(settings.tolerance, {0, 1e9}), control, 'e'},
      {"window", "That window, in iterations",
       io::whole(settings.window, {1, Settings::kLongestWindow}), control, 'k'},
      {"method", "L-BFGS, or a kind of conjugate gradients, which need less memory",
       bind(settings.method), physics},
      {"line-search", "How each step's length is found", bind(settings.line_search), physics},
      {"history", "Pairs of vectors that L-BFGS keeps; 0 is 8, or down to 3 for long alignments",
       io::whole(settings.history, {0, Settings::kMostHistory}), physics},
      {"start", "Start from this model", io::text(settings.start, "a .raw file"), local, 'i'},
      {"no-apc", "Leave out the scores' average-product correction",
       io::on_off(settings.scores.uncorrected), control, 'A'},
      {"rescale", "Map the scores onto [0, 1]", io::on_off(settings.scores.rescaled), control,
       'R'}};
  std::ranges::move(parameters_of(settings.objective), std::back_inserter(parameters));
  std::ranges::move(io::parameters_of(settings.checkpoints), std::back_inserter(parameters));
  return parameters;
}

FitResult fit(const comm::Context& context, const Alignment& alignment, const FitSettings& settings,
              const FitObserver& observer) {
  FitSettings checked = settings;
  io::validate(parameters_of(checked));
  require_valid(alignment);
  io::LongRun job(context, settings.checkpoints, kApplication, observer.notify);
  std::unique_ptr<Fitter> fitter;
  const auto new_fitter = [&]() -> Fitter& {
    fitter = std::make_unique<Fitter>(context, alignment, settings, observer);
    return *fitter;
  };
  if (!job.restore([&](const io::RunFileReader& file) { new_fitter().resume(file); })) {
    new_fitter().start_afresh();
  }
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
