/// The defaults and the checks of the built-in models.
#include "inflation/models/built_in.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "inflation/models/passage_models.hpp"
#include "inflation/models/quartic.hpp"
#include "inflation/run/parameters.hpp"
#include "inflation/sampling/driver.hpp"
#include "lockstep/error.hpp"
#include "lockstep/inflation/kernels/launch.hpp"

namespace lockstep::inflation {
namespace {

/// Throws an `InputError` if a model's parameter has a value but isn't among those that are `used`.
void allow_only(PassageProblem& problem, const io::Names& used) {
  const io::Parameters all = model_parameters(problem);
  for (const io::Parameter& parameter : std::span(all).subspan(1)) {
    const std::string text = io::to_text(parameter.binding.value());
    if (!text.empty() && text != "auto" && !used.contains(parameter.name)) {
      throw InputError(fmt::format("--{} has no effect with --model {}{}", parameter.name,
                                   io::to_text(all[0].binding.value()),
                                   used.contains("potential") ? " and --potential" : ""));
    }
  }
}

detail::Process drift_diffusion_process(exec::Device& device, PassageProblem& problem) {
  DriftDiffusion model{};
  if (problem.model == PassageModel::flat_well) {
    allow_only(problem, {"x0", "mu"});
    model = {{{resolve(problem.x0, 1)}, {absorbing(0), reflecting(1)}},
             0,
             std::numbers::sqrt2 / resolve(problem.mu, 1)};
    if (model.initial[0] > 1) {
      throw InputError(fmt::format("x0 is {}, but the flat well ends at 1", model.initial[0]));
    }
  } else {
    allow_only(problem, {"x0", "velocity", "diffusion"});
    model = {{{resolve(problem.x0, 1)}, {absorbing(0)}},
             resolve(problem.velocity, 1),
             resolve(problem.diffusion, 0.5)};
  }
  return detail::passage_process(device, model, model);
}

/// An inflaton's potential and field range. It owns the table that its models point to.
class Inflaton {
 public:
  Inflaton(const comm::Context& context, PassageProblem& problem)
      : problem_(&problem), has_momentum_(problem.model == PassageModel::ultra_slow_roll) {
    io::Names used{"phi0", "phi-end", "phi-uv"};
    used.merge(problem.potential.empty() ? io::Names{"v0", "power"} : io::Names{"potential"});
    if (has_momentum_) {
      used.insert("momentum");
    }
    allow_only(problem, used);
    if (problem.potential.empty()) {
      set_monomial();
    } else {
      set_table(context);
    }
    check_field_range();
  }

  [[nodiscard]] detail::Process process(exec::Device& device) const {
    Potential on_device = potential_;
    on_device.knots = device_knots_ ? device_knots_->data() : nullptr;
    const Barriers bounds = end_ < start_ ? Barriers{absorbing(end_), reflecting(uv_)}
                                          : Barriers{reflecting(uv_), absorbing(end_)};
    detail::Process process{};
    if (has_momentum_) {
      const double default_momentum =
          is_flat() ? std::copysign(1e-5, end_ - start_) : -potential_.log_slope(start_);
      const StartAndBarriers<2> common{{start_, resolve(problem_->momentum, default_momentum)},
                                       bounds};
      if (const double p = common.initial[1]; p * p >= 6) {
        throw InputError(fmt::format(
            "the momentum at phi0 is {:.4g}, so epsilon is over 3; give a --momentum under sqrt(6)",
            p));
      }
      process =
          detail::passage_process<UltraSlowRoll>(device, {common, potential_}, {common, on_device});
    } else {
      const StartAndBarriers<1> common{{start_}, bounds};
      process =
          detail::passage_process<SlowRoll>(device, {common, potential_}, {common, on_device});
    }
    std::vector<double> table;
    for (const Knot& knot : knots_) {
      table.insert(table.end(), {knot.phi, knot.cubic[0]});
    }
    const std::uint64_t digest = reduce::Digest::of("potential", table).value;
    process.table_digest = {static_cast<double>(digest >> 32),
                            static_cast<double>(digest & 0xffffffff)};
    return process;
  }

 private:
  [[nodiscard]] bool is_flat() const { return knots_.empty() && potential_.power == 0; }

