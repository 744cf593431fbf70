/// Carries a forward solution over to a shorter step, where the noise is so small that the runs
/// stay in a narrow cloud around the noiseless path. Solving again would take several times longer
/// than all the rest of the set-up.
#include <algorithm>
#include <cmath>
#include <functional>

#include "inflation/passage/forward_solution.hpp"
#include "inflation/passage/time_step.hpp"

namespace lockstep::inflation {
namespace {

/// The state after each step without noise. Past the barrier, the path goes on in a straight line.
std::vector<detail::Point> noiseless_states(const detail::Process& process, double dt,
                                            std::size_t steps) {
  const detail::StepScheme scheme{process.barriers, dt, std::sqrt(dt)};
  std::vector<detail::Point> states;
  detail::Point x = process.start;
  detail::Point change{};
  bool has_ended = false;
  while (states.size() < steps) {
    if (!has_ended) {
      std::ranges::transform(process.transition(scheme, x).mean, x, change.begin(), std::minus());
    }
    std::ranges::transform(x, change, x.begin(), std::plus());
    const auto& [lower, upper] = process.barriers;
    has_ended = (lower.absorbs() && x[0] <= lower.at) || (upper.absorbs() && x[0] >= upper.at);
    x[0] = has_ended ? x[0] : detail::clamp_to_barriers(process.barriers, x[0]);
    states.push_back(x);
  }
  return states;
}

}  // namespace

std::optional<ForwardSolution> ForwardSolution::with_shorter_step(const detail::Process& process,
                                                                  double step, double dt,
                                                                  std::uint64_t max_steps) const {
  constexpr double kMaxRelativeWidth = 0.01;
  constexpr double kMargin = 0.1;
  detail::Process own = process;
  own.classical_time = nullptr;  // A reduced process is followed by its own equation here.
  const double end = inverse_survival(floor_);
  const double delay = classical_passage_time(own, dt, 2 * max_steps) -
                       classical_passage_time(own, step, 2 * slices_.size());
  const double steps = std::ceil((end + delay) / dt) + 1;
  // The last cloud from which no run has been absorbed stands for all later ones.
  const auto whole =
      std::ranges::find_if(slices_, [](const Slice& slice) { return slice.absorbed > 0; }) -
      slices_.begin();
  if (!is_complete() || whole == 0 || !(steps <= static_cast<double>(max_steps)) ||
      end - cdf_points_.front().time > kMaxRelativeWidth * end) {
    return std::nullopt;
  }
  const std::vector<detail::Point> coarse = noiseless_states(process, step, whole);
  ForwardSolution fine = *this;
  for (CdfPoint& point : fine.cdf_points_) {
    point.time += delay;
  }
  fine.slices_.clear();
  for (const detail::Point& x : noiseless_states(process, dt, static_cast<std::size_t>(steps))) {
    const double time = static_cast<double>(fine.slices_.size() + 1) * dt;
    const auto source = std::min(static_cast<std::ptrdiff_t>(time / step), whole - 1);
    Slice& slice = fine.slices_.emplace_back(slices_[source]);
    const auto shift = [&](std::size_t c) { return x[c] - coarse[source][c]; };
    const double margin = kMargin * (slice.edges[1] - slice.edges[0]);
    slice.edges = {detail::clamp_to_barriers(process.barriers, slice.edges[0] + shift(0) - margin),
                   detail::clamp_to_barriers(process.barriers, slice.edges[1] + shift(0) + margin)};
    for (std::size_t c = 0; c < slice.mean.size(); ++c) {
      slice.mean[c] += shift(c);
    }
    slice.mean[0] = detail::clamp_to_barriers(process.barriers, slice.mean[0]);
    for (std::size_t i = 0; i < slice.profile.size(); ++i) {
      slice.profile[i] += shift(i % components_);
    }
    slice.mass = fine.survival(time);
  }
  fine.slices_.back().mass = 0;
  return fine;
}

}  // namespace lockstep::inflation
