#include "gauge/flow_series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gauge/box.hpp"
#include "gauge/counts.hpp"
#include "gauge/flow_summary.hpp"
#include "gauge/scales.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {
namespace {

constexpr double kAdaptiveInterval = 0.1;
constexpr double kMostFlowPoints = 1e5;
constexpr double kMostFlowSteps = 1e7;

/// An automatic end lies this far past the first configuration's scales, so that the mean's come
/// first.
constexpr double kPastScales = 1.25;

/// With fewer measurements before a scale, its interpolation may be off by a per cent.
constexpr double kFewestBeforeScale = 4;

/// How many parts of at most this size cover a time. Decimal fractions need the slack.
double parts_of(double time, double size) { return std::max(1.0, std::ceil(time / size - 1e-6)); }

/// Third-order Runge-Kutta is stable while the step times the fastest mode's rate is under 2.51.
/// That rate is 4 for each dimension, and a third more with rectangles.
double stable_step(const Theory& theory, FlowKernel kernel) {
  return 2.51 / (4 * theory.geometry.dimensions * (kernel == FlowKernel::wilson ? 1 : 4.0 / 3));
}

/// Where the flow's radius sqrt(8 t) is half of the shortest spatial extent, within reason.
double latest_end(const Theory& theory) {
  const double extent =
      std::ranges::min(std::span(theory.size).first(temporal_planes(theory.geometry)));
  return std::clamp(extent * extent / 32, 1.0, 50.0);
}

int margin_of(const Theory& theory, const FlowSettings& settings) {
  const std::uint64_t slices = theory.size[kTime];
  const bool is_open = theory.geometry.boundary == Boundary::open;
  const std::uint64_t margin = settings.margin.value_or(is_open ? (slices + 1) / 4 : 0);
  if (2 * margin >= slices) {
    throw InputError(fmt::format("a margin of {} at each end leaves none of the {} time slices",
                                 margin, slices));
  }
  return static_cast<int>(margin);
}

}  // namespace

FlowSeries::FlowSeries(const comm::Context& context, const Theory& theory,
                       const FlowSettings& settings, const comm::Split& split, io::Notify notify)
    : context_(&context),
      theory_(theory),
      settings_(settings),
      notify_(std::move(notify)),
      interval_(
          settings.interval.value_or(settings.tolerance > 0 ? kAdaptiveInterval : settings.step)),
      margin_(margin_of(theory, settings)),
      longest_step_(stable_step(theory, settings.kernel)) {
  end_at(settings.until.value_or(latest_end(theory)));
  if (settings.tolerance == 0 && interval_ / parts_of(interval_, settings.step) > longest_step_) {
    notify_(
        fmt::format("the flow is unstable with steps above {:.3f}, so its results will be wrong; "
                    "take a smaller step, or a tolerance",
                    longest_step_));
  }
  flow_ = Flow::create(context, theory, settings, split);
}

void FlowSeries::end_at(double until) {
  const double intervals = until > 0 ? parts_of(until, interval_) : 0;
  const double steps = until / (settings_.tolerance > 0 ? longest_step_ : settings_.step);
  if (intervals > kMostFlowPoints || steps > kMostFlowSteps) {
    throw InputError(fmt::format(
        "a flow to t = {} takes {:.0f} measurements and {:.0f} steps, and the limits are "
        "{:.0f} and {:.0f}; end it earlier, or take a longer interval or step",
        until, intervals, steps, kMostFlowPoints, kMostFlowSteps));
  }
  times_.clear();
  for (int i = 0; i < intervals; ++i) {
    times_.push_back(i / (1 / interval_));  // So that the third tenth is 0.3.
  }
  times_.push_back(until);
  records_ = Records(
      kFlowRecords, {times_.size(), static_cast<std::uint64_t>(theory_.size[kTime]), kSliceValues});
}

void FlowSeries::require_room(std::uint64_t more) const {
  records_.require_room(settings_.until ? more : std::min<std::uint64_t>(more, 1));
}

