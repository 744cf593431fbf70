#include <fmt/format.h>

#include "lockstep/error.hpp"
#include "lockstep/optimize/minimizer.hpp"
#include "md/checks.hpp"
#include "md/force_field.hpp"
#include "md/job.hpp"

namespace lockstep::md {
namespace {

/// How rough rounding leaves the energy, as a share of it.
constexpr double kMixedNoise = 1e-6;
constexpr double kDoubleNoise = 1e-11;

/// The energy as a function of the minimiser's vector: see `projection.hpp`.
class Landscape {
 public:
  Landscape(const comm::Context& context, const System& system, Precision precision)
      : context_(&context),
        field_(context, system, precision, ForceRange::clashes),
        layout_{.length = 3 * system.atoms.size()},
        own_(layout_.own(context.ranks())),
        time_(context.device(), 0),
        clusters_(context.device(), clusters_of(system)),
        free_(context.device(), layout_.length),
        projected_(context.device(), layout_.length),
        gradient_(context.device(), layout_.length) {}

  [[nodiscard]] const optimize::Layout& layout() const { return layout_; }

  /// This rank's part of the vector for these positions, once they are on their constraints.
  std::vector<double> start_at(std::span<const double> positions) {
    free_.upload(positions);
    each_cluster(Project{{projected_.data()}});
    std::vector<double> part =
        exec::download(context_->device(), projected_.span().subspan(own_.start[0], own_.size()));
    std::ranges::transform(part, part.begin(), [](double x) { return x / kMinimizerUnit; });
    return part;
  }

  /// NaN where a force isn't finite. The gradient may be empty.
  double evaluate(std::span<const double> part, std::span<double> gradient) {
    exec::Device& device = context_->device();
    project(part);
    field_.add_forces({projected_.data()}, time_.clock(), true);
    each_cluster(PullBack{field_.source(time_.clock()),
                          {projected_.data()},
                          {gradient_.data()},
                          field_.shard(),
                          field_.energies()});
    device.copy(gradient.data(), gradient_.data() + own_.start[0], gradient.size_bytes(),
                exec::Stream::compute);
    const std::vector<double> terms = field_.take_energies();
    energy_ = potential_of(terms);
    fault_ = time_.take_fault();
    return fault_ ? std::numeric_limits<double>::quiet_NaN() : energy_.total() + terms[kTethers];
  }

  /// Throws an `InputError` that names the atom, if a force isn't finite.
  Energy energy_at(std::span<const double> part) {
    if (!std::isfinite(evaluate(part, {}))) {
      refuse_clash(fault_);
    }
    return energy_;
  }

  std::vector<double> positions_at(std::span<const double> part) {
    project(part);
    return projected_.download();
  }

 private:
  template <class Action>
  void each_cluster(const Action& action) const {
    launch(context_->device(), EachCluster<Action>{list_of(clusters_), {free_.data()}, action});
  }

  void project(std::span<const double> part) const {
    launch(context_->device(),
           Spread{static_cast<int>(free_.size()), static_cast<int>(own_.start[0]),
                  static_cast<int>(part.size()), part.data(), free_.data()});
    context_->sum_in_place({reinterpret_cast<std::uint64_t*>(free_.data()), free_.size()});
    each_cluster(Project{{projected_.data()}});
  }

  const comm::Context* context_;
  ForceField field_;
  optimize::Layout layout_;
  reduce::Block own_;
  Timekeeper time_;
  exec::Buffer<Cluster> clusters_;
  exec::Buffer<double> free_;
  exec::Buffer<double> projected_;
  exec::Buffer<double> gradient_;
  Energy energy_;
  std::optional<Fault> fault_;
};

/// A minimisation from its start or from its checkpoint to its end.
class Descent {
 public:
  static constexpr const char* kCommand = "minimize";
  static constexpr const char* kUnit = "iterations";

