#include "inflation/route.hpp"

#include <fmt/format.h>

#include <numbers>

#include "inflation/value_function.hpp"
#include "lockstep/error.hpp"

namespace lockstep::inflation {
namespace {

template <class Real>
void check_range(const detail::Point& x, const detail::Coefficients& before, double time) {
  constexpr double kLargest = sizeof(Real) == sizeof(float) ? kLargestSinglePath : 1e70;
  for (int c = 0; c < kMaxComponents; ++c) {
    if (!std::isfinite(before.drift[c] + before.noise[c] + before.rate)) {
      throw InputError(fmt::format(
          "the model isn't finite on its reference path, at t = {:.6g}: take fewer steps", time));
    }
    if (std::abs(x[c]) > kLargest) {
      throw InputError(fmt::format(
          "at t = {:.6g} the path has reached {:.3g}, and this precision holds paths up to {:.0e}: "
          "{}take fewer steps",
          time, x[c], kLargest, sizeof(Real) == sizeof(float) ? "leave out --precision, or " : ""));
    }
  }
}

std::string purpose_of(const RoutePlan& plan) {
  if (plan.guide == nullptr) {
    return "inflation.plain";
  }
  return fmt::format("inflation.{}.{}", plan.goal.weighs ? "guided" : "bridge", plan.goal.steps);
}

template <class Real>
Real barrier_from(const Barrier& barrier, double reference, double otherwise) {
  return static_cast<Real>(barrier.kind == Barrier::Kind::none ? otherwise
                                                               : barrier.at - reference);
}

/// Steers a stage toward the guide's next point. Returns the log of that step's likelihood ratio.
template <class Real>
double steer_stage(const RoutePlan& plan, int step, Gaussian plain, detail::Stage<Real>& stage,
                   std::vector<detail::Steer<Real>>& table) {
  const Guide::Row& row = plan.guide->rows[step];
  const double pull = (plan.guide->path[step + 1] - plain.mean) / plain.spread;
  stage.pull = static_cast<Real>(pull);
  stage.origin = static_cast<Real>(row.origin - plan.guide->path[step]);
  stage.scale = static_cast<Real>(row.spacing > 0 ? 1 / row.spacing : 0);
  stage.stride = row.is_walled ? detail::Stride::walled : detail::Stride::free;
  for (const auto [shift, width] : row.steers) {
    table.push_back({static_cast<Real>(shift - pull), static_cast<Real>(width)});
  }
  if (plan.goal.end && step + 1 == plan.goal.steps) {
    stage.stride = detail::Stride::pinned;
    return -pull * pull / 2 - std::log(std::sqrt(2 * std::numbers::pi) * std::abs(plain.spread));
  }
  return -pull * pull / 2;
}

}  // namespace

Route::Route(exec::Device& device, const detail::Process& process, const Stepping& stepping,
             RoutePlan plan)
    : plan_(std::move(plan)) {
  if (stepping.precision == Precision::fp32) {
    lay_out<float>(device, process, stepping);
  } else {
    lay_out<double>(device, process, stepping);
  }
}

template <class Real>
void Route::lay_out(exec::Device& device, const detail::Process& process,
                    const Stepping& stepping) {
  const double dt = stepping.dt;
  std::vector<detail::Stage<Real>> stages(plan_.goal.steps);
  std::vector<detail::Steer<Real>> table;
  detail::Point x = process.start;
  double log_weight = 0;
  double log_ratio = 0;
  for (int step = 0; step < plan_.goal.steps; ++step) {
    detail::Stage<Real>& stage = stages[step];
    const detail::Coefficients at = process.at(x);
    for (int c = 0; c < process.components; ++c) {
      stage.reference[c] = static_cast<Real>(x[c]);
      x[c] += dt * at.drift[c];
    }
    log_weight += dt * at.rate;
    if (plan_.guide != nullptr) {
      log_ratio += steer_stage(plan_, step, {x[0], std::sqrt(dt) * at.noise[0]}, stage, table);
      x[0] = plan_.guide->path[step + 1];
    }
    check_range<Real>(x, at, dt * (step + 1));
    for (const double component : x) {
      farthest_ = std::max(farthest_, std::abs(component));
    }
    stage.lower = barrier_from<Real>(process.barriers.lower, x[0], -HUGE_VAL);
    stage.upper = barrier_from<Real>(process.barriers.upper, x[0], HUGE_VAL);
    stage.record = -1;
    if (plan_.records[centres_.size()] == step + 1) {
      stage.record = static_cast<int>(centres_.size());
      centres_.push_back({{x.begin(), x.begin() + process.components},
                          (plan_.goal.weighs ? log_weight : 0) + log_ratio});
      centres_.back().observables.push_back(log_weight);
    }
  }
  if (plan_.goal.end) {
    // Every record has the weight that its history ends with.
    for (Centre& centre : centres_) {
      centre.log_weight = centres_.back().log_weight;
    }
  }

  tables_.emplace_back(device, std::as_bytes(std::span(stages)));
  if (!table.empty()) {
    tables_.emplace_back(device, std::as_bytes(std::span(table)));
  }
  chunk_size_ = detail::chunk_size(sizeof(Real), process.components, plan_.guide != nullptr);
  walk_ = detail::Walk<Real>{
      .stream = {stepping.key, purpose_of(plan_)},
      .stages = reinterpret_cast<const detail::Stage<Real>*>(tables_[0].data()),
      .table =
          table.empty() ? nullptr : reinterpret_cast<const detail::Steer<Real>*>(tables_[1].data()),
      .steps = plan_.goal.steps,
      .records = static_cast<int>(centres_.size()),
      .dt = static_cast<Real>(dt),
      .root_dt = static_cast<Real>(std::sqrt(dt)),
      .bits_per_log = plan_.goal.weighs ? std::numbers::log2e_v<Real> : 0,
      .first_bits = process.starts_absorbed() ? detail::kAbsorbed<Real> : 0,
      .barriers = process.barriers,
      .replays = plan_.goal.end.has_value()};
}

// NOLINTNEXTLINE(readability-non-const-parameter): the walk writes there.
detail::AnyWalk Route::walk(detail::Batch batch, double* partials) const {
  return std::visit(
      [&](auto copy) -> detail::AnyWalk {
        copy.batch = batch;
        copy.partials = partials;
        return copy;
      },
      walk_.value());  // NOLINT(bugprone-unchecked-optional-access): the constructor sets it.
}

}  // namespace lockstep::inflation
