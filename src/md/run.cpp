#include "lockstep/md/run.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "lockstep/error.hpp"
#include "md/checks.hpp"
#include "md/job.hpp"
#include "md/recorder.hpp"

namespace lockstep::md {
namespace {

/// The history is held whole on every rank, at 40 bytes a report.
constexpr std::uint64_t kMostReports = 10'000'000;

constexpr double kUnconstrainedDt = 0.001;
constexpr double kPsInNs = 1000;
constexpr double kSecondsInDay = 86400;

/// Fills in the defaults that depend on the system or on the run's length.
void choose_defaults(RunSettings& settings, const System& system) {
  const io::Names& unset = settings.job.checkpoints.unset;
  if (unset.contains("dt") && system.constraints.empty()) {
    settings.integration.dt = kUnconstrainedDt;
  }
  for (const auto& [name, every] : {std::pair{"report-every", &settings.report_every},
                                    {"trajectory-every", &settings.trajectory_every}}) {
    while (unset.contains(name) && *every > settings.steps && *every >= 10 && settings.steps > 0) {
      *every /= 10;
    }
  }
}

void check_lengths(const RunSettings& settings, std::uint64_t first_step) {
  if (settings.discard > settings.steps) {
    throw InputError(fmt::format("discard is {}, more than the {} steps that include it",
                                 settings.discard, settings.steps));
  }
  if (settings.steps > kMostSteps - first_step) {
    throw InputError(fmt::format("{} steps after the state's {} would pass the limit of {}",
                                 settings.steps, first_step, kMostSteps));
  }
  if (settings.steps / settings.report_every > kMostReports) {
    throw InputError(
        fmt::format("the run would make {} reports, past the limit of {}; raise --report-every",
                    settings.steps / settings.report_every, kMostReports));
  }
}

/// A run from its start or from its checkpoint to its end.
class Runner {
 public:
  static constexpr const char* kCommand = "run";
  static constexpr const char* kUnit = "steps";

  /// `file` is null for a fresh run.
  Runner(const comm::Context& context, const RunSettings& settings, io::Notify notify,
         const io::RunFileReader* file)
      : context_(&context),
        notify_(std::move(notify)),
        settings_(resolved(settings, file)),
        molecule_(starting_molecule()),
        origin_(molecule_),
        recorder_(context.ranks(), settings_, molecule_.state) {
    if (file == nullptr) {
      choose_defaults(settings_, molecule_.system);
    }
    first_step_ = molecule_.state.step;
    check_lengths(settings_, first_step_);
    if (file != nullptr) {
      resume(*file);
    }
  }

  RunResult finish(io::LongRun& long_run) {
    Dynamics dynamics(*context_, molecule_.system, settings_.integration, molecule_.state);
    const History& history = recorder_.history();
    long_run.begin({.done = done_,
                    .total = settings_.steps,
                    .write = [&](io::RunFileWriter& file) { write(file, dynamics); },
                    .describe =
                        [&] {
                          return fmt::format("{:.1f} K, potential {:.1f}",
                                             history.temperature.back(), history.potential.back());
                        },
                    .first_stride = 5});
    long_run.lock(settings_.trajectory);
    long_run.lock(settings_.log);
    recorder_.claim_files(done_, notify_);
    if (history.step.empty()) {
      recorder_.record(0, dynamics);
    }
    if (recorder_.has_new_files()) {
      long_run.save();
    }
    recorder_.begin_files();

    while (done_ < settings_.steps) {
      const std::uint64_t stop = std::min(long_run.next_stop(done_), recorder_.next_after(done_));
      dynamics.advance(stop - done_);
      done_ = stop;
      recorder_.record(done_, dynamics);
      long_run.reached(done_);
    }
    // Sampling comes first: a state whose forces aren't finite must not displace a checkpoint.
    RunResult result{.settings = settings_,
                     .last = dynamics.sample(),
                     .history = history,
                     .effort = long_run.finish(),
                     .frames = recorder_.frames()};
    if (const auto [resumed_at, seconds] = result.effort; done_ > resumed_at) {
      result.ns_per_day = static_cast<double>(done_ - resumed_at) * settings_.integration.dt /
                          kPsInNs * kSecondsInDay / seconds;
    }
    result.end = {molecule_.system, state_of(dynamics)};
    result.digest = digest_of(result.end.state);
    if (!settings_.job.state.empty()) {
      write_state(context_->ranks(), settings_.job.state, result.end.state);
    }
    return result;
  }

