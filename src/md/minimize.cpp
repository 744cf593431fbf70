#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <memory>
#include <optional>
#include <utility>

#include "lockstep/optimize/minimizer.hpp"
#include "md/checks.hpp"
#include "md/job.hpp"
#include "md/landscape.hpp"
#include "md/provenance.hpp"

namespace lockstep::md {
namespace {

/// How rough rounding leaves the energy, as a share of it.
constexpr double kMixedNoise = 1e-6;
constexpr double kDoubleNoise = 1e-11;
/// The root mean square force, in kJ/mol/nm, under which mixed precision's rounding is in the way.
constexpr double kMinMixedForce = 0.01;

/// The iterations in one precision.
struct Stage {
  Stage(const comm::Context& context, const System& system, Precision stage_precision,
        double tolerance, std::uint64_t iterations)
      : precision(stage_precision),
        landscape(context, system, precision),
        norm_per_force(kMinimizerUnit * std::sqrt(static_cast<double>(landscape.layout().length))),
        minimizer(context, landscape.layout(),
                  {.value_noise = precision == Precision::mixed ? kMixedNoise : kDoubleNoise,
                   .gradient_tolerance = tolerance * norm_per_force,
                   .iterations = iterations}) {}

  Precision precision;
  Landscape landscape;
  double norm_per_force;  ///< The gradient's norm over the root mean square force.
  optimize::Minimizer<double> minimizer;
};

/// NAME.minimized.xml for the coordinates NAME.pdb, or with a number if a file or another job has
/// that name.
std::string free_state_name(const comm::Communicator& ranks, const Job& job) {
  return ranks.ask_root([&] {
    std::filesystem::path name = std::filesystem::path(job.inputs.coordinates).filename();
    name = name.extension() == ".gz" ? name.stem() : name;
    const std::string stem = name.empty() ? "state" : name.stem().string();
    const auto is_taken = [](const std::string& path) {
      std::error_code unreadable;
      return std::filesystem::exists(std::filesystem::symlink_status(path, unreadable));
    };
    std::string path = stem + ".minimized.xml";
    for (int number = 2; is_taken(path) || is_taken(path + ".lock"); ++number) {
      path = fmt::format("{}.minimized.{}.xml", stem, number);
    }
    return path;
  });
}

/// A minimisation from its start or from its checkpoint to its end.
class Descent {
 public:
  static constexpr const char* kCommand = "minimize";
  static constexpr const char* kUnit = "iterations";

  /// `file` is null for a fresh one.
  Descent(const comm::Context& context, MinimizeSettings settings, io::LongRun& long_run,
          const io::RunFileReader* file)
      : context_(&context),
        long_run_(&long_run),
        settings_(std::move(settings)),
        molecule_(molecule_of(context, settings_.job, file, long_run.log())),
        origin_(molecule_, file) {
    if (file != nullptr) {
      io::require_same_physics(*file, parameters_of(settings_));
      origin_.require_same(*file);
    } else {
      inherit_precision();
    }
    hand_on_physics();
    claim_result(file);
    const bool may_switch = !settings_.precision->has_value();
    stage_ = std::make_unique<Stage>(
        context, molecule_.system, settings_.precision->value_or(Precision::mixed),
        std::max(*settings_.tolerance, may_switch ? kMinMixedForce : 0), settings_.steps);
    stage_->minimizer.reset(stage_->landscape.start_at(molecule_.state.positions));
    start_ = stage_->landscape.energy_at(stage_->minimizer.x());
    if (file != nullptr) {
      resume(*file);
    }
  }

  MinimizeResult finish() {
    io::LongRun& long_run = *long_run_;
    const auto store = [&](io::RunFileWriter& file) { write(file); };
    const auto describe = [&] {
      const optimize::Status& latest = stage_->minimizer.status();
      return fmt::format("energy {:.8g}, rms force {:.3g}", latest.value, rms_force());
    };
    long_run.begin({.done = status().iterations,
                    .total = settings_.steps,
                    .write = store,
                    .describe = describe,
                    .may_end_early = true});
    descend();
    if (needs_double()) {
      long_run.log().note(fmt::format(
          "going on in double precision, from forces of {:.3g} kJ/mol/nm", rms_force()));
      const std::vector<double> x = exec::download(context_->device(), stage_->minimizer.x());
      switch_to_double(status());
      stage_->minimizer.reset(x);
      descend();
    }
    MinimizeResult result{.settings = settings_,
                          .end = {molecule_.system, state()},
                          .start = start_,
                          .energy = stage_->landscape.energy_at(stage_->minimizer.x()),
                          .rms_force = rms_force(),
                          .precision = stage_->precision,
                          .status = status()};
    result.digest = digest_of(result.end.state);
    long_run.write_output("state", [&](const std::string& path) {
      write_state(context_->ranks(), path, result.end.state);
    });
    result.effort = long_run.finish(store);
    if (result.status.stop != optimize::Stop::gradient) {
      long_run.log().warn(fmt::format(
          "the forces are still {:.3g} kJ/mol/nm, above the tolerance: {}", result.rms_force,
          result.status.stop == optimize::Stop::iterations
              ? "the iterations of --steps are used up"
              : "rounding or a cut-off's steps hide any further decrease"));
    }
    return result;
  }

