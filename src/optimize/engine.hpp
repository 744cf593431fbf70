/// The minimiser's loop: a line search, a new direction, and the stopping criteria.
#pragma once

#include <array>
#include <cmath>
#include <memory>
#include <string>

#include "lockstep/exec/trace.hpp"
#include "lockstep/optimize/minimizer.hpp"
#include "optimize/constraints/constraints.hpp"
#include "optimize/progress_monitor.hpp"
#include "optimize/scaling.hpp"

namespace lockstep::optimize {

template <std::floating_point Real>
class Minimizer<Real>::Engine {
 public:
  Engine(const comm::Context& context, const Layout& layout, const Settings& settings)
      : context_(&context),
        layout_(layout),
        settings_(settings),
        size_(layout.own(context.ranks()).size()),
        work_{
            {context, {static_cast<std::int64_t>(size_), static_cast<std::int64_t>(layout.grain)}},
            {context.device(), size_},
            {context.device(), size_}},
        rule_(settings.method == Method::lbfgs
                  ? make_lbfgs<Real>(context.device(), size_, settings.history)
                  : make_conjugate_gradients<Real>(context.device(), size_, settings)) {
    if (settings_.value_noise == 0) {
      constexpr double kDefaultNoise = std::is_same_v<Real, float> ? 1e-6 : 1e-12;
      settings_.value_noise = kDefaultNoise;
    }
  }

  [[nodiscard]] exec::Device& device() const { return context_->device(); }
  [[nodiscard]] const Status& status() const { return status_; }
  [[nodiscard]] const Point<Real>& current() const { return work_.current; }

  /// Returns the gradient of the unscaled function. Between iterations the trial storage is free to
  /// hold it.
  std::span<const Real> gradient() {
    if (is_constrained()) {
      return constraints_->smooth_gradient();
    }
    if (work_.exponent == 0) {
      return work_.current.gradient.span();
    }
    const Vector<Real>& unscaled = rule_->trial_storage().gradient;
    work_.combine(
        LinearCombination<Real>().add(1, work_.current.gradient.data()).store(unscaled.data()));
    work_.rescale(unscaled, work_.exponent);
    device().synchronize(exec::Stream::compute);
    return unscaled.span();
  }

  void reset() {
    work_.exponent = 0;
    status_ = {};
    monitor_ = {};
    digests_ = given_digests();
    loaded_path_.clear();
  }

  /// Calls `change` on the constraints, and discards all progress if they have changed. A state
  /// that was just loaded is kept, since the caller may be restoring its constraints.
  template <class Change>
  void constrain(const Change& change) {
    change(constraints());
    if (loaded_path_.empty() && given_digests() != digests_) {
      reset();
    }
  }

  Status run(const Problem<Real>& problem) {
    if (!problem.evaluate) {
      throw InputError("a problem needs a function for its value and gradient");
    }
    if (!loaded_path_.empty()) {
      given_digests().require_equal(digests_, loaded_path_);
      loaded_path_.clear();
    }
    work_.problem = &problem;
    bool wanted = true;
    while ((status_.stop = reason_to_stop()) == Stop::none && wanted) {
      const bool advanced = status_.evaluations == 0 ? begin() : iterate();
      if (advanced && problem.progress) {
        wanted = !context_->ranks().any(!problem.progress(status_));
      }
    }
    if (status_.stop == Stop::none) {
      status_.stop = Stop::callback;
    }
    device().synchronize(exec::Stream::compute);
    return status_;
  }

  void save(io::RunFileWriter& file);
  void load(const io::RunFileReader& file);

 private:
  [[nodiscard]] std::string kind(const Layout& layout, bool is_constrained);
  void serialize(StateArchive<Real>& archive);

  /// Returns the constraints, which take no memory before the first call. Every rank makes the
  /// call.
  Constraints<Real>& constraints() {
    if (!constraints_) {
      context_->require_memory({.device = static_cast<double>(size_) * sizeof(Real)},
                               "the minimiser with bounds or an L1 term");
      constraints_ = std::make_unique<Constraints<Real>>(*context_, layout_);
    }
    return *constraints_;
  }