 private:
  [[nodiscard]] Molecule starting_molecule() const {
    Molecule molecule = molecule_of(*context_, settings_.job, notify_);
    if (settings_.velocities != Velocities::automatic) {
      molecule.state.velocities.assign(
          settings_.velocities == Velocities::zero ? molecule.state.positions.size() : 0, 0.0);
    } else if (const std::vector<double>& v = molecule.state.velocities;
               !v.empty() && std::ranges::count(v, 0) == std::ssize(v)) {
      notify_(
          "the starting velocities are all zero; --velocities thermal draws them at the "
          "temperature");
    }
    if (std::uint64_t& every = molecule.system.remove_motion_every; settings_.remove_motion) {
      every = *settings_.remove_motion ? std::max<std::uint64_t>(every, 1) : 0;
    }
    return molecule;
  }

  void resume(const io::RunFileReader& file) {
    origin_.require_same(file);
    recorder_.restore(file);
    molecule_.state = stored_state(context_->ranks(), file);
    done_ = molecule_.state.step - first_step_;
  }

  [[nodiscard]] State state_of(const Dynamics& dynamics) const {
    State state = dynamics.state();
    state.time = recorder_.time_at(done_);
    return state;
  }

  void write(io::RunFileWriter& file, const Dynamics& dynamics) {
    file.set(parameters_of(settings_));
    file.set("steps_done", done_);
    origin_.write(file);
    store_state(context_->ranks(), file, state_of(dynamics));
    recorder_.write(file);
  }

  const comm::Context* context_;
  io::Notify notify_;
  RunSettings settings_;
  Molecule molecule_;  ///< Where this call starts.
  Origin origin_;
  Recorder recorder_;
  std::uint64_t first_step_ = 0;
  std::uint64_t done_ = 0;
};

/// By least squares.
double slope_of(std::span<const double> x, std::span<const double> y) {
  const auto mean = [](std::span<const double> values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  };
  const double mean_x = mean(x);
  const double mean_y = mean(y);
  double xx = 0;
  double xy = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    xx += (x[i] - mean_x) * (x[i] - mean_x);
    xy += (x[i] - mean_x) * (y[i] - mean_y);
  }
  return xy / xx;
}

void summarise(RunResult& result) {
  const History& history = result.history;
  const auto first =
      std::ranges::upper_bound(history.step,
                               history.step[0] + static_cast<double>(result.settings.discard)) -
      history.step.begin();
  const auto kept = [&](const std::vector<double>& column) {
    return std::span(column).subspan(first);
  };
  result.temperature = stats::estimate(kept(history.temperature));
  result.potential = stats::estimate(kept(history.potential));
  const Integration& integration = result.settings.integration;
  if (integration.integrator == Integrator::verlet) {
    std::vector<double> totals(history.step.size());
    std::ranges::transform(history.potential, history.kinetic, totals.begin(), std::plus<>());
    result.drift = kPsInNs * slope_of(kept(history.time), kept(totals)) /
                   (kBoltzmann * integration.temperature * degrees_of_freedom(result.end.system));
  }
}

}  // namespace

RunResult run(const comm::Context& context, const RunSettings& settings,
              const io::Observer& observer) {
  RunResult result = carry_out<Runner>(context, settings, observer);
  summarise(result);
  return result;
}

}  // namespace lockstep::md