 private:
  /// Mixed precision is where `auto` starts anyway.
  void inherit_precision() {
    const Provenance& start = molecule_.state.provenance;
    if (const auto stated = start.settings.find("precision");
        stated != start.settings.end() && stated->second != "mixed") {
      Inheritance inheritance(start, parameters_of(settings_), start_name(settings_.job));
      inheritance.take({"precision"});
      inheritance.tell(long_run_->log());
    }
  }

  /// A switch to double isn't handed on, since it would only slow the next run. Nor is a step that
  /// was chosen for other constraints.
  void hand_on_physics() {
    Provenance& provenance = molecule_.state.provenance;
    forget_settings(provenance, {"precision"});
    if (provenance.system["constraints"] != fingerprints_of(molecule_.system).at("constraints")) {
      forget_settings(provenance, {"dt"});
    }
    if (settings_.precision->has_value()) {
      record_settings(provenance, parameters_of(settings_), {"precision"});
    }
    provenance.system = fingerprints_of(molecule_.system);
    provenance.key.reset();
  }

  void claim_result(const io::RunFileReader* file) {
    Job& job = settings_.job;
    if (settings_.needs_a_file && job.state.empty() && job.checkpoints.output.empty()) {
      job.state = free_state_name(context_->ranks(), job);
      long_run_->log().note("without --state or --output, the result goes to " + job.state);
    }
    claim_state(context_->ranks(), *long_run_, job, file);
  }

  void resume(const io::RunFileReader& file) {
    if (file.has("mixed/iterations")) {
      switch_to_double({.iterations = file.whole("mixed/iterations"),
                        .evaluations = file.whole("mixed/evaluations"),
                        .restarts = file.whole("mixed/restarts")});
    }
    stage_->minimizer.load(file);
  }

  void descend() {
    const auto follow = [&](const optimize::Status& /*latest*/) {
      long_run_->reached(status().iterations);
      return true;
    };
    stage_->minimizer.run({.evaluate =
                               [&](std::span<const double> x, std::span<double> gradient) {
                                 return stage_->landscape.evaluate(x, gradient);
                               },
                           .progress = follow});
  }

  /// Where it switches doesn't depend on the tolerance, which a resumed job may change.
  [[nodiscard]] bool needs_double() const {
    return !settings_.precision->has_value() && !mixed_ &&
           status().stop != optimize::Stop::iterations &&
           status().gradient_norm > settings_.tolerance * stage_->norm_per_force;
  }

  void switch_to_double(const optimize::Status& mixed) {
    mixed_ = mixed;
    stage_.reset();
    stage_ =
        std::make_unique<Stage>(*context_, molecule_.system, Precision::fp64, settings_.tolerance,
                                settings_.steps - std::min(*settings_.steps, mixed.iterations));
  }

  /// With the counts of both stages.
  [[nodiscard]] optimize::Status status() const {
    optimize::Status both = stage_->minimizer.status();
    if (mixed_) {
      both.iterations += mixed_->iterations;
      both.evaluations += mixed_->evaluations;
      both.restarts += mixed_->restarts;
    }
    return both;
  }

  [[nodiscard]] double rms_force() const { return status().gradient_norm / stage_->norm_per_force; }

  State state() {
    State state = molecule_.state;
    state.positions = stage_->landscape.positions_at(stage_->minimizer.x());
    state.velocities.clear();
    return state;
  }

  void write(io::RunFileWriter& file) {
    file.set(parameters_of(settings_));
    origin_.write(file);
    store_state(context_->ranks(), file, state());
    stage_->minimizer.save(file);
    if (mixed_) {
      file.set("mixed/iterations", mixed_->iterations);
      file.set("mixed/evaluations", mixed_->evaluations);
      file.set("mixed/restarts", mixed_->restarts);
    }
  }

  const comm::Context* context_;
  io::LongRun* long_run_;
  MinimizeSettings settings_;
  Molecule molecule_;
  Origin origin_;
  std::unique_ptr<Stage> stage_;
  std::optional<optimize::Status> mixed_;  ///< The first stage's, once there is a second.
  Energy start_;
};

}  // namespace

MinimizeResult minimize(const comm::Context& context, const MinimizeSettings& settings,
                        const io::Observer& observer) {
  return carry_out<Descent>(context, settings, observer);
}

}  // namespace lockstep::md
