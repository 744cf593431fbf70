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

/// The worth of a state before this step.
float worth_of(const detail::Process& process, const detail::Course& course,
               const detail::Outlook& outlook, std::uint64_t step, const detail::Point& x) {
  const detail::Leap leap = process.move(course, x).leap;
  const detail::Gates gates(course.barriers, leap);
  // Two offsets make a lattice of twice the points; the exponentials have the right mean.
  const detail::Fan one(outlook, step, course.dt, leap, gates, 0.25F, 0.3F);
  const detail::Fan other(outlook, step, course.dt, leap, gates, 0.75F, 1.7F);
  const double top = std::max(one.top, other.top);
  const double sum =
      one.total() * std::exp2(one.top - top) + other.total() * std::exp2(other.top - top);
  const double worth = top + std::log2(sum / 2);
  return std::isfinite(worth) ? static_cast<float>(worth) : 0;
}

}  // namespace

Worths::Worths(exec::Device& device)
    : windows_(device, 0), worths_(device, 0), payoffs_(device, 0) {}

Worths::Worths(exec::Device& device, const detail::Process& process, const detail::Course& course,
               const Survey& survey, double early, double late)
    : Worths(device) {
  const std::vector<float> payoffs = payoffs_of(survey, early, late, outlook_);
  const std::vector<Survey::Edges>& edges = survey.edges();
  const double needed = std::ceil(std::max(late, survey.time_after(0.5)) / course.dt);
  const auto steps =
      static_cast<std::size_t>(std::clamp(needed, 1.0, static_cast<double>(edges.size())));
  std::vector<detail::Window> windows(steps);
  std::transform(edges.begin(), edges.begin() + std::ssize(windows), windows.begin(), window_over);
  std::vector<float> worths(steps * kWorthNodes, payoffs.back());
  outlook_ = {windows.data(),      worths.data(),       payoffs.data(),
              outlook_.first_time, outlook_.time_scale, steps};

  exec::detail::run_native([&] {
    for (std::size_t step = steps - 1; step > 0; --step) {
      const auto [near, far] = edges[step - 1];
      for (int node = 0; node < kWorthNodes; ++node) {
        const double root = node / (kWorthNodes - 1.0);
        const detail::Point x = survey.typical_state(step - 1, near + root * root * (far - near));
        worths[(step - 1) * kWorthNodes + node] = worth_of(process, course, outlook_, step, x);
      }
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
