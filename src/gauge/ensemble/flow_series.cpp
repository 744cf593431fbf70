/// Chooses the flow's steps and its end, records its measurements, and warns of doubtful results.
#include "gauge/ensemble/flow_series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "gauge/boundary/boundary_condition.hpp"
#include "gauge/ensemble/scales.hpp"
#include "gauge/lattice/box.hpp"
#include "gauge/lattice/counts.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {
namespace {

constexpr double kAdaptiveInterval = 0.1;
constexpr double kMaxFlowPoints = 1e5;
constexpr double kMaxFlowSteps = 1e7;

/// A flow without a set end goes on to this multiple of its own t0 and w0^2, so that it also covers
/// the scales of the ensemble's mean.
constexpr double kPastScales = 1.5;
/// With fewer measurements before a scale, its interpolation may be off by a per cent.
constexpr double kMinPointsBeforeScale = 4;

/// The number of steps of at most this size that cover a time. The slack absorbs the rounding of
/// decimal fractions.
double step_count(double time, double size) { return std::max(1.0, std::ceil(time / size - 1e-6)); }

/// Third-order Runge-Kutta is stable while the step times the fastest mode's rate is under 2.51.
/// That rate is 4 for each dimension, and a third more with rectangles.
double stable_step(const Theory& theory, FlowKernel kernel) {
  return 2.51 / (4 * theory.geometry.dimensions * (kernel == FlowKernel::wilson ? 1 : 4.0 / 3));
}

/// The settings' step, unless steps of that size would be unstable. It is then halved until it is
/// as accurate as the usual one.
double usable_step(const Theory& theory, const FlowSettings& settings) {
  double step = settings.step;
  const double interval = settings.interval.value_or(step);
  if (settings.tolerance == 0 &&
      interval / step_count(interval, step) > stable_step(theory, settings.kernel)) {
    while (step > FlowSettings::kDefaultStep) {
      step /= 2;
    }
  }
  return step;
}

/// The flow time at which the flow's radius sqrt(8 t) is the shortest spatial extent.
double time_across(const Theory& theory) {
  const double extent =
      std::ranges::min(std::span(theory.size).first(temporal_planes(theory.geometry)));
  return extent * extent / 8;
}

/// The flow time at which a flow that never reaches its scales gives up.
double latest_end(const Theory& theory) { return std::clamp(time_across(theory), 1.0, 50.0); }

int margin_of(const Theory& theory, const FlowSettings& settings) {
  const std::uint64_t slices = theory.size[kTime];

  const std::uint64_t margin = settings.margin->value_or(
      boundary_of(theory.geometry).default_flow_margin(theory.size[kTime]));
  if (2 * margin >= slices) {
    throw InputError(fmt::format("a margin of {} at each end leaves none of the {} time slices",
                                 margin, slices));
  }
  return static_cast<int>(margin);
}

}  // namespace

FlowSeries::FlowSeries(const comm::Context& context, const Theory& theory,
                       const FlowSettings& settings, const comm::Split& split, io::Log log)
    : context_(&context),
      theory_(theory),
      settings_(settings),
      log_(std::move(log)),
      step_(usable_step(theory, settings)),
      interval_(settings.interval.value_or(settings.tolerance > 0 ? kAdaptiveInterval : step_)),
      margin_(margin_of(theory, settings)) {
  plan_times();
  if (step_ != settings.step) {
    log_.note(
        fmt::format("a flow step of {} would be unstable, so it is subdivided into steps of {}",
                    *settings.step, step_));
  }
  flow_ = Flow::create(context, theory, settings, split);
}

void FlowSeries::plan_times() {
  const double until = settings_.until.value_or(latest_end(theory_));
  const double intervals = until > 0 ? step_count(until, interval_) : 0;
  const double steps =
      until / (settings_.tolerance > 0 ? stable_step(theory_, settings_.kernel) : step_);
  if (intervals > kMaxFlowPoints || steps > kMaxFlowSteps) {
    throw InputError(fmt::format(
        "a flow to t = {} takes {:.0f} measurements and {:.0f} steps, and the limits are "
        "{:.0f} and {:.0f}; end it earlier, or take a longer interval or step",
        until, intervals, steps, kMaxFlowPoints, kMaxFlowSteps));
  }
  times_.clear();
  for (int i = 0; i < intervals; ++i) {
    times_.push_back(i / (1 / interval_));  // Dividing makes the third tenth exactly 0.3.
  }
  times_.push_back(until);
  records_ = Records(kFlowRecords, {settings_.until ? times_.size() : 1,
                                    static_cast<std::uint64_t>(theory_.size[kTime]), kSliceValues});
}