  /// Returns the digests of the bounds and weights that the caller has set.
  [[nodiscard]] ConstraintDigests given_digests() const {
    return constraints_ ? constraints_->digests() : ConstraintDigests{};
  }

  [[nodiscard]] bool is_constrained() const { return digests_.any(); }

  double& value_at(std::uint64_t iteration) { return recent_[iteration % recent_.size()]; }

  Stop reason_to_stop() {
    if (status_.evaluations == 0) {
      return Stop::none;
    }
    if (!std::isfinite(status_.value) || !std::isfinite(status_.gradient_norm)) {
      return Stop::not_finite;
    }
    if (status_.gradient_norm <= settings_.gradient_tolerance) {
      return Stop::gradient;
    }
    if (const std::uint64_t window = settings_.window; window > 0 && status_.iterations >= window) {
      if (settings_.has_levelled(value_at(status_.iterations - window), status_.value)) {
        return Stop::decrease;
      }
    }
    if (monitor_.failures == kMaxFailures) {
      return Stop::line_search;
    }
    if (monitor_.has_stalled(status_)) {
      return Stop::stalled;
    }
    if (status_.iterations >= settings_.iterations) {
      return Stop::iterations;
    }
    const bool spent = settings_.evaluations > 0 && status_.evaluations >= settings_.evaluations;
    return spent ? Stop::evaluations : Stop::none;
  }

  [[nodiscard]] double scaled(double value) const { return std::ldexp(value, -work_.exponent); }

  /// Returns the unscaled function's value, and leaves the scaled function's gradient. Constraints
  /// scale the gradient themselves.
  double evaluate(const Point<Real>& point) {
    const double value = work_.problem->evaluate(point.x.span(), point.gradient.span());
    work_.rescale(point.gradient, is_constrained() ? 0 : -work_.exponent);
    ++status_.evaluations;
    return value;
  }

  bool begin() {
    double squared = 0;
    if (is_constrained()) {
      constraints_->clip(work_);
      const double smooth = evaluate(work_.current);
      squared = constraints_->accept(work_);
      status_.value = smooth + constraints_->penalty();
    } else {
      status_.value = evaluate(work_.current);
      squared = work_.combine(
          LinearCombination<Real>().add(1, work_.current.gradient.data()).square())[0];
    }
    value_at(0) = status_.value;
    status_.gradient_norm = keep_in_range(work_, status_.value, squared);
    monitor_.update(status_);
    descend_steepest();
    return true;
  }

  /// Restarts along the steepest descent. The first trial is Newton's step if there is a
  /// preconditioner. Otherwise it is `first_step` times the gradient, or has length 1 if
  /// `first_step` is 0.
  void descend_steepest(double first_step = 0) {
    const Real* gradient = work_.current.gradient.data();
    Real* direction = work_.direction.data();
    work_.combine(LinearCombination<Real>().add(-1, gradient).store(direction));
    const double norm = scaled(status_.gradient_norm);
    search_ = {-norm * norm, first_step > 0 ? first_step : 1 / norm, true};
    const bool is_newton = work_.is_preconditioned() && !suspends_preconditioner();
    if (is_newton) {
      work_.precondition(work_.direction);
      search_ = {work_.combine(LinearCombination<Real>().add(1, direction).dot(gradient))[0], 1,
                 true};
    }
    rule_->restart(search_);
    if (is_newton && is_constrained()) {
      search_.slope = constraints_->restrict_direction(work_);
    }
  }

  /// Returns whether this search does without the preconditioner. A preconditioned path may turn
  /// uphill at its first bend, whereas the projected gradient's cannot, so that is the last resort.
  [[nodiscard]] bool suspends_preconditioner() const {
    return is_constrained() && work_.is_preconditioned() && monitor_.failures > 0;
  }

  /// What the last trial found, beyond what the line search keeps.
  struct Probed {
    double value = 0;  ///< The value is not scaled.
    double squared_norm = 0;
  };