  /// `file` is null for a fresh one.
  Descent(const comm::Context& context, const MinimizeSettings& settings, io::Notify notify,
          const io::RunFileReader* file)
      : context_(&context),
        notify_(std::move(notify)),
        settings_(resolved(settings, file)),
        molecule_(molecule_of(context, settings_.job, notify_)),
        origin_(molecule_),
        landscape_(context, molecule_.system, settings_.precision),
        norm_per_force_(kMinimizerUnit *
                        std::sqrt(static_cast<double>(landscape_.layout().length))),
        minimizer_(
            context, landscape_.layout(),
            {.value_noise = settings_.precision == Precision::mixed ? kMixedNoise : kDoubleNoise,
             .gradient_tolerance = settings_.tolerance * norm_per_force_,
             .iterations = settings_.steps}) {
    check_own_output(context.ranks(), settings_.job, settings_.job.state,
                     file != nullptr ? io::to_text(file->get("outputs/state")) : "");
    if (file != nullptr) {
      origin_.require_same(*file);
    }
    minimizer_.reset(landscape_.start_at(molecule_.state.positions));
    start_ = landscape_.energy_at(minimizer_.x());
    if (file != nullptr) {
      minimizer_.load(*file);
      resumed_at_ = file->whole("minimizer/iterations");
    }
  }

  MinimizeResult finish(io::LongRun& long_run) {
    const auto store = [&](io::RunFileWriter& file) {
      file.set(parameters_of(settings_));
      file.set("outputs/state", place_of(context_->ranks(), settings_.job, settings_.job.state));
      origin_.write(file);
      store_state(context_->ranks(), file, state());
      minimizer_.save(file);
    };
    optimize::Status latest;
    const auto describe = [&] {
      return fmt::format("energy {:.8g}, rms force {:.3g}", latest.value,
                         latest.gradient_norm / norm_per_force_);
    };
    long_run.begin({.done = resumed_at_,
                    .total = settings_.steps,
                    .write = store,
                    .describe = describe,
                    .may_end_early = true});
    const auto follow = [&](const optimize::Status& status) {
      latest = status;
      long_run.reached(status.iterations);
      return true;
    };
    const optimize::Status status = minimizer_.run(
        {.evaluate = [&](std::span<const double> x,
                         std::span<double> gradient) { return landscape_.evaluate(x, gradient); },
         .progress = follow});
    const io::Effort effort = long_run.finish(store);
    MinimizeResult result{.settings = settings_,
                          .end = {molecule_.system, state()},
                          .start = start_,
                          .energy = landscape_.energy_at(minimizer_.x()),
                          .rms_force = status.gradient_norm / norm_per_force_,
                          .status = status,
                          .effort = effort};
    result.digest = digest_of(result.end.state);
    if (!settings_.job.state.empty()) {
      write_state(context_->ranks(), settings_.job.state, result.end.state);
    }
    if (status.stop != optimize::Stop::gradient && status.stop != optimize::Stop::iterations) {
      notify_(
          fmt::format("the forces stay at {:.3g} kJ/mol/nm, above the tolerance: rounding or a "
                      "cut-off's steps hide any further decrease",
                      result.rms_force));
    }
    return result;
  }

 private:
  State state() {
    return {.positions = landscape_.positions_at(minimizer_.x()),
            .time = molecule_.state.time,
            .step = molecule_.state.step};
  }

  const comm::Context* context_;
  io::Notify notify_;
  MinimizeSettings settings_;
  Molecule molecule_;
  Origin origin_;
  Landscape landscape_;
  double norm_per_force_;  ///< The gradient's norm over the root mean square force.
  optimize::Minimizer<double> minimizer_;
  Energy start_;
  std::uint64_t resumed_at_ = 0;
};

}  // namespace

MinimizeResult minimize(const comm::Context& context, const MinimizeSettings& settings,
                        const io::Observer& observer) {
  return carry_out<Descent>(context, settings, observer);
}

}  // namespace lockstep::md
