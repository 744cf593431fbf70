#include "inflation/worths.hpp"

#include "lockstep/exec/openmp.hpp"

namespace lockstep::inflation {
namespace {

using detail::kPayoffNodes;
using detail::kWorthNodes;

/// Also sets the outlook's times.
std::vector<float> payoffs_of(const Survey& survey, double early, double late,
                              detail::Outlook& outlook) {
  constexpr double kNothing = 1e-300;
  const double median = survey.time_after(0.5);
  const double first = std::max(std::min(early, median), survey.time_before(kNothing));
  const double last = std::min(std::max(late, median), survey.time_after(kNothing));
  outlook.first_time = first;
  outlook.time_scale = last > first ? (kPayoffNodes - 1) / (last - first) : 0;

  std::vector<float> payoffs(kPayoffNodes);
  for (int i = 0; i < kPayoffNodes; ++i) {
    const double time = std::lerp(first, last, i / (kPayoffNodes - 1.0));
    const double rarity =
        std::min(survey.before(std::max(time, early)), survey.after(std::min(time, late)));
    payoffs[i] = static_cast<float>(-std::log2(rarity));
  }
  return payoffs;
}

/// Carries a direction one step back along the mean path: the adjoint of the linearised step.
detail::Point lean_before(const detail::Process& process, const detail::Schedule& course,
                          const detail::Point& x, const detail::Window& after) {
  const auto move = process.move(course, x);
  detail::Point slopes{};
  for (int c = 0; c < process.components; ++c) {
    detail::Point nudged = x;
    nudged[c] += move.leap.spread + 1e-8 * std::abs(x[c]);
    const auto other = process.move(course, nudged);
    slopes[c] =
        (after.along(other.leap.mean, other.mean) - after.along(move.leap.mean, move.mean)) /
        (nudged[c] - x[c]);
  }
  // Where the first component's effect turns round, as in a trap, no one direction serves.
  const double first = slopes[0];
  for (double& slope : slopes) {
    slope = first > 0.5 && std::isfinite(slope / first) ? slope / first : 0;
  }
  return slopes;
}

/// Each step's u is the combination of components that the time of ending depends on, to first
/// order. For a field and its momentum, it is about where the field would coast to.
std::vector<detail::Window> windows_of(const detail::Process& process,
                                       const detail::Schedule& course, const Survey& survey) {
  const std::vector<Survey::Slice>& slices = survey.slices();
  std::vector<detail::Window> windows(slices.size());
  for (std::size_t step = slices.size(); step-- > 0;) {
    detail::Window& window = windows[step];
    if (step + 1 < slices.size() && process.components > 1) {
      // For those that end in the next step, the first component is all that counts.
      detail::Window after = windows[step + 1];
      for (double& lean : after.lean) {
        lean *= std::min(1.0, slices[step + 1].mass / slices[step].mass);
      }
      window.lean = lean_before(process, course, slices[step].mean, after);
    }
    const auto [near, far] = slices[step].edges;
    window.origin = window.along(near, survey.typical_state(step, near));
    const double width = window.along(far, survey.typical_state(step, far)) - window.origin;
    window.scale = width == 0 ? 0 : 1 / width;
  }
  return windows;
}

/// A typical state at each node of a step's row.
std::vector<detail::Point> node_states(const Survey& survey, std::size_t step,
                                       const detail::Window& window, const Barriers& barriers) {
  const auto [near, far] = survey.slices()[step].edges;
  const auto square = [](int node) {
    return node * node / ((kWorthNodes - 1.0) * (kWorthNodes - 1));
  };
  std::vector<detail::Point> states(kWorthNodes);
  detail::Point x = survey.typical_state(step, near);
  int probe = 0;
  for (int node = 0; node < kWorthNodes; ++node) {
    const double u = window.origin + (window.scale == 0 ? 0 : square(node) / window.scale);
    while (probe + 1 < kWorthNodes && (window.along(x[0], x) - u) * window.scale < 0) {
      x = survey.typical_state(step, near + square(++probe) * (far - near));
    }
    states[node] = x;
    states[node][0] = detail::within(barriers, u - window.along(0, x));
  }
  return states;
}

/// The worth of a state before this step.
float worth_of(const detail::Process& process, const detail::Schedule& course,
               const detail::Outlook& outlook, std::uint64_t step, const detail::Point& x) {
  const auto move = process.move(course, x);
  const detail::Gates gates(course.barriers, move.leap);
  // Two offsets make a lattice of twice the points; the exponentials have the right mean.
  const detail::Fan one(outlook, step, course.dt, move, gates, 0.25F, 0.3F);
  const detail::Fan other(outlook, step, course.dt, move, gates, 0.75F, 1.7F);
  const double top = std::max(one.top, other.top);
  const double sum =
      one.total() * std::exp2(one.top - top) + other.total() * std::exp2(other.top - top);
  const double worth = top + std::log2(sum / 2);
  return std::isfinite(worth) ? static_cast<float>(worth) : 0;
}

}  // namespace

Worths::Worths(exec::Device& device)
    : windows_(device, 0), worths_(device, 0), payoffs_(device, 0) {}

Worths::Worths(exec::Device& device, const detail::Process& process, const detail::Schedule& course,
               const Survey& survey, double early, double late)
    : Worths(device) {
  const std::vector<float> payoffs = payoffs_of(survey, early, late, outlook_);
  std::vector<detail::Window> windows = windows_of(process, course, survey);
  const double needed = std::ceil(std::max(late, survey.time_after(0.5)) / course.dt);
  const auto steps =
      static_cast<std::size_t>(std::clamp(needed, 1.0, static_cast<double>(windows.size())));
  windows.resize(steps);
  std::vector<float> worths(steps * kWorthNodes, payoffs.back());
  outlook_ = {windows.data(),      worths.data(),       payoffs.data(),
              outlook_.first_time, outlook_.time_scale, steps};

  exec::run_native([&] {
    for (std::size_t step = steps - 1; step > 0; --step) {
      std::ranges::transform(node_states(survey, step - 1, windows[step - 1], course.barriers),
                             &worths[(step - 1) * kWorthNodes], [&](const detail::Point& x) {
                               return worth_of(process, course, outlook_, step, x);
                             });
    }
  });

  windows_ = {device, std::span<const detail::Window>(windows)};
  worths_ = {device, std::span<const float>(worths)};
  payoffs_ = {device, std::span(payoffs)};
  outlook_.windows = windows_.data();
  outlook_.worths = worths_.data();
  outlook_.payoffs = payoffs_.data();
}

}  // namespace lockstep::inflation
