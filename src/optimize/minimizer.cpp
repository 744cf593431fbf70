/// The minimiser's interface: its checks of the input, and its state in a run file.
#include "lockstep/optimize/minimizer.hpp"

#include <algorithm>
#include <limits>

#include "optimize/checkpoint.hpp"
#include "optimize/engine.hpp"
#include "optimize/layout.hpp"
#include "optimize/scaling.hpp"

namespace lockstep::optimize {
namespace {

constexpr std::uint64_t kMaxLength = std::uint64_t{1} << 60;
constexpr std::uint64_t kAnyCount = std::numeric_limits<std::uint64_t>::max();

void validate(Settings settings, Layout layout) {
  io::Parameters parameters = io::joined({{"length", "", io::whole(layout.length, {0, kMaxLength})},
                                          {"grain", "", io::whole(layout.grain, {1, kMaxLength})}},
                                         parameters_of(settings));
  for (io::Parameter& parameter : parameters) {
    std::ranges::replace(parameter.name, '-', '_');  // An error names the struct's member.
  }
  io::validate(parameters);
}

}  // namespace

template <std::floating_point Real>
void Minimizer<Real>::Engine::save(io::RunFileWriter& file) {
  file.set(stored_name("kind"), kind(layout_, is_constrained()));
  digests_.store(file);
  store_exponent(file, work_.exponent);
  StateWriter<Real> writer(file, layout_.own(context_->ranks()));
  serialize(writer);
}

template <std::floating_point Real>
void Minimizer<Real>::Engine::load(const io::RunFileReader& file) {
  const Layout stored = Layout::stored(file);
  const ConstraintDigests saved = ConstraintDigests::stored(file);
  const std::string own = kind(have_same_chunks(stored, layout_) ? stored : layout_, saved.any());
  if (const std::string found = io::to_text(file.get(stored_name("kind"))); found != own) {
    throw InputError(
        fmt::format("{}: its minimiser is {}, and this one is {}", file.path(), found, own));
  }
  // Bounds or weights that the caller has yet to set are checked when the run begins.
  given_digests().completed_by(saved).require_equal(saved, file.path());
  if (saved.any()) {
    constraints();
  }
  StateReader<Real> reader(file, layout_.own(context_->ranks()));
  reset();
  try {
    digests_ = saved;
    loaded_path_ = file.path();
    work_.exponent = stored_exponent(file);
    serialize(reader);
  } catch (...) {
    reset();
    throw;
  }
}

/// Describes all that the iterates depend on, apart from the problem and its constraints' values.
template <std::floating_point Real>
std::string Minimizer<Real>::Engine::kind(const Layout& layout, bool is_constrained) {
  const bool has_history = settings_.method == Method::lbfgs;
  return fmt::format("{}{}{} with {} and noise {}, {}", is_constrained ? "projected " : "",
                     io::to_text(bind(settings_.method).value()),
                     has_history ? fmt::format(" of history {}", settings_.history) : "",
                     io::to_text(bind(settings_.line_search).value()), settings_.value_noise,
                     describe_layout(layout, 8 * sizeof(Real)));
}

template <std::floating_point Real>
void Minimizer<Real>::Engine::serialize(StateArchive<Real>& archive) {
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
    if (is_constrained()) {
      constraints_->serialize(archive);
    }
  }
}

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
void Minimizer<Real>::set_bounds(std::span<const Real> lower, std::span<const Real> upper) {
  engine_->constrain([&](Constraints<Real>& constraints) { constraints.set_bounds(lower, upper); });
}

template <std::floating_point Real>
void Minimizer<Real>::set_l1(std::span<const Real> weights) {
  engine_->constrain([&](Constraints<Real>& constraints) { constraints.set_l1(weights); });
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