/// Flows for `time`. An adaptive `step` is carried from one interval to the next.
void FlowSeries::advance(double time, double& step) {
  if (settings_.tolerance == 0) {
    const double steps = step_count(time, step);
    flow_->advance(time / steps, static_cast<std::int64_t>(steps));
    return;
  }
  while (time > 0) {
    const double size =
        time / step_count(time, std::min(step, stable_step(theory_, settings_.kernel)));
    const double error = flow_->try_step(size);
    if (std::isnan(error)) {
      throw Error("the flow's links hold NaN");
    }
    time -= error <= settings_.tolerance ? size : 0;
    constexpr double kSafety = 0.95;
    constexpr double kMinGrowth = 0.2;
    constexpr double kMaxGrowth = 3;
    step =
        size * std::clamp(kSafety * std::cbrt(settings_.tolerance / error), kMinGrowth, kMaxGrowth);
  }
}

FlowRecord FlowSeries::view(std::span<const double> record) const {
  return {theory_, margin_, record};
}

std::optional<std::size_t> FlowSeries::scales_passed(const FlowRecord& record) const {
  const std::size_t points = record.measured_points();
  if (points == 0 ||
      std::pow(times_[points - 1], 2) * record.bulk_energy(points - 1) < settings_.reference) {
    return std::nullopt;
  }
  std::vector<double> energy(points);
  for (std::size_t i = 0; i < points; ++i) {
    energy[i] = record.bulk_energy(i);
  }
  const double w0 = find_w0(std::span(times_).first(points), energy, settings_.reference);
  return std::isnan(w0) ? std::nullopt : std::optional(points - 1);
}

// Averages end with the shortest flow, so none may stop far short of what is typical. The median
// forgets the flows of a chain's start, whose scales may be anything.
std::size_t FlowSeries::points_for(std::size_t passed_at) const {
  std::vector<std::size_t> all = passed_at_;
  all.push_back(passed_at);
  const auto middle = all.begin() + std::ssize(all) / 2;
  std::ranges::nth_element(all, middle);
  const double end = kPastScales * times_[std::max(passed_at, *middle)];
  return std::lower_bound(times_.begin(), times_.end() - 1, end) - times_.begin() + 1;
}

void FlowSeries::measure(std::uint64_t number, const std::function<void(std::size_t)>& on_point) {
  std::vector<double> record;
  double step = step_;
  std::size_t points = times_.size();
  std::optional<std::size_t> passed_at;
  for (std::size_t i = 0; i < points; ++i) {
    if (i > 0) {
      // A whole interval is passed as the same number each time, so that no step depends on where
      // the flow ends.
      const double time = times_[i] - times_[i - 1];
      advance(std::abs(time / interval_ - 1) < 1e-9 ? interval_ : time, step);
    }
    for (const FlowSlice& slice : flow_->slices()) {
      record.insert(record.end(), {slice.plaquette_energy, slice.energy, slice.charge});
    }
    if (!settings_.until && !passed_at) {
      passed_at = scales_passed(view(record));
      points = passed_at ? points_for(*passed_at) : points;
    }
    if (on_point) {
      on_point(i + 1 < points ? i + 1 : times_.size());
    }
  }
  if (!settings_.until) {
    passed_at_.push_back(passed_at.value_or(points - 1));
  }
  if (record.size() > records_.width()) {
    records_.lengthen(points);
  }
  record.resize(records_.width(), std::numeric_limits<double>::quiet_NaN());
  records_.add(number, record);
}

void FlowSeries::write(io::RunFileWriter& file, const Selection& selection) const {
  if (records_.count() > 0) {
    file.write("flow_t", std::span(times_).first(view(records_.at(0)).points()));
    file.set("flow_step", step_);
  }
  if (!passed_at_.empty()) {
    file.write("flow_scales_passed", std::vector<double>(passed_at_.begin(), passed_at_.end()));
  }
  records_.write(file, context_->ranks());
  records_.write_averaged(file, averaged(selection));
}