  void set_monomial() {
    PassageProblem& problem = *problem_;
    potential_ = {resolve(problem.v0, has_momentum_ ? 1e-8 : 0.005),
                  resolve(problem.power, has_momentum_ ? 0 : 2)};
    start_ = resolve(problem.phi0, is_flat() ? 5e-6 : 6.5);
    end_ = resolve(problem.phi_end, std::copysign(potential_.power / std::numbers::sqrt2, start_));
    uv_ = resolve(problem.phi_uv, is_flat() ? start_ : 2 * start_ - end_);
    if (!is_flat() && end_ * uv_ <= 0) {
      throw InputError(fmt::format(
          "V is zero at phi = 0, which must not lie between phi-end = {} and phi-uv = {}", end_,
          uv_));
    }
  }

  void set_table(const comm::Context& context) {
    PassageProblem& problem = *problem_;
    try {
      knots_ = read_potential(context.ranks(), problem.potential);
    } catch (const DamagedFile& error) {
      // A resumed run would take a `DamagedFile` for its checkpoint, and try the one before.
      throw InputError(error.what());
    }
    device_knots_.emplace(context.device(), std::span<const Knot>(knots_));
    potential_ = {.knots = knots_.data(), .count = static_cast<int>(knots_.size())};
    const double low = knots_.front().phi;
    const double high = knots_.back().phi;
    if (!problem.phi0->has_value() || !problem.phi_end->has_value()) {
      throw InputError(fmt::format("{}: a table needs --phi0 and --phi-end, between {} and {}",
                                   problem.potential, low, high));
    }
    start_ = problem.phi0->value_or(0);
    end_ = problem.phi_end->value_or(0);
    uv_ = resolve(problem.phi_uv, end_ < start_ ? high : low);
    for (const auto& [name, phi] :
         {std::pair{"phi0", start_}, {"phi-end", end_}, {"phi-uv", uv_}}) {
      if (phi < low || phi > high) {
        throw InputError(fmt::format("{}: covers phi from {} to {}, and not {} = {}",
                                     problem.potential, low, high, name, phi));
      }
    }
    check_positive();
  }

  /// Probes the spline between the barriers, since it may dip below zero between positive rows.
  void check_positive() const {
    constexpr int kPointsPerRow = 8;
    for (std::size_t i = 0; i + 1 < knots_.size(); ++i) {
      for (int k = 0; k <= kPointsPerRow; ++k) {
        const double phi =
            std::clamp(std::lerp(knots_[i].phi, knots_[i + 1].phi, double(k) / kPointsPerRow),
                       std::min(end_, uv_), std::max(end_, uv_));
        if (const double value = potential_.value(phi); !(value > 0)) {
          throw InputError(
              fmt::format("{}: V must be positive from phi-end to phi-uv, but its spline is {:.4g} "
                          "at phi = {:.6g}",
                          problem_->potential, value, phi));
        }
      }
    }
  }

  void check_field_range() const {
    if (start_ == end_ || (uv_ - start_) * (start_ - end_) < 0) {
      throw InputError(fmt::format("phi0 = {} must lie between phi-end = {} and phi-uv = {}",
                                   start_, end_, uv_));
    }
    if (knots_.empty() && !is_flat() && std::abs(start_) < std::abs(end_)) {
      throw InputError(fmt::format("phi0 = {} is already past the end of inflation, phi-end = {}",
                                   start_, end_));
    }
  }

  PassageProblem* problem_;
  bool has_momentum_;
  std::vector<Knot> knots_;
  std::optional<exec::Buffer<Knot>> device_knots_;
  Potential potential_;
  double start_ = 0;
  double end_ = 0;
  double uv_ = 0;
};

}  // namespace

detail::Process built_in_process(const comm::Context& context, QuarticSettings& settings) {
  const double planck_radius = Quartic::planck_radius(settings.lambda);
  const Quartic model =
      Quartic::with(settings.lambda, settings.r0, resolve(settings.r_min, planck_radius));
  detail::Process process = detail::ensemble_process(context.device(), model);
  process.cutoff_name = model.r_min == planck_radius ? "--r-min, the Planck radius" : "--r-min";
  return process;
}

detail::Process built_in_process(const comm::Context& context, PassageProblem& problem) {
  if (problem.model == PassageModel::flat_well || problem.model == PassageModel::drift_diffusion) {
    return drift_diffusion_process(context.device(), problem);
  }
  const auto inflaton = std::make_shared<const Inflaton>(context, problem);
  detail::Process process = inflaton->process(context.device());
  process.table_owner = inflaton;
  return process;
}

}  // namespace lockstep::inflation
