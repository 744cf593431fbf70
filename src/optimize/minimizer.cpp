/// The minimiser's loop: a line search, a new direction, and the stopping criteria.
#include "lockstep/optimize/minimizer.hpp"

#include <cmath>
#include <limits>

#include "lockstep/exec/trace.hpp"
#include "optimize/checkpoint.hpp"
#include "optimize/layout.hpp"
#include "optimize/progress_monitor.hpp"
#include "optimize/scaling.hpp"

namespace lockstep::optimize {
namespace {

constexpr std::uint64_t kMaxLength = std::uint64_t{1} << 60;
constexpr std::uint64_t kAnyCount = std::numeric_limits<std::uint64_t>::max();

void validate(Settings settings, Layout layout) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  io::validate({{"length", "", io::whole(layout.length, {0, kMaxLength})},
                {"grain", "", io::whole(layout.grain, {1, kMaxLength})},
                {"method", "", bind(settings.method)},
                {"line_search", "", bind(settings.line_search)},
                {"history", "", io::whole(settings.history, {1, Settings::kMaxHistory})},
                {"value_noise", "", io::real(settings.value_noise, {0, 1})},
                {"gradient_tolerance", "", io::real(settings.gradient_tolerance, {0, kLargest})},
                {"window", "", io::whole(settings.window, {0, Settings::kLongestWindow})},
                {"decrease_tolerance", "", io::real(settings.decrease_tolerance, {0, kLargest})}});
}

}  // namespace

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
  }

  Status run(const Problem<Real>& problem) {
    if (!problem.evaluate) {
      throw InputError("a problem needs a function for its value and gradient");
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

  void save(io::RunFileWriter& file) {
    file.set(stored_name("kind"), kind(layout_));
    store_exponent(file, work_.exponent);
    StateWriter<Real> writer(file, layout_.own(context_->ranks()));
    serialize(writer);
  }

  void load(const io::RunFileReader& file) {
    const Layout stored = Layout::stored(file);
    const std::string own = kind(have_same_chunks(stored, layout_) ? stored : layout_);
    if (const std::string found = io::to_text(file.get(stored_name("kind"))); found != own) {
      throw InputError(
          fmt::format("{}: its minimiser is {}, and this one is {}", file.path(), found, own));
    }
    StateReader<Real> reader(file, layout_.own(context_->ranks()));
    reset();
    try {
      work_.exponent = stored_exponent(file);
      serialize(reader);
    } catch (...) {
      reset();
      throw;
    }
  }

 private:
  /// Describes all that the iterates depend on, apart from the problem.
  [[nodiscard]] std::string kind(const Layout& layout) {
    const bool has_history = settings_.method == Method::lbfgs;
    return fmt::format("{}{} with {} and noise {}, {}", io::to_text(bind(settings_.method).value()),
                       has_history ? fmt::format(" of history {}", settings_.history) : "",
                       io::to_text(bind(settings_.line_search).value()), settings_.value_noise,
                       describe_layout(layout, 8 * sizeof(Real)));
  }

  void serialize(StateArchive<Real>& archive) {
    archive.count("iterations", status_.iterations, kAnyCount);
    archive.count("evaluations", status_.evaluations, kAnyCount);
    archive.count("restarts", status_.restarts, kAnyCount);
    archive.count("failures", monitor_.failures, kMaxFailures);
    archive.count("is_rough", monitor_.is_noisy, 1);
    archive.count("last_gain", monitor_.last_new_low, status_.iterations);
    archive.number("lowest_value", monitor_.lowest_value);
    archive.number("lowest_norm", monitor_.lowest_norm);
    archive.number("value", status_.value);
    archive.number("gradient_norm", status_.gradient_norm);
    archive.number("slope", search_.slope);
    archive.number("first_step", search_.first_step);
    archive.numbers("recent_values", recent_);
    archive.vector("x", work_.current.x);
    if (status_.evaluations > 0) {
      archive.vector("gradient", work_.current.gradient);
      archive.vector("direction", work_.direction);
      rule_->serialize(archive);
    }
  }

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

  /// Returns the unscaled function's value, and leaves the scaled function's gradient.
  double evaluate(const Point<Real>& point) {
    const double value = work_.problem->evaluate(point.x.span(), point.gradient.span());
    work_.rescale(point.gradient, -work_.exponent);
    ++status_.evaluations;
    return value;
  }

  bool begin() {
    value_at(0) = status_.value = evaluate(work_.current);
    const double squared =
        work_.combine(LinearCombination<Real>().add(1, work_.current.gradient.data()).square())[0];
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
    if (work_.is_preconditioned()) {
      work_.precondition(work_.direction);
      search_ = {work_.combine(LinearCombination<Real>().add(1, direction).dot(gradient))[0], 1,
                 true};
    }
    rule_->restart(search_);
  }

  /// Takes one iteration, and returns whether the point moved.
  bool iterate() {
    const exec::TraceRange range("optimize.iteration");
    Point<Real>& trial_storage = rule_->trial_storage();
    const Real* direction = work_.direction.data();
    double value = 0;
    double squared_norm = 0;
    const auto probe = [&](double step) {
      work_.combine(LinearCombination<Real>()
                        .add(1, work_.current.x.data())
                        .add(step, direction)
                        .store(trial_storage.x.data()));
      value = evaluate(trial_storage);
      const DotProducts dots = work_.combine(
          LinearCombination<Real>().add(1, trial_storage.gradient.data()).dot(direction).square());
      squared_norm = dots[1];
      return Trial{step, std::isfinite(squared_norm) ? scaled(value) : squared_norm, dots[0]};
    };
    const Trial origin{0, scaled(status_.value), search_.slope};
    const LineSearchOptions options{settings_.line_search, rule_->wolfe_curvature(),
                                    settings_.value_noise * std::abs(origin.value),
                                    monitor_.is_noisy > 0};
    const auto [trial, passed, is_noisy] =
        origin.slope < 0 ? search_line(origin, search_.first_step, options, std::cref(probe))
                         : LineSearchResult{origin, false, options.is_noisy};
    monitor_.is_noisy = is_noisy ? 1 : 0;
    const int exponent = work_.exponent;
    const double norm = scaled(status_.gradient_norm);
    if (trial.step > 0) {
      std::swap(work_.current, trial_storage);
      value_at(++status_.iterations) = status_.value = value;
      status_.gradient_norm = keep_in_range(work_, value, squared_norm);
      monitor_.update(status_);
    }
    if (passed && work_.exponent != exponent) {
      // The direction rule's history is in the old scale, so only the last step's length is carried
      // over.
      monitor_.failures = 0;
      descend_steepest(
          std::ldexp(trial.step * -origin.slope / norm / norm, work_.exponent - exponent));
    } else if (passed) {
      monitor_.failures = 0;
      search_ = rule_->next_direction(work_, {origin, trial});
    } else {
      // The first search of all was already along the steepest descent.
      monitor_.failures = status_.iterations == 0 ? kMaxFailures : monitor_.failures + 1;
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
  Status status_;
  SearchDirection search_{};
  ProgressMonitor monitor_;
  std::array<double, Settings::kLongestWindow + 1> recent_{};
};

template <std::floating_point Real>
Minimizer<Real>::Minimizer(const comm::Context& context, const Layout& layout,
                           const Settings& settings) {
  validate(settings, layout);
  const auto size = static_cast<double>(layout.own(context.ranks()).size());
  context.require_memory({.device = size * sizeof(Real) * settings.vectors()}, "the minimiser");
  engine_ = std::make_unique<Engine>(context, layout, settings);
}

template <std::floating_point Real>
Minimizer<Real>::Minimizer(Minimizer&&) noexcept = default;

template <std::floating_point Real>
Minimizer<Real>& Minimizer<Real>::operator=(Minimizer&&) noexcept = default;

template <std::floating_point Real>
Minimizer<Real>::~Minimizer() = default;

template <std::floating_point Real>
std::span<Real> Minimizer<Real>::reset() {
  engine_->reset();
  return engine_->current().x.span();
}

template <std::floating_point Real>
void Minimizer<Real>::reset(std::span<const Real> start) {
  if (start.size() != x().size()) {
    throw InputError(fmt::format("the start has {} values, and this rank's part of the vector {}",
                                 start.size(), x().size()));
  }
  exec::upload(engine_->device(), reset(), start.data());
}

template <std::floating_point Real>
Status Minimizer<Real>::run(const Problem<Real>& problem) {
  return engine_->run(problem);
}

template <std::floating_point Real>
const Status& Minimizer<Real>::status() const {
  return engine_->status();
}

template <std::floating_point Real>
std::span<const Real> Minimizer<Real>::x() const {
  return engine_->current().x.span();
}

template <std::floating_point Real>
std::span<const Real> Minimizer<Real>::gradient() const {
  return engine_->gradient();
}

template <std::floating_point Real>
void Minimizer<Real>::save(io::RunFileWriter& file) const {
  engine_->save(file);
}

template <std::floating_point Real>
void Minimizer<Real>::load(const io::RunFileReader& file) {
  engine_->load(file);
}

template class Minimizer<float>;
template class Minimizer<double>;

}  // namespace lockstep::optimize