void FlowSeries::read(const io::RunFileReader& file) {
  const std::vector<double> times = file.read("flow_t");
  // A series is flowed alike throughout, even if it began without subdividing its step.
  if (step_ != settings_.step &&
      !(file.has("flow_step") && file.get("flow_step") == io::Value(step_))) {
    step_ = settings_.step;
    interval_ = settings_.interval.value_or(step_);
    plan_times();
    log_.warn(fmt::format("{}: its flows took unstable steps of {}, and are wrong; measure afresh",
                          file.path(), step_));
  }
  if (times.empty() || times.size() > times_.size()) {
    throw DamagedFile(file.path() + ": damaged: flow_t has the wrong length");
  }
  records_.lengthen(times.size());
  records_.read(file, context_->ranks());
  if (!settings_.until) {
    for (const double point : file.read("flow_scales_passed")) {
      passed_at_.push_back(std::min(static_cast<std::size_t>(point), times.size() - 1));
    }
  }
}

std::size_t FlowSeries::common_points(const std::vector<std::size_t>& indices) const {
  std::size_t points = records_.count() > 0 ? view(records_.at(0)).points() : 1;
  for (const std::size_t index : indices) {
    points = std::min(points, view(records_.at(index)).measured_points());
  }
  return settings_.until ? times_.size() : points;
}

/// The indices of the records to average. The energy at the latest flow time is the slowest to
/// thermalise, so it decides.
std::vector<std::size_t> FlowSeries::averaged(const Selection& selection) const {
  const std::size_t last = common_points(selection.indices) - 1;
  return without_transient(
      selection, [&](std::size_t index) { return view(records_.at(index)).bulk_energy(last); });
}

FlowResult FlowSeries::result(const Selection& selection) const {
  const std::vector<std::size_t> indices = averaged(selection);
  FlowResult result{.settings = settings_, .t = times_, .digest = records_.digest()};
  result.t.resize(common_points(indices));
  result.settings.interval = interval_;
  result.settings.until = result.t.back();
  result.settings.margin.storage() = margin_;
  summarise_flow(theory_,
                 records_.gather(indices, result.t.size() * theory_.size[kTime] * kSliceValues),
                 result);
  if (!indices.empty()) {
    warn_of_weak_results(result);
  } else if (!selection.indices.empty()) {
    log_.warn("the flowed energy still drifts, so the flow has no averages");
  }
  return result;
}

void FlowSeries::warn_of_weak_results(const FlowResult& result) const {
  const auto lacks_error = [&](const stats::Estimate& scale) {
    return result.configurations > 1 && std::isnan(scale.error);
  };
  const double w0_squared = std::pow(result.w0.mean, 2);
  if (std::isnan(result.t0.mean) || std::isnan(result.w0.mean)) {
    log_.warn(fmt::format("the flow ends at t = {}, before it reaches {}", result.t.back(),
                          std::isnan(result.t0.mean) ? "t0" : "w0"));
  } else if (lacks_error(result.t0) || lacks_error(result.w0)) {
    log_.warn(fmt::format("the flow ends at t = {}, too soon after t0 and w0^2 to give both errors",
                          result.t.back()));
  }
  if (4 * std::fmax(result.t0.mean, w0_squared) > time_across(theory_)) {
    log_.warn(
        "at t0 or w0^2 the flow's radius is over half the lattice, so the volume affects them");
  }
  if (std::fmin(result.t0.mean, w0_squared) < kMinPointsBeforeScale * interval_) {
    log_.warn(fmt::format(
        "an interval of {} between measurements is too coarse to interpolate t0 and w0 well",
        interval_));
  }
  if (result.is_frozen) {
    log_.warn(
        "the topological charge is frozen: it changed its sector too seldom to have an error or a "
        "susceptibility");
  }
  if (has_rough_error(result.t0) || has_rough_error(result.charge.back()) ||
      has_rough_error(result.energy.back())) {
    log_.warn(
        "the flowed configurations span under 50 autocorrelation times, so their errors are only "
        "rough ones");
  }
}

}  // namespace lockstep::gauge
