#include "inflation/passage_models.hpp"

#include <fmt/format.h>

#include "inflation/campaign.hpp"
#include "inflation/kernels.hpp"
#include "lockstep/inflation/custom.hpp"

namespace lockstep::inflation {
namespace {

/// Throws an `InputError` if one of the model's parameters was given that isn't among these.
void allow_only(PassageProblem& problem, const io::Names& used) {
  const io::Parameters all = parameters_of(problem);
  const std::size_t own = all.size() - parameters_of(problem.passage).size();
  for (const io::Parameter& parameter : std::span(all).first(own).subspan(1)) {
    const std::string text = io::to_text(parameter.binding.value());
    if (!text.empty() && text != "auto" && !used.contains(parameter.name)) {
      throw InputError(fmt::format("--{} has no effect with --model {}{}", parameter.name,
                                   io::to_text(all[0].binding.value()),
                                   used.contains("potential") ? " and --potential" : ""));
    }
  }
}

/// `on_device` differs only in where its table is.
template <class M>
detail::Process built_in(const M& on_host, const M& on_device) {
  detail::Process process = detail::process_of(on_host);
  process.fly = [on_device](exec::Device& device, const detail::Flights& flights) {
    launch(device, detail::Fly<M>{on_device, on_device.start(), flights});
  };
  return process;
}

detail::Process drifting(PassageProblem& problem) {
  Drifting model{};
  if (problem.model == PassageModel::flat_well) {
    allow_only(problem, {"x0", "mu"});
    model = {{{settle(problem.x0, 1)}, {absorbing(0), reflecting(1)}},
             0,
             std::numbers::sqrt2 / settle(problem.mu, 1)};
    if (model.first[0] > 1) {
      throw InputError(fmt::format("x0 is {}, but the flat well ends at 1", model.first[0]));
    }
  } else {
    allow_only(problem, {"x0", "velocity", "diffusion"});
    model = {{{settle(problem.x0, 1)}, {absorbing(0)}},
             settle(problem.velocity, 1),
             settle(problem.diffusion, 0.5)};
  }
  return built_in(model, model);
}

/// A field in a potential, with the table that its models point to.
class Inflaton {
 public:
  Inflaton(const comm::Context& context, PassageProblem& problem)
      : problem_(&problem), is_ultra_(problem.model == PassageModel::ultra_slow_roll) {
    io::Names used{"phi0", "phi-end", "phi-uv"};
    used.merge(problem.potential.empty() ? io::Names{"v0", "power"} : io::Names{"potential"});
    if (is_ultra_) {
      used.insert("momentum");
    }
    allow_only(problem, used);
    if (problem.potential.empty()) {
      take_monomial();
    } else {
      take_table(context);
    }
    check_field_range();
  }

  [[nodiscard]] detail::Process process() const {
    Potential on_device = potential_;
    on_device.knots = device_knots_ ? device_knots_->data() : nullptr;
    const Barriers walls = end_ < start_ ? Barriers{absorbing(end_), reflecting(uv_)}
                                         : Barriers{reflecting(uv_), absorbing(end_)};
    detail::Process process{};
    if (is_ultra_) {
      const double usual =
          is_flat() ? std::copysign(1e-5, end_ - start_) : -potential_.log_slope(start_);
      const Bounded<2> bounds{{start_, settle(problem_->momentum, usual)}, walls};
      if (const double p = bounds.first[1]; p * p >= 6) {
        throw InputError(fmt::format(
            "the momentum at phi0 is {:.4g}, so epsilon is over 3; give a --momentum under sqrt(6)",
            p));
      }
      process = built_in<UltraSlowRoll>({bounds, potential_}, {bounds, on_device});
    } else {
      process = built_in<SlowRoll>({{{start_}, walls}, potential_}, {{{start_}, walls}, on_device});
    }
    std::vector<double> table;
    for (const Knot& knot : knots_) {
      table.insert(table.end(), {knot.phi, knot.cubic[0]});
    }
    const std::uint64_t digest = reduce::Digest::of("potential", table).value;
    process.identity = {static_cast<double>(digest >> 32),
                        static_cast<double>(digest & 0xffffffff)};
    return process;
  }

 private:
  [[nodiscard]] bool is_flat() const { return knots_.empty() && potential_.power == 0; }

  void take_monomial() {
    PassageProblem& problem = *problem_;
    potential_ = {settle(problem.v0, is_ultra_ ? 1e-8 : 0.005),
                  settle(problem.power, is_ultra_ ? 0 : 2)};
    start_ = settle(problem.phi0, is_flat() ? 5e-6 : 6.5);
    end_ = settle(problem.phi_end, std::copysign(potential_.power / std::numbers::sqrt2, start_));
    uv_ = settle(problem.phi_uv, is_flat() ? start_ : 2 * start_ - end_);
    if (!is_flat() && end_ * uv_ <= 0) {
      throw InputError(fmt::format(
          "V is zero at phi = 0, which must not lie between phi-end = {} and phi-uv = {}", end_,
          uv_));
    }
  }

  void take_table(const comm::Context& context) {
    PassageProblem& problem = *problem_;
    knots_ = read_potential(context.ranks(), problem.potential);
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
    uv_ = settle(problem.phi_uv, end_ < start_ ? high : low);
    for (const auto& [name, phi] :
         {std::pair{"phi0", start_}, {"phi-end", end_}, {"phi-uv", uv_}}) {
      if (phi < low || phi > high) {
        throw InputError(fmt::format("{}: covers phi from {} to {}, and not {} = {}",
                                     problem.potential, low, high, name, phi));
      }
    }
    check_positive();
  }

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
  bool is_ultra_;
  std::vector<Knot> knots_;
  std::optional<exec::Buffer<Knot>> device_knots_;
  Potential potential_;
  double start_ = 0;
  double end_ = 0;
  double uv_ = 0;
};

}  // namespace

PassageResult passage(const comm::Context& context, PassageProblem& problem,
                      const io::Observer& observer) {
  const io::Parameters parameters = parameters_of(problem);
  PassageProblem fresh;
  forget_choices(parameters, parameters_of(fresh));
  std::optional<Inflaton> inflaton;
  const auto make = [&] {
    const bool has_field =
        problem.model == PassageModel::slow_roll || problem.model == PassageModel::ultra_slow_roll;
    return has_field ? inflaton.emplace(context, problem).process() : drifting(problem);
  };
  return detail::passage(context, problem.passage, parameters, make, observer, problem.potential);
}

}  // namespace lockstep::inflation