  /// Evaluates a step along the direction, in the trial storage.
  Trial probe(double step, Probed& probed) {
    const Point<Real>& point = rule_->trial_storage();
    if (is_constrained()) {
      constraints_->step(work_, step, point);
      const double smooth = evaluate(point);
      Trial trial = constraints_->measure(work_, step, point);
      probed.value = smooth + trial.value;
      trial.value = std::isfinite(trial.slope) ? scaled(probed.value) : trial.slope * 0;
      return trial;
    }
    const Real* direction = work_.direction.data();
    work_.combine(LinearCombination<Real>()
                      .add(1, work_.current.x.data())
                      .add(step, direction)
                      .store(point.x.data()));
    const double value = evaluate(point);
    const DotProducts dots = work_.combine(
        LinearCombination<Real>().add(1, point.gradient.data()).dot(direction).square());
    probed = {value, dots[1]};
    return {step, std::isfinite(dots[1]) ? scaled(value) : dots[1], dots[0]};
  }

  /// Returns the largest rounding error of the scaled value, in which the function and the L1 term
  /// may cancel.
  [[nodiscard]] double noise() const {
    const double penalty = is_constrained() ? constraints_->penalty() : 0;
    return settings_.value_noise * (std::abs(scaled(status_.value - penalty)) + scaled(penalty));
  }

  /// Sets the direction that follows an accepted step.
  void turn(const AcceptedStep& accepted) {
    if (is_constrained()) {
      constraints_->restrict_step(work_, rule_->trial_storage());
    }
    search_ = rule_->next_direction(work_, accepted);
    if (is_constrained()) {
      search_.slope = constraints_->restrict_direction(work_);
    }
  }

  /// Takes one iteration, and returns whether the point moved.
  bool iterate() {
    const exec::TraceRange range("optimize.iteration");
    Probed probed;
    const auto probe_step = [&](double step) { return probe(step, probed); };
    const Trial origin{0, scaled(status_.value), search_.slope};
    const LineSearchOptions options{settings_.line_search, rule_->wolfe_curvature(), noise(),
                                    monitor_.is_noisy > 0};
    const auto [trial, passed, is_noisy] =
        origin.slope < 0 ? search_line(origin, search_.first_step, options, std::cref(probe_step))
                         : LineSearchResult{origin, false, options.is_noisy};
    monitor_.is_noisy = is_noisy ? 1 : 0;
    const int exponent = work_.exponent;
    const double norm = scaled(status_.gradient_norm);
    if (trial.step > 0) {
      std::swap(work_.current, rule_->trial_storage());
      const double squared = is_constrained() ? constraints_->accept(work_) : probed.squared_norm;
      value_at(++status_.iterations) = status_.value = probed.value;
      status_.gradient_norm = keep_in_range(work_, probed.value, squared);
      monitor_.update(status_);
    }
    if (passed && (work_.exponent != exponent || suspends_preconditioner())) {
      // The direction rule's history is in other units, so only the last step's length is carried
      // over.
      monitor_.failures = 0;
      descend_steepest(
          std::ldexp(trial.step * -origin.slope / norm / norm, work_.exponent - exponent));
    } else if (passed) {
      monitor_.failures = 0;
      turn({origin, trial});
    } else {
      // The first search of all was already the last resort, unless that drops a preconditioner.
      const bool was_last =
          status_.iterations == 0 && !(is_constrained() && work_.is_preconditioned());
      monitor_.failures = was_last ? kMaxFailures : monitor_.failures + 1;
      descend_steepest();
    }
    status_.restarts += search_.is_steepest && monitor_.failures < kMaxFailures ? 1 : 0;
    return trial.step > 0;
  }

  /// The run stops after this many failed line searches in a row. The second is along the steepest
  /// descent.
  static constexpr std::uint64_t kMaxFailures = 2;

  const comm::Context* context_;
  Layout layout_;
  Settings settings_;
  std::size_t size_;
  Workspace<Real> work_;
  std::unique_ptr<DirectionRule<Real>> rule_;
  std::unique_ptr<Constraints<Real>> constraints_;
  /// The constraints that the state belongs to. They differ from the given ones only after a load.
  ConstraintDigests digests_;
  /// The file that the state came from, until a run has checked the constraints against it.
  std::string loaded_path_;
  Status status_;
  SearchDirection search_{};
  ProgressMonitor monitor_;
  std::array<double, Settings::kLongestWindow + 1> recent_{};
};

}  // namespace lockstep::optimize
