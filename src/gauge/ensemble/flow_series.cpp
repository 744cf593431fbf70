/// Chooses the flow's steps and its end, records its measurements, and warns of doubtful results.
#include "gauge/ensemble/flow_series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "gauge/boundary/boundary_condition.hpp"
#include "gauge/ensemble/flow_coupling.hpp"
#include "gauge/ensemble/scales.hpp"
#include "gauge/lattice/box.hpp"
#include "gauge/lattice/counts.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {
namespace {

constexpr double kAdaptiveInterval = 0.1;
/// The largest c of the flow coupling.
constexpr double kLargestC = 0.5;
constexpr double kMaxFlowPoints = 1e5;
constexpr double kMaxFlowSteps = 1e7;

/// A flow without a set end goes on to this multiple of its own t0 and w0^2, so that it also covers
/// the scales of the ensemble's mean.
constexpr double kPastScales = 1.5;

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

/// The flow time at which a flow that never reaches its scales gives up.
double latest_end(const Theory& theory) { return std::clamp(time_across(theory), 1.0, 50.0); }

int margin_of(const Theory& theory, const FlowSettings& settings) {
  const std::uint64_t slices = slice_count(theory);
  const std::uint64_t margin =
      settings.margin->value_or(boundary_of(theory.geometry).default_margin(theory.size[kTime]));
  if (2 * margin >= slices) {
    throw InputError(fmt::format("a margin of {} at each end leaves none of the {} time slices",
                                 margin, slices));
  }
  return static_cast<int>(margin);
}

}  // namespace

double default_reference(Group group) {
  const double n = colours(group);
  return n <= 3 ? *FlowSettings().reference : 9 * (n * n - 1) / (80 * n);
}