/// An adaptive `step` is carried from one interval to the next.
void FlowSeries::advance(double time, double& step) {
  if (settings_.tolerance == 0) {
    const double steps = parts_of(time, step);
    flow_->advance(time / steps, static_cast<std::int64_t>(steps));
    return;
  }
  while (time > 0) {
    const double size = time / parts_of(time, std::min(step, longest_step_));
    const double error = flow_->try_step(size);
    if (std::isnan(error)) {
      throw Error("the flow's links hold NaN");
    }
    time -= error <= settings_.tolerance ? size : 0;
    constexpr double kSafety = 0.95;
    constexpr double kLeastGrowth = 0.2;
    constexpr double kMostGrowth = 3;
    step = size *
           std::clamp(kSafety * std::cbrt(settings_.tolerance / error), kLeastGrowth, kMostGrowth);
  }
}

void FlowSeries::look_for_end(std::span<const double> record) {
  const FlowRecord flowed(theory_, margin_, record);
  const std::size_t last = flowed.points() - 1;
  if (times_[last] * times_[last] * flowed.bulk_energy(last) < settings_.reference) {
    return;
  }
  std::vector<double> energy(last + 1);
  for (std::size_t i = 0; i <= last; ++i) {
    energy[i] = flowed.bulk_energy(i);
  }
  const double w0 = find_w0(std::span(times_).first(last + 1), energy, settings_.reference);
  if (!std::isnan(w0)) {
    const auto end = std::lower_bound(times_.begin(), times_.end() - 1, kPastScales * times_[last]);
    settings_.until = *end;
    end_at(*end);
  }
}

void FlowSeries::measure(std::uint64_t number, const std::function<void(std::size_t)>& passed) {
  std::vector<double> record;
  double step = settings_.step;
  for (std::size_t i = 0; i < times_.size(); ++i) {
    if (i > 0) {
      // A whole interval is the same number wherever the flow ends.
      const double time = times_[i] - times_[i - 1];
      advance(std::abs(time / interval_ - 1) < 1e-9 ? interval_ : time, step);
    }
    for (const FlowSlice& slice : flow_->slices()) {
      record.insert(record.end(), {slice.plaquette_energy, slice.energy, slice.charge});
    }
    if (!settings_.until) {
      look_for_end(record);
    }
    if (passed) {
      passed(i + 1);
    }
  }
  settings_.until = times_.back();
  records_.add(number, record);
}

void FlowSeries::write(io::RunFileWriter& file) const {
  if (records_.count() > 0) {
    file.write("flow_t", times_);
  }
  records_.write(file, context_->ranks());
}

void FlowSeries::read(const io::RunFileReader& file) {
  const std::vector<double> times = file.read("flow_t");
  settings_.until = times.at(times.size() - 1);
  end_at(times.back());
  records_.read(file, context_->ranks());
}

FlowResult FlowSeries::result(std::uint64_t discard) const {
  FlowResult result{.settings = settings_, .t = times_, .digest = records_.digest()};
  result.settings.interval = interval_;
  result.settings.margin = margin_;
  summarise_flow(theory_, records_.after(discard), result);
  if (result.configurations > 0) {
    advise(result);
  }
  return result;
}

void FlowSeries::advise(const FlowResult& result) const {
  const auto lacks_error = [&](const stats::Estimate& scale) {
    return result.configurations > 1 && std::isnan(scale.error);
  };
  if (std::isnan(result.t0.mean) || std::isnan(result.w0.mean)) {
    notify_(fmt::format("the flow ends at t = {}, before it reaches {}", until(),
                        std::isnan(result.t0.mean) ? "t0" : "w0"));
  } else if (lacks_error(result.t0) || lacks_error(result.w0)) {
    notify_(fmt::format("the flow ends at t = {}, too soon after t0 and w0^2 to give both errors",
                        until()));
  }
  if (std::fmin(result.t0.mean, std::pow(result.w0.mean, 2)) < kFewestBeforeScale * interval_) {
    notify_(fmt::format(
        "an interval of {} between measurements is too coarse to interpolate t0 and w0 well",
        interval_));
  }
  if (is_rough(result.t0) || is_rough(result.charge.back()) || is_rough(result.energy.back())) {
    notify_(
        "the flowed configurations span under 50 autocorrelation times, so their errors are only "
        "rough ones");
  }
}

}  // namespace lockstep::gauge