FlowSeries::FlowSeries(const comm::Context& context, const Theory& theory,
                       const FlowSettings& settings, const comm::Split& split, io::Log log)
    : theory_(theory),
      settings_(settings),
      log_(std::move(log)),
      step_(usable_step(theory, settings)),
      interval_(settings.interval.value_or(settings.tolerance > 0 ? kAdaptiveInterval : step_)),
      margin_(margin_of(theory, settings)) {
  if (!settings_.until && has_flow_coupling(theory)) {
    settings_.until = coupling_time(theory, kLargestC);
  }
  if (!settings.interval && settings.tolerance > 0 && has_flow_coupling(theory)) {
    // A small box has its coupling early in the flow.
    constexpr double kFewestIntervals = 25;
    interval_ = std::min(interval_, coupling_time(theory, kLargestC) / kFewestIntervals);
  }
  if (settings.c.is_given() && !has_flow_coupling(theory)) {
    const std::string obstacle = flow_coupling_obstacle(theory);
    throw InputError(
        "the flow's c has no effect, since there is no flow coupling: " +
        (obstacle.empty() ? "that needs a twist or the Schrodinger functional" : obstacle));
  }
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
  records_ =
      Records(kFlowRecords, {settings_.until ? times_.size() : 1,
                             static_cast<std::uint64_t>(slice_count(theory_)), kSliceValues});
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

bool FlowSeries::has_passed_scales(const FlowRecord& record) const {
  const std::size_t points = record.measured_points();
  if (points == 0 ||
      std::pow(times_[points - 1], 2) * record.bulk_energy(points - 1) < settings_.reference) {
    return false;
  }
  std::vector<double> energy(points);
  for (std::size_t i = 0; i < points; ++i) {
    energy[i] = record.bulk_energy(i);
  }
  const double w0 = find_w0(std::span(times_).first(points), energy, settings_.reference);
  return !std::isnan(w0);
}

void FlowSeries::measure_point(PartialFlow& flow) {
  if (const std::size_t i = flow.points++; i > 0) {
    // A whole interval is passed as the same number each time, so that no step depends on where
    // the flow ends.
    const double time = times_[i] - times_[i - 1];
    advance(std::abs(time / interval_ - 1) < 1e-9 ? interval_ : time, flow.step);
  }
  for (const FlowSlice& slice : flow_->slices()) {
    flow.record.insert(flow.record.end(), {slice.plaquette_energy, slice.energy, slice.charge});
  }
}

PartialFlow FlowSeries::flow_past_scales(const OnPoint& on_point) {
  PartialFlow flow{.step = step_};
  do {
    measure_point(flow);
    on_point(flow.points);
  } while (flow.points < times_.size() &&
           (settings_.until || !has_passed_scales(view(flow.record))));
  return flow;
}

// Averages end with the shortest flow, so none may stop far short of what is typical. The median
// forgets the flows of a chain's start, whose scales may be anything.
std::size_t FlowSeries::plan_end(std::size_t points) {
  if (settings_.until) {
    return points;
  }
  passed_at_.push_back(points - 1);
  std::vector<std::size_t> all = passed_at_;
  const auto middle = all.begin() + std::ssize(all) / 2;
  std::ranges::nth_element(all, middle);
  const double end = kPastScales * times_[std::max(points - 1, *middle)];
  return std::lower_bound(times_.begin(), times_.end() - 1, end) - times_.begin() + 1;
}

void FlowSeries::flow_on(PartialFlow& flow, std::size_t points, const OnPoint& on_point) {
  while (flow.points < points) {
    measure_point(flow);
    on_point(flow.points);
  }
}

void FlowSeries::add(std::uint64_t number, std::vector<double> record) {
  if (record.size() > records_.width()) {
    records_.lengthen(view(record).points());
  }
  record.resize(records_.width(), std::numeric_limits<double>::quiet_NaN());
  records_.add(number, record);
}

void FlowSeries::measure(std::uint64_t number) {
  const OnPoint silently = [](std::size_t /*points*/) {};
  PartialFlow flow = flow_past_scales(silently);
  flow_on(flow, plan_end(flow.points), silently);
  add(number, std::move(flow.record));
}

void FlowSeries::write(io::RunFileWriter& file, const comm::Communicator& ranks,
                       const Selection& selection) const {
  if (records_.count() > 0) {
    file.write("flow_t", std::span(times_).first(view(records_.at(0)).points()));
    file.set("flow_step", step_);
  }
  if (!passed_at_.empty()) {
    file.write("flow_scales_passed", std::vector<double>(passed_at_.begin(), passed_at_.end()));
  }
  if (records_.count() > 0 && has_flow_coupling(theory_)) {
    const auto [coupling, time, norm, charged] = flow_coupling(theory_, samples(selection));
    if (!std::isnan(coupling.mean)) {
      file.write("flow_coupling", std::vector{time, norm, coupling.mean, coupling.error});
    }
  }
  records_.write(file, ranks);
  records_.write_averaged(file, averaged(selection).indices);
}

void FlowSeries::read(const io::RunFileReader& file, const comm::Communicator& ranks) {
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
  records_.read(file, ranks);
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

/// The records to average. The energy at the latest flow time is the slowest to thermalise, so it
/// decides.
Selection FlowSeries::averaged(const Selection& selection) const {
  const std::size_t last = common_points(selection.indices) - 1;
  return without_transient(
      selection, [&](std::size_t index) { return view(records_.at(index)).bulk_energy(last); });
}

FlowSamples FlowSeries::samples(const Selection& selection) const {
  const Selection kept = averaged(selection);
  std::vector<double> t = times_;
  t.resize(common_points(kept.indices));
  FlowSettings settings = settings_;
  settings.interval = interval_;
  settings.until = t.back();
  settings.margin.storage() = margin_;
  return {{records_.gather(kept.indices, t.size() * slice_count(theory_) * kSliceValues),
           kept.lengths, emptied_chains(selection, kept), records_.digest()},
          settings,
          t};
}

}  // namespace lockstep::gauge
